//! glTF meshes to one [`Mesh`] a primitive, and the parts that nodes copy.

use std::fmt::Arguments;

use rigwork_glb::{self as glb, AccessorIndex, Semantic};

use super::morphs::target_names;
use super::repair::repair;
use super::{Importer, extras, spend_on, text};
use crate::{Geometry, Material, MaterialId, Mesh, MeshId, NodePart, Result, TextureSlot, VariantId, WarningKind};

/// Geometry that has been read. What is left to do is slow and needs no document, so it can use every core.
struct Pending {
    geometry: Geometry,
    /// The UV set to make tangents from, if a normal map lacks them.
    tangent_uv_set: Option<usize>,
    mesh: usize,
    primitive: usize,
}

impl Pending {
    fn finish(self) -> Result<Mesh> {
        let Self { mut geometry, tangent_uv_set, mesh, primitive } = self;
        tangent_uv_set
            .map_or(Ok(()), |uv_set| geometry.generate_tangents(uv_set))
            .and_then(|()| Mesh::new(geometry))
            .map_err(|error| error.at(format_args!("/meshes/{mesh}/primitives/{primitive}")))
    }
}

impl<'i> Importer<'i, '_> {
    /// Returns the parts of each glTF mesh.
    pub(super) fn add_meshes(&mut self) -> Result<Vec<Vec<NodePart>>> {
        let document = self.document;
        let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let mut uses = vec![0_u8; document.accessors.len()];
        for positions in primitives().filter_map(|primitive| primitive.attributes.get(&Semantic::Position)) {
            uses[positions.get()] = uses[positions.get()].saturating_add(1);
        }
        spend_on::<Pending>(self.context, primitives().count())?;
        let mut pending = Vec::with_capacity(primitives().count());
        let parts = (0..document.meshes.len()).map(|mesh| self.read_mesh(mesh, &uses, &mut pending));
        let parts = parts.collect::<Result<_>>()?;
        self.builder.assets.meshes = finish_all(pending)?;
        Ok(parts)
    }

    /// `uses` counts the primitives that take their positions from each accessor.
    fn read_mesh(&mut self, mesh: usize, uses: &[u8], pending: &mut Vec<Pending>) -> Result<Vec<NodePart>> {
        let described = &self.document.meshes[mesh];
        let has_targets = described.primitives.iter().any(|primitive| !primitive.targets.is_empty());
        let names = if has_targets { target_names(&described.extra) } else { Vec::new() };
        let group_extras = extras(&described.extra);
        let mut parts = Vec::with_capacity(described.primitives.len());
        for (index, primitive) in described.primitives.iter().enumerate() {
            let place = format_args!("/meshes/{mesh}/primitives/{index}");
            let positions = primitive.attributes.get(&Semantic::Position);
            let Some(positions) = positions.filter(|&positions| self.document[positions].count > 0) else {
                self.warn(WarningKind::Skipped, place, "a primitive without positions is skipped");
                continue;
            };
            let mut geometry = spend_on::<u8>(self.context, described.name.as_deref().map_or(0, str::len))
                .and_then(|()| self.read_geometry(primitive, positions, uses[positions.get()] > 1, &names, place))
                .map_err(|error| error.at(place))?;
            geometry.name = text(&described.name);
            (geometry.extras, geometry.group_extras) = (extras(&primitive.extra), group_extras.clone());
            let (part, material) = self.part(MeshId::new(pending.len()), primitive);
            let materials = part.variants.iter().map(|&(_, material)| material);
            let tangent_uv_set = self.tangent_uv_set(&geometry, [material].into_iter().chain(materials))?;
            pending.push(Pending { geometry, tangent_uv_set, mesh, primitive: index });
            parts.push(part);
        }
        Ok(parts)
    }

    fn read_geometry(
        &mut self,
        primitive: &'i glb::Primitive<'i>,
        positions: AccessorIndex,
        shared: bool,
        target_names: &[String],
        place: Arguments<'_>,
    ) -> Result<Geometry> {
        let (mut geometry, source) = self.read_topology(primitive, positions, shared)?;
        self.read_attributes(&source, &mut geometry, place)?;
        geometry.morph_targets = self.read_morph_targets(&source, target_names, place)?;
        repair(&mut geometry, |fault| self.warn(WarningKind::Repaired, place, fault));
        // A mesh keeps a box for each joint up to the highest that it names.
        let joints = geometry.influences.iter().flat_map(|set| set.joints.as_flattened()).copied().max();
        spend_on::<crate::Aabb>(self.context, joints.map_or(0, usize::from))?;
        Ok(geometry)
    }

    fn part(&mut self, mesh: MeshId, primitive: &glb::Primitive<'_>) -> (NodePart, MaterialId) {
        let material = primitive.material.map_or_else(|| self.default_material(), |index| MaterialId::new(index.get()));
        let mut part = NodePart::new(mesh, material);
        for mapping in &primitive.variant_mappings {
            let material = MaterialId::new(mapping.material.get());
            part.variants.extend(mapping.variants.iter().map(|variant| (VariantId::new(variant.get()), material)));
        }
        (part, material)
    }

    /// It follows the file's own materials, and exists only once a primitive needs it.
    fn default_material(&mut self) -> MaterialId {
        let id = MaterialId::new(self.document.materials.len());
        if self.builder.assets.materials.len() == id.index() {
            let mut material = Material::new("default");
            material.metallic = 1.0;
            self.builder.add_material(material);
        }
        id
    }

    fn tangent_uv_set(
        &self,
        geometry: &Geometry,
        materials: impl Iterator<Item = MaterialId>,
    ) -> Result<Option<usize>> {
        if geometry.normals.is_empty() || !geometry.tangents.is_empty() {
            return Ok(None);
        }
        let normal_map = |id: MaterialId| self.builder.assets.materials[id.index()].texture(TextureSlot::Normal);
        let mut uv_sets = materials.filter_map(normal_map).map(|texture| texture.uv_set as usize);
        let uv_set = uv_sets.find(|&set| geometry.uv_sets.get(set).is_some_and(|uvs| !uvs.is_empty()));
        spend_on::<[[f32; 4]; 3]>(self.context, uv_set.map_or(0, |_| geometry.triangle_count()))?;
        Ok(uv_set)
    }
}

fn finish_all(pending: Vec<Pending>) -> Result<Vec<Mesh>> {
    #[cfg(feature = "rayon")]
    if pending.iter().filter(|pending| pending.tangent_uv_set.is_some()).count() > 1 {
        use rayon::iter::{IntoParallelIterator, ParallelIterator};

        // Gathered first, so that the error reported does not depend on timing.
        return pending.into_par_iter().map(Pending::finish).collect::<Vec<_>>().into_iter().collect();
    }
    pending.into_iter().map(Pending::finish).collect()
}
