//! glTF meshes to one [`Mesh`] a primitive, and the parts that nodes copy.
//!
//! Most of the work is in not copying vertices twice. Where primitives share an accessor of positions:
//!
//! - one that repeats an earlier primitive gets the same mesh,
//! - a level of detail becomes new triangles over the mesh that took those vertices whole,
//! - any other takes only the vertices that it uses.

use std::collections::{HashMap, HashSet};
use std::fmt::Arguments;
use std::ops::Range;
use std::sync::Arc;

use rigwork_glb::{self as glb, AccessorIndex, Semantic};

use super::morphs::target_names;
use super::repair::repair;
use super::{Importer, extras, spend_on, text};
use crate::{
    DrawPart, Extras, Geometry, Material, MaterialId, Mesh, MeshId, NodePart, Result, TextureSlot, UvTransform,
    VariantId, WarningKind,
};

/// A level that shares its vertices may have to copy them later, so a file cannot have any number for free.
const MOST_SHARED_LEVELS: usize = 32;

/// What a node takes from a glTF mesh.
pub(super) struct MeshParts {
    /// Of the builder's table of parts.
    pub range: Range<u32>,
    /// The most morph targets in one part.
    pub morph_count: usize,
    /// What a node that draws it takes at most, with its own copy of the parts.
    pub copy_bytes: u64,
}

/// What the primitives of a glTF mesh share.
struct MeshDetails {
    target_names: Vec<String>,
    extras: Extras,
    /// Whether it stands in for another mesh at some level of detail.
    is_level: bool,
}

/// All that decides a primitive's [`Mesh`].
#[derive(Clone, Copy)]
struct MeshInputs<'i> {
    mesh: &'i glb::Mesh<'i>,
    primitive: &'i glb::Primitive<'i>,
    positions: AccessorIndex,
    /// The UV set that its tangents follow, and the transform of its normal map.
    tangent_uvs: Option<(u32, UvTransform)>,
}

impl MeshInputs<'_> {
    /// glTF has no other way to draw one mesh with another material than to describe it again.
    fn gives_same_mesh(&self, other: &Self) -> bool {
        [self.mesh, other.mesh].iter().all(|mesh| mesh.extra.is_empty()) && self.has_vertices_of(other)
    }

    fn has_vertices_of(&self, other: &Self) -> bool {
        let ours = self.primitive;
        let theirs = other.primitive;
        (&self.mesh.name, self.tangent_uvs) == (&other.mesh.name, other.tangent_uvs)
            && (&ours.attributes, &ours.targets, ours.mode) == (&theirs.attributes, &theirs.targets, theirs.mode)
            && (&ours.draco, &ours.extra) == (&theirs.draco, &theirs.extra)
    }
}

/// Geometry that waits for its tangents. Making them is slow and needs no document, so it can use every core.
struct Pending {
    id: MeshId,
    positions: AccessorIndex,
    geometry: Geometry,
    uv_set: usize,
    transform: UvTransform,
    place: String,
}

impl Pending {
    fn finish(mut self) -> Result<(MeshId, AccessorIndex, Mesh)> {
        let mesh =
            self.geometry.generate_tangents_under(self.uv_set, self.transform).and_then(|()| Mesh::new(self.geometry));
        mesh.map(|mesh| (self.id, self.positions, mesh)).map_err(|error| error.at(self.place))
    }
}

#[derive(Default)]
struct Meshes<'i> {
    /// For each accessor, how many primitives take their positions from it, up to 255.
    uses: Vec<u8>,
    /// The latest mesh made from each pair of shared positions and indices.
    latest: HashMap<(AccessorIndex, Option<AccessorIndex>), (MeshInputs<'i>, MeshId)>,
    /// The meshes that took all of some shared positions as they are, and how many levels share their vertices.
    whole: HashMap<AccessorIndex, (MeshInputs<'i>, MeshId, usize)>,
    /// The positions that a level of detail has, and that no mesh has yet taken whole.
    wanted_whole: HashSet<AccessorIndex>,
    /// By id; `None` while pending.
    made: Vec<Option<Mesh>>,
    pending: Vec<Pending>,
    /// The primitives that were not skipped, each with its mesh.
    drawn: Vec<(&'i glb::Primitive<'i>, MeshId)>,
}

impl<'i> Importer<'i, '_> {
    /// Returns the parts of each glTF mesh.
    pub(super) fn add_meshes(&mut self) -> Result<Vec<MeshParts>> {
        let document = self.document;

        // Count the users of each accessor of positions.
        let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let mut meshes = Meshes { uses: vec![0; document.accessors.len()], ..Meshes::default() };
        for positions in primitives().filter_map(|primitive| primitive.attributes.get(&Semantic::Position)) {
            meshes.uses[positions.get()] = meshes.uses[positions.get()].saturating_add(1);
        }
        spend_on::<[Geometry; 2]>(self.context, primitives().count())?;

        // Find the meshes that are levels of detail, and the positions that they want whole.
        let mut is_level = vec![false; document.meshes.len()];
        for mesh in document.nodes.iter().flat_map(|node| &node.lods).filter_map(|&stand_in| document[stand_in].mesh) {
            if !std::mem::replace(&mut is_level[mesh.get()], true) {
                let attributes = document[mesh].primitives.iter().map(|primitive| &primitive.attributes);
                meshes.wanted_whole.extend(attributes.filter_map(|attributes| attributes.get(&Semantic::Position)));
            }
        }

        // Read every primitive, and then make the tangents of those that wait for them.
        let read = |(mesh, is_level)| self.read_mesh(mesh, is_level, &mut meshes);
        let ranges: Vec<Range<u32>> = is_level.into_iter().enumerate().map(read).collect::<Result<_>>()?;
        for (id, positions, mesh) in finish_all(std::mem::take(&mut meshes.pending))? {
            self.check_stated_bounds(&mesh, positions, &meshes);
            self.source.generated_tangents.insert(mesh.stamp());
            meshes.made[id.index()] = Some(mesh);
        }
        self.builder.assets.meshes = meshes.made.into_iter().flatten().collect();

        // Give each its part.
        let parts: Vec<NodePart> = meshes.drawn.iter().map(|&(primitive, mesh)| self.part(mesh, primitive)).collect();
        let mesh_parts = |range: Range<u32>| {
            let indices = range.start as usize..range.end as usize;
            let morph_counts = meshes.drawn[indices.clone()].iter().map(|(primitive, _)| primitive.targets.len());
            let bytes = |part: &NodePart| (size_of::<(NodePart, DrawPart)>() + size_of_val(&*part.variants)) as u64;
            let copy_bytes = parts[indices].iter().map(bytes).sum();
            MeshParts { range, morph_count: morph_counts.max().unwrap_or(0), copy_bytes }
        };
        let read = ranges.into_iter().map(mesh_parts).collect();
        self.builder.part_table.parts = Arc::new(parts);
        Ok(read)
    }

    fn check_stated_bounds(&mut self, mesh: &Mesh, positions: AccessorIndex, meshes: &Meshes<'_>) {
        let bounds = mesh.bounds();
        let is_whole = meshes.uses[positions.get()] == 1;
        self.check_stated_range(positions, bounds.min.as_ref(), bounds.max.as_ref(), is_whole);
    }

    /// Returns its range of `meshes.drawn`.
    fn read_mesh(&mut self, mesh: usize, is_level: bool, meshes: &mut Meshes<'i>) -> Result<Range<u32>> {
        let described = &self.document.meshes[mesh];
        let has_targets = described.primitives.iter().any(|primitive| !primitive.targets.is_empty());
        let target_names = if has_targets { target_names(&described.extra) } else { Vec::new() };
        let details = MeshDetails { target_names, extras: extras(&described.extra), is_level };
        let first = meshes.drawn.len() as u32;
        for (index, primitive) in described.primitives.iter().enumerate() {
            let place = format_args!("/meshes/{mesh}/primitives/{index}");
            let positions = primitive.attributes.get(&Semantic::Position);
            let Some(positions) = positions.filter(|&positions| self.document[positions].count > 0) else {
                self.warn(WarningKind::Skipped, place, "a primitive without positions is skipped");
                continue;
            };
            let tangent_uvs = self.tangent_uvs(primitive);
            let inputs = MeshInputs { mesh: described, primitive, positions, tangent_uvs };
            let mesh = self.mesh(inputs, &details, meshes, place).map_err(|error| error.at(place))?;
            meshes.drawn.push((primitive, mesh));
        }
        Ok(first..meshes.drawn.len() as u32)
    }

    fn mesh(
        &mut self,
        inputs: MeshInputs<'i>,
        details: &MeshDetails,
        meshes: &mut Meshes<'i>,
        place: Arguments<'_>,
    ) -> Result<MeshId> {
        let MeshInputs { primitive, positions, .. } = inputs;
        spend_on::<u8>(self.context, inputs.mesh.name.as_deref().map_or(0, str::len))?;
        let id = MeshId::new(meshes.made.len());
        let shared = meshes.uses[positions.get()] > 1;

        // It may be an earlier mesh again, or new triangles over one.
        if shared {
            let key = (positions, primitive.indices);
            match meshes.latest.get(&key) {
                Some((earlier, id)) if earlier.gives_same_mesh(&inputs) => return Ok(*id),
                _ => meshes.latest.insert(key, (inputs, id)),
            };
        }
        if details.is_level
            && let Some(level) = self.level_over_shared_vertices(&inputs, meshes)?
        {
            meshes.made.push(Some(level));
            return Ok(id);
        }

        // Otherwise read its arrays.
        let takes_subset = shared && !meshes.wanted_whole.remove(&positions);
        let mut geometry = self.read_geometry(primitive, positions, takes_subset, &details.target_names, place)?;
        geometry.name = text(&inputs.mesh.name);
        geometry.extras = extras(&primitive.extra);
        geometry.group_extras = details.extras.clone();
        self.add_accessor_labels(&mut geometry.extras, primitive);

        // Finish it now, unless it must wait for tangents.
        match inputs.tangent_uvs.filter(|&(set, _)| lacks_tangents(&geometry, set as usize)) {
            Some((set, transform)) => {
                self.context.spend(geometry.most_morph_tangent_bytes())?;
                spend_on::<[[f32; 4]; 3]>(self.context, geometry.triangle_count())?;
                meshes.pending.push(Pending {
                    id,
                    positions,
                    geometry,
                    uv_set: set as usize,
                    transform,
                    place: place.to_string(),
                });
                meshes.made.push(None);
            }
            None => {
                if shared
                    && primitive.draco.is_none()
                    && geometry.positions.len() == self.document[positions].count as usize
                {
                    meshes.whole.insert(positions, (inputs, id, 0));
                }
                let mesh = Mesh::new(geometry)?;
                self.check_stated_bounds(&mesh, positions, meshes);
                meshes.made.push(Some(mesh));
            }
        }
        Ok(id)
    }

    fn add_accessor_labels(&mut self, extras: &mut Extras, primitive: &glb::Primitive<'_>) {
        for (semantic, accessor) in primitive.attributes.iter() {
            self.add_accessor_label(extras, semantic, accessor);
        }
        if let Some(indices) = primitive.indices {
            self.add_accessor_label(extras, "indices", indices);
        }
        for (index, target) in primitive.targets.iter().enumerate() {
            for (semantic, accessor) in target.iter() {
                self.add_accessor_label(extras, format_args!("{index}/{semantic}"), accessor);
            }
        }
    }

    /// The primitive as new triangles over an earlier mesh, if that is all it is.
    fn level_over_shared_vertices(&self, inputs: &MeshInputs<'i>, meshes: &mut Meshes<'i>) -> Result<Option<Mesh>> {
        if let Some((earlier, id, levels @ ..MOST_SHARED_LEVELS)) = meshes.whole.get_mut(&inputs.positions)
            && inputs.primitive.mode == glb::Mode::Triangles
            && earlier.has_vertices_of(inputs)
            && earlier.mesh.extra == inputs.mesh.extra
            && let Some(indices) = inputs.primitive.indices
            && let Some(owner) = &meshes.made[id.index()]
        {
            *levels += 1;
            let indices = self.accessors.read::<u32>(indices, self.context)?;
            return owner.with_triangles(indices.as_chunks::<3>().0.as_flattened().to_vec()).map(Some);
        }
        Ok(None)
    }

    fn read_geometry(
        &mut self,
        primitive: &'i glb::Primitive<'i>,
        positions: AccessorIndex,
        takes_subset: bool,
        target_names: &[String],
        place: Arguments<'_>,
    ) -> Result<Geometry> {
        let (mut geometry, source) = self.read_indices(primitive, positions, takes_subset)?;
        self.read_attributes(&source, &mut geometry, place)?;
        geometry.morph_targets = self.read_morph_targets(&source, geometry.uv_sets.len(), target_names, place)?;
        repair(&mut geometry, |fault| self.warn(WarningKind::Repaired, place, fault));
        // A mesh keeps a box for each joint up to the highest that it names.
        let joints = geometry.influences.iter().flat_map(|set| set.joints.as_flattened()).copied().max();
        spend_on::<crate::Aabb>(self.context, joints.map_or(0, usize::from))?;
        Ok(geometry)
    }

    fn part(&mut self, mesh: MeshId, primitive: &glb::Primitive<'_>) -> NodePart {
        let material = primitive.material.map_or_else(|| self.default_material(), |index| MaterialId::new(index.get()));
        let mut part = NodePart::new(mesh, material);
        for mapping in &primitive.variant_mappings {
            let material = MaterialId::new(mapping.material.get());
            part.variants.extend(mapping.variants.iter().map(|variant| (VariantId::new(variant.get()), material)));
        }
        part
    }

    /// It follows the file's own materials, and exists only once a primitive needs it.
    fn default_material(&mut self) -> MaterialId {
        let id = MaterialId::new(self.document.materials.len());
        if self.builder.assets.materials.len() == id.index() {
            let mut material = Material::new("default");
            material.metallic = 1.0;
            self.source.default_material = Some((id, material.clone()));
            self.builder.add_material(material);
        }
        id
    }

    fn tangent_uvs(&self, primitive: &glb::Primitive<'_>) -> Option<(u32, UvTransform)> {
        let variants = primitive.variant_mappings.iter().map(|mapping| mapping.material);
        primitive.material.into_iter().chain(variants).find_map(|index| {
            let material = &self.builder.assets.materials[index.get()];
            let set = material.tangent_uv_set()?;
            primitive.attributes.get(&Semantic::TexCoord(set))?;
            let map = material.texture(TextureSlot::Normal).or(material.texture(TextureSlot::ClearcoatNormal));
            Some((set, map.map_or(UvTransform::IDENTITY, |map| map.transform)))
        })
    }
}

/// Without normals the mesh is shaded flat, and takes its tangents from each triangle too.
fn lacks_tangents(geometry: &Geometry, uv_set: usize) -> bool {
    let has_uvs = geometry.uv_sets.get(uv_set).is_some_and(|uvs| !uvs.is_empty());
    has_uvs && !geometry.normals.is_empty() && geometry.tangents.is_empty()
}

fn finish_all(pending: Vec<Pending>) -> Result<Vec<(MeshId, AccessorIndex, Mesh)>> {
    #[cfg(feature = "rayon")]
    if pending.len() > 1 {
        use rayon::iter::{IntoParallelIterator, ParallelIterator};

        // Gathered first, so that the error reported does not depend on timing.
        return pending.into_par_iter().map(Pending::finish).collect::<Vec<_>>().into_iter().collect();
    }
    pending.into_iter().map(Pending::finish).collect()
}
