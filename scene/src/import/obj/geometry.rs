//! Parts of an OBJ file become meshes.

use std::ops::Range;
use std::sync::LazyLock;

use glam::DVec3;
use rigwork_obj::{Attribute, Corner, Indexer, Obj, Part};

use super::indexing::{Normals, Vertices, follows_positions, index};
use super::normals::{self, Generated};
use super::tree::FaceSet;
use super::{OVERHEAD_BYTES, place};
use crate::asset::all_finite;
use crate::import::Context;
use crate::{Error, Geometry, Material, Mesh, ModelBuilder, PrimitiveMode, Result, TextureSlot, Warning, WarningKind};

/// The most that a vertex takes: position, normal, tangent, UV and colour.
const VERTEX_BYTES: u64 = 64;

/// Colours that are all whole numbers run to 255 if one reaches this. Otherwise white is one.
const LEAST_BYTE_COLOR: f32 = 16.0;

/// What is decided for the file as a whole.
pub(super) struct Meshing {
    /// Empty unless some mesh needs them.
    generated: Generated,
    are_all_normals_usable: bool,
    color_scale: f32,
}

impl Meshing {
    pub fn new(obj: &Obj, sets: &[FaceSet], builder: &ModelBuilder, context: &mut Context<'_>) -> Result<Self> {
        let are_all_normals_usable = obj.normals().iter().fold(true, |all, &normal| all & normals::is_usable(normal));
        if !are_all_normals_usable && all_finite(obj.normals().as_flattened()) {
            context.warn(Warning::new(WarningKind::Repaired, "normals of zero length were made from the faces"));
        }
        let colors = obj.colors().as_flattened();
        let are_bytes = colors.iter().all(|value| (0.0..=255.0).contains(value) && value.fract() == 0.0);
        let color_scale = if are_bytes && colors.iter().any(|&value| value >= LEAST_BYTE_COLOR) { 255.0 } else { 1.0 };
        let mut meshing = Self { generated: Generated::default(), are_all_normals_usable, color_scale };
        let needs_generated = |set: &FaceSet| {
            let material = &builder.assets.materials[set.material.index()];
            matches!(meshing.choose_normals(obj, set, material), Normals::Completed(_))
        };
        if sets.iter().any(needs_generated) {
            meshing.generated = normals::generate(obj, context)?;
        }
        Ok(meshing)
    }

    /// A mesh each for the set's triangles, lines and points, where it has any.
    pub fn meshes(
        &self,
        obj: &Obj,
        set: &FaceSet,
        builder: &ModelBuilder,
        indexer: &mut Indexer,
        context: &Context<'_>,
    ) -> Result<Vec<Mesh>> {
        let name = &builder.nodes[set.node.index()].name;
        let material = &builder.assets.materials[set.material.index()];
        let finish = |geometry: Geometry| {
            context.spend(OVERHEAD_BYTES + name.len() as u64)?;
            Mesh::new(Geometry { name: name.clone(), ..geometry })
        };
        if set.parts.is_empty() {
            return Ok(vec![finish(self.point_cloud(obj, set.origin, material, context)?)?]);
        }
        let ranges = |range: fn(&Part) -> Range<usize>| -> Vec<_> {
            set.parts.iter().map(|&part| range(&obj.parts()[part])).filter(|range| !range.is_empty()).collect()
        };
        let lists = [
            (
                PrimitiveMode::Triangles,
                obj.triangles(),
                ranges(Part::triangles),
                self.choose_normals(obj, set, material),
            ),
            (PrimitiveMode::Lines, obj.lines(), ranges(Part::lines), Normals::None),
            (PrimitiveMode::Points, obj.points(), ranges(Part::points), Normals::None),
        ];
        let mut meshes = Vec::new();
        for (mode, corners, ranges, normals) in lists.into_iter().filter(|(_, _, ranges, _)| !ranges.is_empty()) {
            context.spend(ranges.iter().map(|range| 4 * range.len() as u64).sum())?;
            let (vertices, indices) = index(corners, &ranges, obj.positions().len(), normals, indexer);
            let has_normals = !matches!(normals, Normals::None);
            let mut geometry = match vertices {
                Vertices::Listed(listed) => {
                    self.gather(obj, listed.iter().copied(), set.origin, has_normals, material, context)
                }
                Vertices::Range(range) => self.gather(obj, range.corners(), set.origin, has_normals, material, context),
            }?;
            geometry.mode = mode;
            geometry.indices = Some(indices);
            if let Some(map) = material.texture(TextureSlot::Normal) {
                geometry.generate_tangents_under(0, map.transform)?;
            }
            meshes.push(finish(geometry)?);
        }
        Ok(meshes)
    }

    /// The authored ones if every corner has a usable one. Otherwise they are completed where the set asks for
    /// smoothness or has a normal map, and else it is shaded flat.
    fn choose_normals(&self, obj: &Obj, set: &FaceSet, material: &Material) -> Normals<'_> {
        let triangles = obj.triangles();
        let parts = set.parts.iter().map(|&part| &obj.parts()[part]);
        let authored =
            || triangles.normals().into_iter().flat_map(|all| parts.clone().map(|part| &all[part.triangles()]));
        let is_complete =
            || follows_positions(triangles, triangles.normals()) || !authored().any(|run| run.contains(&Corner::NONE));
        let is_usable = |&index: &u32| obj.normals().get(index as usize).is_some_and(|&it| normals::is_usable(it));
        if triangles.normals().is_some() && self.are_all_normals_usable && is_complete() {
            Normals::Authored
        } else if material.texture(TextureSlot::Normal).is_some()
            || parts.clone().any(|part| part.smoothing_group().is_some())
            || authored().flatten().any(is_usable)
        {
            Normals::Completed(&self.generated.indices)
        } else {
            Normals::None
        }
    }

    fn point_cloud(&self, obj: &Obj, origin: DVec3, material: &Material, context: &Context<'_>) -> Result<Geometry> {
        let has_normals = self.are_all_normals_usable && obj.normals().len() == obj.positions().len();
        // Depth cameras write NaN where they saw nothing.
        let finite = obj.positions().iter().zip(0..).filter(|(position, _)| all_finite(*position));
        let vertices: Vec<_> =
            finite.map(|(_, index)| Corner { position: index, texcoord: Corner::NONE, normal: index }).collect();
        Ok(Geometry {
            mode: PrimitiveMode::Points,
            ..self.gather(obj, vertices.iter().copied(), origin, has_normals, material, context)?
        })
    }

    /// Copies each attribute of these vertices out of the file's arrays.
    fn gather(
        &self,
        obj: &Obj,
        vertices: impl ExactSizeIterator<Item = Corner> + Clone,
        origin: DVec3,
        has_normals: bool,
        material: &Material,
        context: &Context<'_>,
    ) -> Result<Geometry> {
        context.spend(VERTEX_BYTES * vertices.len() as u64)?;
        let indices = vertices.clone().map(|vertex| vertex.position as usize);
        let positions = if origin == DVec3::ZERO {
            indices.map(|index| obj.positions()[index]).collect()
        } else {
            indices.map(|index| (DVec3::from(obj.precise_position(index)) - origin).as_vec3().into()).collect()
        };
        let mut geometry = Geometry::new(PrimitiveMode::Triangles, positions);
        if !all_finite(geometry.positions.as_flattened()) {
            return Err(position_not_finite(obj));
        }
        if has_normals {
            let normal = |index: usize| match obj.normals().get(index) {
                Some(&authored) => normals::to_unit_length(authored),
                None => self.generated.normals[index - self.generated.first_index],
            };
            geometry.normals = vertices.clone().map(|vertex| normal(vertex.normal as usize)).collect();
        }
        if material.textures().next().is_some() || vertices.clone().any(|vertex| vertex.texcoord != Corner::NONE) {
            let uv = |vertex: Corner| match obj.texcoords().get(vertex.texcoord as usize) {
                Some(&[u, v]) if u.is_finite() && v.is_finite() => [u, 1.0 - v],
                _ => [0.0; 2],
            };
            geometry.uv_sets.push(vertices.clone().map(uv).collect());
        }
        if !obj.colors().is_empty() {
            geometry.colors =
                vertices.clone().map(|vertex| self.color(obj.colors()[vertex.position as usize])).collect();
        }
        Ok(geometry)
    }

    fn color(&self, color: [f32; 3]) -> [f32; 4] {
        // The parser pads with a white of 1, whatever the scale of the file's own colours.
        let scale = if color == [1.0; 3] { 1.0 } else { self.color_scale };
        let [red, green, blue] =
            color.map(|value| if value.is_nan() { 1.0 } else { to_linear((value / scale).clamp(0.0, 1.0)) });
        [red, green, blue, 1.0]
    }
}

/// Decodes sRGB. Nearly all colours were bytes once, and a table spares those the power.
fn to_linear(encoded: f32) -> f32 {
    /// How far from a whole number a byte lands when it is written as a fraction with six decimals.
    const ROUNDING: f32 = 2e-4;
    static OF_BYTES: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| decode(byte as f32 / 255.0)));
    fn decode(encoded: f32) -> f32 {
        if encoded <= 0.04045 { encoded / 12.92 } else { ((f64::from(encoded) + 0.055) / 1.055).powf(2.4) as f32 }
    }
    let byte = (encoded * 255.0 + 0.5) as u8;
    if (encoded * 255.0 - f32::from(byte)).abs() < ROUNDING { OF_BYTES[usize::from(byte)] } else { decode(encoded) }
}

fn position_not_finite(obj: &Obj) -> Error {
    let cause = rigwork_obj::WarningKind::NotFinite(Attribute::Position);
    let line = obj.warnings().iter().find(|warning| *warning.kind() == cause).and_then(|warning| warning.line());
    let error = Error::invalid("a position is not a finite number");
    match line {
        Some(line) => error.at(place(line)),
        None => error,
    }
}
