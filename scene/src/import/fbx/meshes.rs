//! FBX polygons to one indexed mesh for each material.
//!
//! Corners that agree in their point and in all their own values become one vertex.

use std::collections::HashMap;

use super::morphs::CacheFrame;
use super::polygons::{Polygons, numbers_a_corner};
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

/// What moves a mesh's control points: the frames of a cache, or else blend shapes and a skin.
#[derive(Default)]
struct Deformers<'a> {
    frames: Vec<CacheFrame>,
    shapes: Vec<morphs::BlendShape<'a>>,
    skin: Option<&'a ufbx::SkinDeformer>,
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
        cage: &ufbx::Mesh,
        owner: &ufbx::Element,
        default_material: &mut Option<MaterialId>,
    ) -> Result<()> {
        if cage.num_point_faces + cage.num_line_faces > 0 {
            self.warn(WarningKind::Skipped, place("mesh", owner), "faces of one or two corners are left out");
        }
        let deformers = self.deformers(cage)?;
        let skins = deformers.skin.map_or(Ok(Vec::new()), |skin| self.add_skins(skin, cage, owner))?;
        // A corner's own values, its key, and at worst a vertex of its own.
        let corner_bytes = 3 * size_of::<u32>() * numbers_a_corner(cage);
        self.spend(cage.num_indices.max(3 * cage.num_triangles), corner_bytes, "corners")?;
        let polygons = self.smoothed(cage, Polygons::of(cage));
        self.spend(polygons.points.len().saturating_sub(cage.num_indices), corner_bytes, "corners")?;

        // Each material's polygons become a mesh, which every node that carries the owner draws.
        for (part, triangles) in cage.material_parts.iter().zip(&polygons.triangles) {
            if triangles.is_empty() {
                continue;
            }
            let own_material = |node: &ufbx::Node| {
                node.materials
                    .get(part.index as usize)
                    .map(|material| MaterialId::new(material.element.typed_id as usize))
            };
            let mut geometry = self.geometry(&polygons, triangles, &deformers)?;
            geometry.name = convert::name(owner).to_owned();

            // Tangents follow the UVs of a normal map, if any of those nodes has one.
            let materials = owner.instances.iter().filter_map(|node| own_material(node));
            let mut normal_maps =
                materials.filter_map(|id| self.builder.assets.materials[id.index()].texture(TextureSlot::Normal));
            if let Some(map) = normal_maps.find(|map| (map.uv_set as usize) < geometry.uv_sets.len()) {
                geometry.generate_tangents_under(map.uv_set as usize, map.transform)?;
            }
            let id = self.builder.add_mesh(Mesh::new(geometry)?);

            self.spend(owner.instances.len(), size_of::<[NodePart; 2]>(), "instances")?;
            for (instance, node) in owner.instances.iter().enumerate() {
                let material = own_material(node).unwrap_or_else(|| {
                    *default_material.get_or_insert_with(|| self.builder.add_material(Material::new("default")))
                });
                let mut part = NodePart::new(id, material);
                part.skin = skins.get(instance).copied();
                self.builder.nodes[convert::node_id(node).index()].parts.push(part);
            }
        }

        // The file has one weight for each blend channel, whichever node shows it.
        self.spend(
            owner.instances.len(),
            size_of::<[f32; 2]>() * (deformers.shapes.len() + deformers.frames.len()),
            "instances",
        )?;
        for node in &owner.instances {
            let weights = deformers.shapes.iter().map(|shape| shape.weight_at(shape.channel.weight));
            self.builder.nodes[convert::node_id(node).index()].morph_weights = weights.collect();
        }
        Ok(())
    }

    fn deformers<'a>(&mut self, cage: &'a ufbx::Mesh) -> Result<Deformers<'a>> {
        let frames = self.cached_frames(cage)?;
        if frames.is_empty() || cage.num_triangles == 0 {
            return Ok(Deformers { frames, shapes: morphs::shapes(cage), skin: skins::deformer(cage) });
        }
        self.cache_times.insert(cage.element.typed_id as usize, frames.iter().map(|frame| frame.time).collect());
        Ok(Deformers { frames, ..Deformers::default() })
    }

    fn geometry(&self, polygons: &Polygons, triangles: &[u32], deformers: &Deformers<'_>) -> Result<Geometry> {
        let Welded { corners, indices } = weld(polygons, triangles);
        let points: Vec<u32> = gather(&polygons.points, &corners);
        let positions = points.iter().map(|&point| polygons.positions[point as usize].to_array());
        let mut geometry = Geometry::new(PrimitiveMode::Triangles, positions.collect());
        geometry.indices = Some(indices);
        geometry.normals = gather(&polygons.normals, &corners);
        geometry.uv_sets = polygons.uv_sets.iter().map(|uvs| gather(uvs, &corners)).collect();
        geometry.colors = gather(&polygons.colors, &corners);
        if let Some(skin) = deformers.skin {
            geometry.influences = self.influences(skin, polygons, &points)?;
        }
        geometry.morph_targets = self.morph_targets(&deformers.shapes, &deformers.frames, polygons, &points)?;
        Ok(geometry)
    }
}

/// The `values` of these `corners`, or none if there are no values.
fn gather<T: Copy + Into<U>, U>(values: &[T], corners: &[usize]) -> Vec<U> {
    corners.iter().map_while(|&corner| values.get(corner)).map(|&value| value.into()).collect()
}

/// `triangles` has three corners for each, and is not empty.
fn weld(polygons: &Polygons, triangles: &[u32]) -> Welded {
    let mut keys = Vec::new();
    for corner in triangles.iter().map(|&corner| corner as usize) {
        let normal = polygons.normals.get(corner).into_iter().flat_map(|normal| normal.to_array());
        let color = polygons.colors.get(corner).into_iter().flat_map(|color| color.to_array());
        let uvs = polygons.uv_sets.iter().flat_map(|uvs| uvs[corner].to_array());
        keys.push(polygons.points[corner]);
        keys.extend(normal.chain(color).chain(uvs).map(f32::to_bits));
    }

    let mut welded = Welded { corners: Vec::new(), indices: Vec::with_capacity(triangles.len()) };
    let mut vertices: HashMap<&[u32], u32> = HashMap::new();
    for (key, &corner) in keys.chunks_exact(keys.len() / triangles.len()).zip(triangles) {
        welded.indices.push(*vertices.entry(key).or_insert_with(|| {
            welded.corners.push(corner as usize);
            welded.corners.len() as u32 - 1
        }));
    }
    welded
}
