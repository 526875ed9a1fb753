//! Mends vertex data that exporters commonly get wrong. Positions and indices have no safe repair, and are left alone.

use glam::Vec3;

use crate::Geometry;
use crate::asset::all_finite;

/// How far a squared length may be from one. Eight-bit normals are farther.
const UNIT_TOLERANCE: f32 = 1e-3;

/// Calls `report` for each kind of fault found.
pub(super) fn repair(geometry: &mut Geometry, mut report: impl FnMut(&'static str)) {
    // Normals and tangents get unit length. Tangents mean nothing without normals.
    if !normalize(&mut geometry.normals) {
        report("normals that are zero or not finite are made from the triangles");
        replace_zero_normals(geometry);
    }
    if geometry.normals.is_empty() {
        geometry.tangents = Vec::new();
    } else if !normalize(&mut geometry.tangents) {
        report("tangents that are zero or not finite are replaced");
        replace_zero_tangents(geometry);
    }
    for tangent in &mut geometry.tangents {
        tangent[3] = if tangent[3] < 0.0 { -1.0 } else { 1.0 };
    }

    // Offsets to what is absent have nothing to move.
    for target in &mut geometry.morph_targets {
        if geometry.normals.is_empty() {
            target.normals = Vec::new();
        }
        if geometry.tangents.is_empty() {
            target.tangents = Vec::new();
        }
    }

    // In every other array, zero replaces what is not finite.
    let targets = geometry.morph_targets.iter_mut();
    let offsets = targets.flat_map(|target| {
        let vectors = [&mut target.positions, &mut target.normals, &mut target.tangents];
        let uvs = target.uv_sets.iter_mut().map(|uvs| uvs.as_flattened_mut());
        vectors
            .map(|offsets| offsets.as_flattened_mut())
            .into_iter()
            .chain(uvs)
            .chain([target.colors.as_flattened_mut()])
            .chain(target.attributes.iter_mut().map(|offsets| &mut offsets.values[..]))
    });
    let uvs = geometry.uv_sets.iter_mut().map(|uvs| uvs.as_flattened_mut());
    let others = geometry.attributes.iter_mut().map(|attribute| &mut attribute.values[..]);
    let arrays = offsets.chain(uvs).chain([geometry.colors.as_flattened_mut()]).chain(others);
    for numbers in arrays.filter(|numbers| !all_finite(numbers)) {
        report("UVs, colours or morph offsets that are not finite are set to zero");
        for number in numbers.iter_mut().filter(|number| !number.is_finite()) {
            *number = 0.0;
        }
    }
}

/// Gives the first three components unit length. Those with no direction become zero, and make this return false.
fn normalize<const N: usize>(vectors: &mut [[f32; N]]) -> bool {
    let mut all_usable = true;
    for vector in vectors {
        let direction = Vec3::from_slice(vector);
        let is_unit = (direction.length_squared() - 1.0).abs() <= UNIT_TOLERANCE;
        if !is_unit {
            let unit = direction.as_dvec3().normalize_or_zero().as_vec3();
            all_usable &= unit != Vec3::ZERO;
            unit.write_to_slice(vector);
        }
    }
    all_usable
}

fn replace_zero_normals(geometry: &mut Geometry) {
    let sums = geometry.summed_triangle_normals();
    for (normal, sum) in geometry.normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == [0.0; 3]) {
        *normal = sum.as_dvec3().normalize_or(glam::DVec3::Y).as_vec3().into();
    }
}

/// Exporters write a few such tangents where UVs are degenerate, and any direction serves there. If most are
/// unusable, all are dropped, to be made afresh where a normal map needs them.
fn replace_zero_tangents(geometry: &mut Geometry) {
    let is_zero = |tangent: &[f32; 4]| tangent[..3] == [0.0; 3];
    if geometry.tangents.iter().filter(|tangent| is_zero(tangent)).count() * 2 > geometry.tangents.len() {
        geometry.tangents = Vec::new();
    }
    for (tangent, &normal) in geometry.tangents.iter_mut().zip(&geometry.normals).filter(|pair| is_zero(pair.0)) {
        Vec3::from(normal).normalize().any_orthonormal_vector().write_to_slice(tangent);
    }
}
