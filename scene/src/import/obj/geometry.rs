//! Parts of an OBJ file become geometry with one index per vertex.

use std::ops::Range;

use rigwork_obj::{Attribute, Corner, Indexer, Indices, Obj, Part};

use super::normals::{self, Generated};
use super::place;
use crate::asset::all_finite;
use crate::import::Context;
use crate::{Error, Geometry, Material, PrimitiveMode, Result, TextureSlot, Warning, WarningKind};

/// The most that a vertex takes: position, normal, tangent, UV and colour.
const VERTEX_BYTES: u64 = 64;

pub(super) struct Meshing<'a> {
    obj: &'a Obj,
    indexer: Indexer,
    /// Made when a mesh first needs them.
    generated_normals: Option<Generated>,
    are_all_normals_usable: bool,
    color_scale: f32,
}

impl<'a> Meshing<'a> {
    pub fn new(obj: &'a Obj, context: &mut Context<'_>) -> Self {
        let are_all_normals_usable = obj.normals().iter().fold(true, |all, &normal| all & normals::is_usable(normal));
        if !are_all_normals_usable && all_finite(obj.normals().as_flattened()) {
            context.warn(Warning::new(WarningKind::Repaired, "normals of zero length were made from the faces"));
        }
        let colors = obj.colors().as_flattened();
        let are_bytes = colors.iter().all(|value| (0.0..=255.0).contains(value) && value.fract() == 0.0);
        let color_scale = if are_bytes && colors.iter().any(|&value| value >= 16.0) { 255.0 } else { 1.0 };
        Self { obj, indexer: Indexer::new(), generated_normals: None, are_all_normals_usable, color_scale }
    }

    /// The triangles, lines and points of `parts`, where there are any. No parts stand for a file that is a point cloud.
    pub fn geometries(&mut self, parts: &[&Part], material: &Material, context: &Context<'_>) -> Result<Vec<Geometry>> {
        let obj = self.obj;
        if parts.is_empty() {
            return Ok(vec![self.point_cloud(material, context)?]);
        }
        let ranges = |range: fn(&Part) -> Range<usize>| parts.iter().map(|part| range(part)).collect::<Vec<_>>();
        let mut geometries = Vec::new();
        for (mode, corners, ranges) in [
            (PrimitiveMode::Triangles, obj.triangles(), ranges(Part::triangles)),
            (PrimitiveMode::Lines, obj.lines(), ranges(Part::lines)),
            (PrimitiveMode::Points, obj.points(), ranges(Part::points)),
        ] {
            if ranges.iter().all(Range::is_empty) {
                continue;
            }
            let normals =
                if mode == PrimitiveMode::Triangles { self.choose_normals(parts, material) } else { Normals::None };
            if normals == Normals::Completed && self.generated_normals.is_none() {
                self.generated_normals = Some(normals::generate(obj, context)?);
            }
            let indices = self.index(corners, &ranges, normals, context)?;
            let mut geometry = self.gather(self.indexer.vertices(), normals != Normals::None, material, context)?;
            (geometry.mode, geometry.indices) = (mode, Some(indices));
            if mode == PrimitiveMode::Triangles && material.texture(TextureSlot::Normal).is_some() {
                geometry.generate_tangents(0)?;
            }
            geometries.push(geometry);
        }
        Ok(geometries)
    }

    fn choose_normals(&self, parts: &[&Part], material: &Material) -> Normals {
        let indices = self.obj.triangles().normals();
        let authored = || indices.into_iter().flat_map(|all| parts.iter().flat_map(|part| &all[part.triangles()]));
        let is_usable = |&index: &u32| self.obj.normals().get(index as usize).is_some_and(|&it| normals::is_usable(it));
        if indices.is_some() && self.are_all_normals_usable && authored().all(|&index| index != Corner::NONE) {
            Normals::Authored
        } else if material.texture(TextureSlot::Normal).is_some()
            || parts.iter().any(|part| part.smoothing_group().is_some())
            || authored().any(is_usable)
        {
            Normals::Completed
        } else {
            Normals::None
        }
    }

    fn index(
        &mut self,
        corners: &Indices,
        ranges: &[Range<usize>],
        normals: Normals,
        context: &Context<'_>,
    ) -> Result<Vec<u32>> {
        let count = ranges.iter().map(Range::len).sum();
        context.spend(4 * count as u64)?;
        let (indexer, mut indices) = (&mut self.indexer, Vec::with_capacity(count));
        indexer.clear();
        for range in ranges {
            let corners = corners.corners(range.clone());
            match (normals, &self.generated_normals) {
                (Normals::Authored, _) => indices.extend(corners.map(|corner| indexer.index(corner))),
                (Normals::Completed, Some(generated)) => {
                    let pairs = corners.zip(&generated.indices[range.clone()]);
                    indices.extend(pairs.map(|(corner, &normal)| indexer.index(Corner { normal, ..corner })));
                }
                _ => indices.extend(corners.map(|corner| indexer.index(Corner { normal: Corner::NONE, ..corner }))),
            }
        }
        Ok(indices)
    }

    fn point_cloud(&self, material: &Material, context: &Context<'_>) -> Result<Geometry> {
        let positions = self.obj.positions();
        let has_normals = self.are_all_normals_usable && self.obj.normals().len() == positions.len();
        // Depth cameras write NaN where they saw nothing.
        let finite = (0..positions.len() as u32).filter(|&index| all_finite(&positions[index as usize]));
        let vertices: Vec<_> =
            finite.map(|index| Corner { position: index, texcoord: Corner::NONE, normal: index }).collect();
        Ok(Geometry { mode: PrimitiveMode::Points, ..self.gather(&vertices, has_normals, material, context)? })
    }

    fn gather(
        &self,
        vertices: &[Corner],
        has_normals: bool,
        material: &Material,
        context: &Context<'_>,
    ) -> Result<Geometry> {
        let obj = self.obj;
        context.spend(VERTEX_BYTES * vertices.len() as u64)?;
        let positions = vertices.iter().map(|vertex| obj.positions()[vertex.position as usize]).collect();
        let mut geometry = Geometry::new(PrimitiveMode::Triangles, positions);
        if !all_finite(geometry.positions.as_flattened()) {
            return Err(self.position_not_finite());
        }
        if has_normals {
            let generated = self.generated_normals.as_ref().map_or(&[][..], |generated| &generated.normals);
            let normal = |index: usize| match obj.normals().get(index) {
                Some(&authored) => normals::to_unit_length(authored),
                None => generated[index - obj.normals().len()],
            };
            geometry.normals = vertices.iter().map(|vertex| normal(vertex.normal as usize)).collect();
        }
        if material.textures().next().is_some() || vertices.iter().any(|vertex| vertex.texcoord != Corner::NONE) {
            let uv = |vertex: &Corner| match obj.texcoords().get(vertex.texcoord as usize) {
                Some(&[u, v]) if u.is_finite() && v.is_finite() => [u, 1.0 - v],
                _ => [0.0; 2],
            };
            geometry.uv_sets.push(vertices.iter().map(uv).collect());
        }
        if !obj.colors().is_empty() {
            let channel = |value: f32| if value.is_nan() { 1.0 } else { (value / self.color_scale).clamp(0.0, 1.0) };
            let colors = vertices.iter().map(|vertex| obj.colors()[vertex.position as usize]);
            let white = [1.0; 3];
            let colors = colors.map(|color| if color == white { white } else { color.map(channel) });
            geometry.colors = colors.map(|[red, green, blue]| [red, green, blue, 1.0]).collect();
        }
        Ok(geometry)
    }

    fn position_not_finite(&self) -> Error {
        let cause = rigwork_obj::WarningKind::NotFinite(Attribute::Position);
        let line =
            self.obj.warnings().iter().find(|warning| *warning.kind() == cause).and_then(|warning| warning.line());
        line.map(place).into_iter().fold(Error::invalid("a position is not a finite number"), Error::at)
    }
}

/// Where a mesh's normals come from.
#[derive(Clone, Copy, PartialEq)]
enum Normals {
    /// It has none, which shades it flat and lets its faces share vertices.
    None,
    Authored,
    /// Authored where usable, and otherwise generated.
    Completed,
}
