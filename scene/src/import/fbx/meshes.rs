//! FBX polygons to one indexed mesh for each material.
//!
//! FBX gives each corner its own normal, UVs and colour, and shares only the control point, which has the position,
//! the skin weights and the blend shapes' offsets. Corners that agree in everything become one vertex.

use std::collections::HashMap;

use super::{Importer, convert, morphs, parse, place, skins};
use crate::{
    ErrorKind, Geometry, Material, MaterialId, Mesh, NodePart, PrimitiveMode, Result, TextureSlot, WarningKind,
};

/// A NURBS surface is cut as finely as its file asks, up to this.
const MOST_PIECES_A_SPAN: u32 = 16;

/// The vertices of one material's polygons.
struct Welded {
    /// For each vertex, a corner that has its values.
    corners: Vec<usize>,
    indices: Vec<u32>,
}

impl Importer<'_, '_> {
    /// The nodes and materials must have been added.
    pub(super) fn add_meshes(&mut self) -> Result<()> {
        let mut default_material = None;
        for mesh in self.scene.meshes.iter().filter(|mesh| !mesh.element.instances.is_empty()) {
            let added = self.add_mesh(mesh, &mesh.element, &mut default_material);
            added.map_err(|error| error.at(place("mesh", &mesh.element)))?;
        }
        for surface in self.scene.nurbs_surfaces.iter().filter(|surface| !surface.element.instances.is_empty()) {
            let place = place("surface", &surface.element);
            match self.tessellate(surface) {
                Ok(mesh) => {
                    self.add_mesh(&mesh, &surface.element, &mut default_material).map_err(|error| error.at(place))?
                }
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error.at(place)),
                Err(_) => self.warn(WarningKind::Skipped, place, "its knots do not make a surface, so it is left out"),
            }
        }
        Ok(())
    }

    fn tessellate(&self, surface: &ufbx::NurbsSurface) -> Result<ufbx::MeshRoot> {
        let options = ufbx::TessellateSurfaceOpts {
            temp_allocator: parse::allocator(self.context),
            result_allocator: parse::allocator(self.context),
            span_subdivision_u: surface.span_subdivision_u.min(MOST_PIECES_A_SPAN) as usize,
            span_subdivision_v: surface.span_subdivision_v.min(MOST_PIECES_A_SPAN) as usize,
            ..ufbx::TessellateSurfaceOpts::default()
        };
        ufbx::tessellate_nurbs_surface(surface, options).map_err(|error| parse::convert_error(&error, self.context))
    }

    /// `owner` is the object that nodes carry: the mesh itself, or the surface that it was made from.
    fn add_mesh(
        &mut self,
        mesh: &ufbx::Mesh,
        owner: &ufbx::Element,
        default_material: &mut Option<MaterialId>,
    ) -> Result<()> {
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            self.warn(WarningKind::Skipped, place("mesh", owner), "faces of one or two corners are left out");
        }
        let shapes = morphs::shapes(mesh);
        let skins = self.add_skins(mesh, owner)?;
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let own_material = |node: &ufbx::Node| {
                node.materials
                    .get(part.index as usize)
                    .map(|material| MaterialId::new(material.element.typed_id as usize))
            };
            let mut geometry = self.geometry(mesh, part, &shapes)?;
            geometry.name = convert::name(owner).to_owned();
            let materials = owner.instances.iter().filter_map(|node| own_material(node));
            let mut normal_maps =
                materials.filter_map(|id| self.builder.assets.materials[id.index()].texture(TextureSlot::Normal));
            if let Some(map) = normal_maps.find(|map| (map.uv_set as usize) < geometry.uv_sets.len()) {
                geometry.generate_tangents_under(map.uv_set as usize, map.transform)?;
            }
            let id = self.builder.add_mesh(Mesh::new(geometry)?);

            self.spend(owner.instances.len(), size_of::<[NodePart; 2]>(), "instances")?;
            for (node, &skin) in owner.instances.iter().zip(&skins) {
                let material = own_material(node).unwrap_or_else(|| {
                    *default_material.get_or_insert_with(|| self.builder.add_material(Material::new("default")))
                });
                let mut part = NodePart::new(id, material);
                part.skin = skin;
                self.builder.nodes[convert::node_id(node).index()].parts.push(part);
            }
        }
        self.spend(owner.instances.len(), size_of::<[f32; 2]>() * shapes.len(), "instances")?;
        for node in &owner.instances {
            let weights = shapes.iter().map(|shape| shape.weight_at(shape.channel.weight));
            self.builder.nodes[convert::node_id(node).index()].morph_weights = weights.collect();
        }
        Ok(())
    }

    fn geometry(&self, mesh: &ufbx::Mesh, part: &ufbx::MeshPart, shapes: &[morphs::Shape<'_>]) -> Result<Geometry> {
        // A corner's key, and at worst a vertex of its own.
        let corner_bytes = 2 * size_of::<u32>() * key_length(mesh);
        self.spend(part.num_triangles * 3, corner_bytes, "corners")?;
        let Welded { corners, indices } = weld(mesh, &triangulate(mesh, part));
        let points: Vec<u32> = corners.iter().map(|&corner| mesh.vertex_indices[corner]).collect();

        let positions = corners.iter().map(|&corner| convert::vector(mesh.vertex_position[corner]).to_array());
        let mut geometry = Geometry::new(PrimitiveMode::Triangles, positions.collect());
        geometry.indices = Some(indices);
        if mesh.vertex_normal.exists {
            geometry.normals = corners.iter().map(|&corner| normal(mesh, corner)).collect();
        }
        for set in uv_sets(mesh) {
            geometry.uv_sets.push(corners.iter().map(|&corner| uv(set, corner)).collect());
        }
        if mesh.vertex_color.exists {
            geometry.colors = corners.iter().map(|&corner| color(mesh, corner)).collect();
        }
        if let Some(deformer) = skins::deformer(mesh) {
            geometry.influences = self.influences(deformer, &points)?;
        }
        geometry.morph_targets = self.morph_targets(shapes, &points)?;
        Ok(geometry)
    }
}

/// Three of the mesh's corners for each triangle.
fn triangulate(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> Vec<u32> {
    let mut corners = Vec::with_capacity(part.num_triangles * 3);
    let mut of_face = Vec::new();
    for &face in &part.face_indices {
        let triangles = ufbx::triangulate_face_vec(&mut of_face, mesh, mesh.faces[face as usize]);
        corners.extend(&of_face[..triangles as usize * 3]);
    }
    corners
}

/// The control point, the normal, the colour and each UV.
fn key_length(mesh: &ufbx::Mesh) -> usize {
    1 + 3 * usize::from(mesh.vertex_normal.exists)
        + 4 * usize::from(mesh.vertex_color.exists)
        + 2 * uv_sets(mesh).count()
}

fn weld(mesh: &ufbx::Mesh, corners: &[u32]) -> Welded {
    let key_length = key_length(mesh);
    let mut keys = Vec::with_capacity(corners.len() * key_length);
    for corner in corners.iter().map(|&corner| corner as usize) {
        keys.push(mesh.vertex_indices[corner]);
        if mesh.vertex_normal.exists {
            keys.extend(normal(mesh, corner).map(f32::to_bits));
        }
        if mesh.vertex_color.exists {
            keys.extend(color(mesh, corner).map(f32::to_bits));
        }
        keys.extend(uv_sets(mesh).flat_map(|set| uv(set, corner).map(f32::to_bits)));
    }

    let mut welded = Welded { corners: Vec::new(), indices: Vec::with_capacity(corners.len()) };
    let mut vertices: HashMap<&[u32], u32> = HashMap::new();
    for (key, &corner) in keys.chunks_exact(key_length).zip(corners) {
        welded.indices.push(*vertices.entry(key).or_insert_with(|| {
            welded.corners.push(corner as usize);
            welded.corners.len() as u32 - 1
        }));
    }
    welded
}

pub(super) fn uv_sets(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::UvSet> {
    mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists)
}

/// Exporters write NaN for the attributes of degenerate faces, where any value serves.
fn finite_or_zero(number: f64) -> f32 {
    Some(number as f32).filter(|number| number.is_finite()).unwrap_or(0.0)
}

fn normal(mesh: &ufbx::Mesh, corner: usize) -> [f32; 3] {
    convert::vector(mesh.vertex_normal[corner]).normalize_or(glam::Vec3::Y).to_array()
}

/// FBX's V runs upward.
fn uv(set: &ufbx::UvSet, corner: usize) -> [f32; 2] {
    let uv = set.vertex_uv[corner];
    [uv.x, 1.0 - uv.y].map(finite_or_zero)
}

fn color(mesh: &ufbx::Mesh, corner: usize) -> [f32; 4] {
    let color = mesh.vertex_color[corner];
    [color.x, color.y, color.z, color.w].map(|channel| finite_or_zero(channel).clamp(0.0, 1.0))
}
