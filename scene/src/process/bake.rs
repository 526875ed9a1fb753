//! Joins rigid geometries into one, each moved by its own matrix.

use std::borrow::Cow;

use glam::{DMat3, Vec3};

use crate::{Geometry, Mat3x4, PrimitiveMode};

/// The list mode that can hold the shapes of `mode`.
pub(super) fn list_mode(mode: PrimitiveMode) -> PrimitiveMode {
    match mode {
        PrimitiveMode::Points => PrimitiveMode::Points,
        PrimitiveMode::Lines | PrimitiveMode::LineLoop | PrimitiveMode::LineStrip => PrimitiveMode::Lines,
        _ => PrimitiveMode::Triangles,
    }
}

/// The sources must share a [`list_mode`]. One that lacks an attribute gets the values that it was drawn with:
/// flat normals, white, and UVs of zero. Tangents are kept only if all have them.
pub(super) fn bake(name: &str, sources: &[(&Geometry, Mat3x4)]) -> Geometry {
    // Decide which attributes the result has.
    let geometries = || sources.iter().map(|&(geometry, _)| geometry);
    let has_normals = geometries().any(|geometry| !geometry.normals.is_empty());
    let has_tangents = geometries().all(|geometry| !geometry.tangents.is_empty() && !geometry.normals.is_empty());
    let has_colors = geometries().any(|geometry| !geometry.colors.is_empty());

    let mut baked =
        Geometry::new(geometries().next().map(|first| list_mode(first.mode)).unwrap_or_default(), Vec::new());
    baked.name = name.to_owned();
    baked.uv_sets = vec![Vec::new(); geometries().map(|geometry| geometry.uv_sets.len()).max().unwrap_or(0)];

    // Append each source, and fill in what it lacks.
    for &(source, matrix) in sources {
        let source =
            if has_normals && source.normals.is_empty() { Cow::Owned(faceted(source)) } else { Cow::Borrowed(source) };
        append_surface(&mut baked, &source, &matrix, has_tangents);
        let vertex_count = baked.positions.len();
        if has_colors {
            baked.colors.extend(&source.colors);
            baked.colors.resize(vertex_count, [1.0; 4]);
        }
        for (set, uvs) in baked.uv_sets.iter_mut().enumerate() {
            uvs.extend(source.uv_sets.get(set).into_iter().flatten());
            uvs.resize(vertex_count, [0.0; 2]);
        }
        append_attributes(&mut baked, &source);
    }
    baked
}

/// The vertices of `source` must be the last of `baked`. Those that lack an attribute get zeros, or white for a colour.
fn append_attributes(baked: &mut Geometry, source: &Geometry) {
    for given in &source.attributes {
        if baked.attributes.iter().all(|attribute| attribute.name != given.name) {
            baked.attributes.push(given.select(&[]));
        }
    }
    let vertex_count = baked.positions.len();
    let added = source.positions.len();
    for attribute in &mut baked.attributes {
        let filler = f32::from(attribute.name.starts_with("COLOR_"));
        let width = attribute.width;
        attribute.values.resize(vertex_count * width, filler);
        let Some(given) = source.attributes.iter().find(|given| given.name == attribute.name) else { continue };
        let values = attribute.values[(vertex_count - added) * width..].chunks_exact_mut(width);
        for (value, own) in values.zip(given.values.chunks_exact(given.width)) {
            let shared = width.min(given.width);
            value[..shared].copy_from_slice(&own[..shared]);
        }
    }
}

/// Appends everything that `matrix` changes.
fn append_surface(baked: &mut Geometry, source: &Geometry, matrix: &Mat3x4, with_tangents: bool) {
    let linear = matrix.linear().as_dmat3();
    let is_mirrored = linear.determinant() < 0.0;
    let handedness = if is_mirrored { -1.0 } else { 1.0 };
    // The cofactors point as the inverse transpose does, and still exist when a scale is zero.
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis];
    let for_normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * f64::from(handedness);
    let turned = |by: DMat3, direction: Vec3| (by * direction.as_dvec3()).normalize_or(direction.as_dvec3()).as_vec3();

    // A mirrored triangle has two corners swapped, so that its front stays its front.
    let first = baked.positions.len() as u32;
    let indices = baked.indices.get_or_insert_default();
    let shifted = |vertex: u32| first + vertex;
    indices
        .extend(source.triangles().flat_map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }).map(shifted));
    indices.extend(source.lines().flatten().map(shifted));
    if source.mode == PrimitiveMode::Points {
        indices.extend((0..source.corner_count()).map(|corner| shifted(source.vertex_at(corner))));
    }
    baked.positions.extend(source.positions.iter().map(|&position| matrix.transform_point(position.into()).to_array()));
    baked.normals.extend(source.normals.iter().map(|&normal| turned(for_normals, normal.into()).to_array()));
    if with_tangents {
        let moved =
            |&[x, y, z, sign]: &[f32; 4]| turned(linear, Vec3::new(x, y, z)).extend(sign * handedness).to_array();
        baked.tangents.extend(source.tangents.iter().map(moved));
    }
}

/// The triangles of `source`, each with its own three vertices and its own normal.
fn faceted(source: &Geometry) -> Geometry {
    let corners: Vec<u32> = source.triangles().flatten().collect();
    let mut faceted = source.gather_triangles(&corners, (0..corners.len() as u32).collect());
    let normal = |triangle: &[[f32; 3]; 3]| {
        let [a, b, c] = triangle.map(|corner| Vec3::from(corner).as_dvec3());
        (b - a).cross(c - a).try_normalize().map_or(Vec3::Y, |unit| unit.as_vec3()).to_array()
    };
    faceted.normals = faceted.positions.as_chunks().0.iter().flat_map(|triangle| [normal(triangle); 3]).collect();
    faceted
}
