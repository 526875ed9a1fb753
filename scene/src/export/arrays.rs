//! A mesh's vertex and index arrays as accessors.

use std::cell::LazyCell;
use std::collections::HashMap;

use rigwork_json::{ObjectWriter, Raw};

use super::Document;
use super::buffer::AccessorNotes;
use super::elements::{Elements, Meaning, Prepared, Usage, bounds};

use super::mending::{distinct_influences, unit_normals, unit_tangents};
use super::table::object;
use crate::asset::attribute::Storage;
use crate::{Attribute, Geometry, Mesh, MeshId, MorphTarget, PrimitiveMode, Result, Stamp, WarningKind};

/// Compressed, a run of zeros costs so little that a sparse accessor pays only if it leaves out most vertices. The mesh
/// must have this many for each one that it lists.
const VERTICES_FOR_EACH_LISTED: usize = 4;
/// And this many more, which pay for the longer JSON of a sparse accessor.
const VERTICES_FOR_SPARSE_JSON: usize = 400;

/// The accessors of one mesh's vertices, which every primitive that draws them shares.
#[derive(Default)]
pub(super) struct Arrays {
    pub vertex_count: usize,
    attributes: Vec<(String, usize)>,
    pub uv_sets: Vec<usize>,
    /// By stamp, the mode and the indices of the mesh and of each of its levels.
    index_lists: HashMap<Stamp, (PrimitiveMode, Option<usize>)>,
    /// As JSON text.
    targets: Vec<String>,
}

impl Arrays {
    /// Writes them for the mesh or level with this stamp, and returns its mode.
    pub fn write(&self, primitive: &mut ObjectWriter<'_>, stamp: Stamp, uv_set_count: usize) -> PrimitiveMode {
        primitive.object("attributes", |attributes| {
            for (name, accessor) in &self.attributes {
                attributes.member(name, accessor);
            }
            for (set, accessor) in self.uv_sets.iter().take(uv_set_count).enumerate() {
                attributes.member(&format!("TEXCOORD_{set}"), accessor);
            }
        });
        let (mode, indices) = self.index_lists[&stamp];
        primitive.optional("indices", indices);
        if !self.targets.is_empty() {
            primitive.values("targets", self.targets.iter().map(|target| Raw(target)));
        }
        mode
    }
}

/// One attribute, or one target's offsets to it.
#[derive(Clone)]
struct Column<'g> {
    name: String,
    meaning: Meaning,
    /// Empty where the geometry or the target has none.
    values: &'g [f32],
    width: usize,
}

impl<'g> Column<'g> {
    fn new(name: impl Into<String>, meaning: Meaning, values: &'g [f32], width: usize) -> Self {
        Self { name: name.into(), meaning, values, width }
    }

    fn of(attribute: &'g Attribute) -> Self {
        Self::new(&attribute.name, Meaning::Other(attribute.storage), &attribute.values, attribute.width)
    }
}

impl<'a> Document<'a> {
    /// `levels` share the vertices of `mesh`.
    pub fn add_arrays(&mut self, id: MeshId, mesh: &'a Mesh, levels: &[&'a Mesh]) -> Result<Arrays> {
        let lists: Vec<&[u32]> = levels.iter().filter_map(|level| Some(level.shared_vertices()?.1)).collect();
        let Prepared { geometry, levels: lists } = self.packing.prepare(mesh, &lists)?;
        let vertex_count = geometry.positions.len();
        let mut arrays = Arrays { vertex_count, ..Arrays::default() };

        // The indices, of the mesh and of each level.
        let indices = self.add_indices(id, &geometry);
        arrays.index_lists.insert(mesh.stamp(), (geometry.mode, indices));
        for (level, list) in levels.iter().zip(lists) {
            let indices =
                self.buffer.add(Elements::indices(&list, vertex_count), Usage::Triangles, &AccessorNotes::default());
            arrays.index_lists.insert(level.stamp(), (PrimitiveMode::Triangles, Some(indices)));
        }

        // The attributes, mended.
        let normals = unit_normals(&geometry);
        let tangents = unit_tangents(&geometry.tangents, &normals);
        let colors: Vec<f32> = geometry.colors.as_flattened().iter().map(|channel| channel.clamp(0.0, 1.0)).collect();
        if colors != geometry.colors.as_flattened() {
            self.warn(WarningKind::Repaired, id, "its vertex colours were clamped to the range from 0 to 1");
        }
        let mut columns = vec![
            Column::new("POSITION", Meaning::Position, geometry.positions.as_flattened(), 3),
            Column::new("NORMAL", Meaning::Direction, normals.as_flattened(), 3),
            Column::new("TANGENT", Meaning::Direction, tangents.as_flattened(), 4),
            Column::new("COLOR_0", Meaning::Color, &colors, 4),
        ];
        columns.retain(|column| !column.values.is_empty());
        self.add_carried_columns(id, &geometry, &mut columns);
        for column in &columns {
            arrays.attributes.push((column.name.clone(), self.add_column(id, mesh, &geometry, column)?));
        }
        for (set, uvs) in geometry.uv_sets.iter().enumerate() {
            let column = Column::new(format!("TEXCOORD_{set}"), Meaning::Uv, uvs.as_flattened(), 2);
            arrays.uv_sets.push(self.add_column(id, mesh, &geometry, &column)?);
            columns.push(column);
        }

        // The joints and weights, and then the morph targets.
        for (set, packed) in self.packing.influences(distinct_influences(&geometry)).into_iter().enumerate() {
            for (name, elements) in [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")].into_iter().zip(packed) {
                let notes = self.notes(id, &geometry, &name, None);
                arrays.attributes.push((name, self.buffer.add(elements, Usage::Vertices, &notes)));
            }
        }
        arrays.targets = self.add_targets(id, mesh, &geometry, &columns);
        Ok(arrays)
    }

    fn notes(&mut self, id: MeshId, geometry: &Geometry, key: &str, bounds: Option<[Vec<f32>; 2]>) -> AccessorNotes {
        AccessorNotes { bounds, ..self.accessor_notes(geometry.extras.inner(key), id) }
    }

    /// Corners that complete no triangle or line are cut off.
    fn add_indices(&mut self, id: MeshId, geometry: &Geometry) -> Option<usize> {
        let (count, usage) = match geometry.mode {
            PrimitiveMode::Triangles => (geometry.triangle_count() * 3, Usage::Triangles),
            PrimitiveMode::Lines => (geometry.lines().len() * 2, Usage::Indices),
            _ => (geometry.corner_count(), Usage::Indices),
        };
        let in_order = LazyCell::new(|| (0..count as u32).collect::<Vec<_>>());
        let indices = match &geometry.indices {
            // Only its levels are drawn.
            _ if count == 0 => return None,
            Some(indices) => &indices[..count],
            None if count < geometry.positions.len() => &in_order[..],
            None => return None,
        };
        let notes = self.notes(id, geometry, "indices", None);
        Some(self.buffer.add(Elements::indices(indices, geometry.positions.len()), usage, &notes))
    }

    /// Adds the attributes that glTF allows beside `columns`. Colour sets must be numbered without a gap.
    fn add_carried_columns<'g>(&mut self, id: MeshId, geometry: &'g Geometry, columns: &mut Vec<Column<'g>>) {
        let color_set = |attribute: &Attribute| attribute.name.strip_prefix("COLOR_")?.parse::<usize>().ok();
        let mut attributes: Vec<&Attribute> = geometry.attributes.iter().collect();
        attributes.sort_by_key(|&attribute| (color_set(attribute), &attribute.name));
        attributes.dedup_by_key(|attribute| &attribute.name);
        let mut next_set = usize::from(!geometry.colors.is_empty());
        for attribute in attributes {
            let set = color_set(attribute);
            if Attribute::is_allowed(&attribute.name, attribute.width) && set.is_none_or(|set| set == next_set) {
                next_set += usize::from(set.is_some());
                let mut column = Column::of(attribute);
                if set.is_some() && !attribute.storage.normalized {
                    column.meaning = Meaning::Other(Storage::FLOAT);
                }
                columns.push(column);
            } else {
                self.warn(
                    WarningKind::Skipped,
                    id,
                    format!("attribute {:?} was left out: glTF does not allow it", attribute.name),
                );
            }
        }
    }

    /// A column with no values is all zeros.
    fn add_column(&mut self, id: MeshId, mesh: &Mesh, geometry: &Geometry, column: &Column<'_>) -> Result<usize> {
        let &Column { meaning, values, width, .. } = column;
        let notes =
            self.notes(id, geometry, &column.name, (meaning == Meaning::Position).then(|| bounds(values, width)));
        if values.is_empty() {
            return Ok(self.buffer.add_sparse(geometry.positions.len(), &[], Elements::floats(&[], width), &notes));
        }
        let elements = self.packing.vertices(mesh, meaning, values, width)?;
        if meaning == Meaning::Direction && elements.storage != Storage::FLOAT {
            self.extensions.need("KHR_mesh_quantization");
        }
        Ok(self.buffer.add(elements, Usage::Vertices, &notes))
    }

    /// Offsets to an attribute that is not `written` are left out.
    fn add_targets(&mut self, id: MeshId, mesh: &Mesh, geometry: &Geometry, written: &[Column<'_>]) -> Vec<String> {
        let targets: Vec<_> = geometry.morph_targets.iter().map(offset_columns).collect();
        // Some readers expect positions in each target, and in each whatever any other has.
        let mut morphed: Vec<Column<'_>> = Vec::new();
        for base in written {
            let mut offsets = targets.iter().filter_map(|columns| columns.get(&base.name));
            let is_moved = |column: &&Column<'_>| column.meaning == Meaning::Position || !column.values.is_empty();
            morphed.extend(offsets.find(is_moved).map(|column| Column { values: &[], ..column.clone() }));
        }
        let add = |(index, (target, columns)): (usize, (&MorphTarget, &HashMap<String, Column<'_>>))| {
            object(|entry| {
                for blank in &morphed {
                    let column = columns.get(&blank.name).filter(|column| column.width == blank.width).unwrap_or(blank);
                    let notes = self.notes(id, geometry, &format!("{index}/{}", column.name), None);
                    entry.member(&column.name, self.add_offsets(mesh, geometry.positions.len(), target, column, notes));
                }
            })
        };
        geometry.morph_targets.iter().zip(&targets).enumerate().map(add).collect()
    }

    fn add_offsets(
        &mut self,
        mesh: &Mesh,
        count: usize,
        target: &MorphTarget,
        column: &Column<'_>,
        mut notes: AccessorNotes,
    ) -> usize {
        let &Column { meaning, values, width, .. } = column;

        // Find the vertices that it moves.
        let entries = values.chunks_exact(width).enumerate();
        let moved = entries.filter(|(_, offset)| offset.iter().any(|&number| number != 0.0));
        let vertices: Vec<u32> = moved.clone().map(|(entry, _)| target.vertex(entry) as u32).collect();

        // Written exactly, a target stays as sparse as it is. Compressed, the smaller form wins.
        let prefers_sparse = if self.packing.is_exact() {
            target.vertices.is_some()
        } else {
            vertices.len() * VERTICES_FOR_EACH_LISTED + VERTICES_FOR_SPARSE_JSON < count
        };
        let is_sparse = vertices.is_empty() || prefers_sparse;

        let mut numbers = Vec::new();
        if is_sparse {
            numbers.extend(moved.flat_map(|(_, offset)| offset));
        } else {
            numbers.resize(count * width, 0.0);
            for (entry, offset) in moved {
                numbers[target.vertex(entry) * width..][..width].copy_from_slice(offset);
            }
        }

        // The bounds count the vertices that stay, too.
        if meaning == Meaning::Position {
            let zero = vec![0.0; if vertices.len() < count { width } else { 0 }];
            notes.bounds = Some(bounds(&[&numbers[..], &zero].concat(), width));
        }
        if is_sparse {
            self.buffer.add_sparse(count, &vertices, self.packing.offsets(mesh, meaning, &numbers, width), &notes)
        } else {
            self.buffer.add(self.packing.dense_offsets(mesh, meaning, &numbers, width), Usage::Vertices, &notes)
        }
    }
}

/// By name.
fn offset_columns(target: &MorphTarget) -> HashMap<String, Column<'_>> {
    let named = [
        Column::new("POSITION", Meaning::Position, target.positions.as_flattened(), 3),
        Column::new("NORMAL", Meaning::Direction, target.normals.as_flattened(), 3),
        Column::new("TANGENT", Meaning::Direction, target.tangents.as_flattened(), 3),
        Column::new("COLOR_0", Meaning::Color, target.colors.as_flattened(), 4),
    ];
    let uv_sets = target.uv_sets.iter().enumerate();
    let uv_sets =
        uv_sets.map(|(set, offsets)| Column::new(format!("TEXCOORD_{set}"), Meaning::Uv, offsets.as_flattened(), 2));
    let columns = target.attributes.iter().map(Column::of).chain(named).chain(uv_sets);
    columns.map(|column| (column.name.clone(), column)).collect()
}
