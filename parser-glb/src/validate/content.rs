//! Accessors have the shapes and counts that their uses need.

use std::fmt::Arguments;

use crate::error::Warnings;
use crate::{
    AccessorIndex, Animation, Attributes, CameraKind, Error, Interpolation, Primitive, Semantic, Shape, Tables,
    TargetPath, WarningKind,
};

pub(crate) fn content(tables: &Tables<'_>, warnings: &mut Warnings) -> Result<(), Error> {
    for (mesh_index, mesh) in tables.meshes.iter().enumerate() {
        for (index, entry) in mesh.primitives.iter().enumerate() {
            primitive(tables, entry, format_args!("/meshes/{mesh_index}/primitives/{index}"), warnings)?;
        }
    }
    for (index, node) in tables.nodes.iter().enumerate() {
        if let Some(attributes) = &node.instancing {
            let pointer = format_args!("/nodes/{index}/extensions/EXT_mesh_gpu_instancing/attributes");
            instancing(tables, attributes, pointer)?;
        }
    }
    for (index, skin) in tables.skins.iter().enumerate() {
        if let Some(matrices) = skin.inverse_bind_matrices {
            let pointer = format_args!("/skins/{index}/inverseBindMatrices");
            has_shape(tables, matrices, Shape::Mat4, pointer)?;
            has_at_least(tables, matrices, skin.joints.len() as u64, pointer)?;
        }
    }
    for (index, entry) in tables.animations.iter().enumerate() {
        animation(tables, entry, format_args!("/animations/{index}"))?;
    }
    for (index, camera) in tables.cameras.iter().enumerate() {
        let described = match camera.kind {
            CameraKind::Perspective => camera.perspective.is_some(),
            CameraKind::Orthographic => camera.orthographic.is_some(),
        };
        if !described {
            return Err(Error::invalid(format_args!("/cameras/{index}"), format_args!("`{}` is missing", camera.kind)));
        }
    }
    Ok(())
}

#[inline]
fn has_shape(tables: &Tables<'_>, index: AccessorIndex, shape: Shape, pointer: Arguments<'_>) -> Result<(), Error> {
    let found = tables[index].shape;
    if found == shape {
        Ok(())
    } else {
        Err(Error::invalid(pointer, format!("accessor {index} is {found}, not {shape}")))
    }
}

#[inline]
fn has_at_least(tables: &Tables<'_>, index: AccessorIndex, needed: u64, pointer: Arguments<'_>) -> Result<(), Error> {
    let count = tables[index].count;
    if u64::from(count) < needed {
        return Err(Error::invalid(pointer, format!("needs {needed} elements, accessor {index} has {count}")));
    }
    Ok(())
}

#[inline]
fn primitive(
    tables: &Tables<'_>,
    primitive: &Primitive<'_>,
    pointer: Arguments<'_>,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    if let Some(indices) = primitive.indices {
        has_shape(tables, indices, Shape::Scalar, format_args!("{pointer}/indices"))?;
    }
    let Some(positions) = primitive.attributes.get(&Semantic::Position) else { return Ok(()) };
    let vertices = tables[positions].count;
    for (semantic, index) in primitive.attributes.iter() {
        attribute(tables, semantic, index, vertices, false, format_args!("{pointer}/attributes/{semantic}"), warnings)?;
    }
    for (target, attributes) in primitive.targets.iter().enumerate() {
        for (semantic, index) in attributes.iter() {
            let pointer = format_args!("{pointer}/targets/{target}/{semantic}");
            attribute(tables, semantic, index, vertices, true, pointer, warnings)?;
        }
    }
    Ok(())
}

#[inline]
fn attribute(
    tables: &Tables<'_>,
    semantic: &Semantic,
    index: AccessorIndex,
    vertices: u32,
    in_target: bool,
    pointer: Arguments<'_>,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let accessor = &tables[index];
    let shape = match semantic {
        Semantic::Position | Semantic::Normal => Shape::Vec3,
        Semantic::Tangent if in_target => Shape::Vec3,
        Semantic::Color(_) if accessor.shape == Shape::Vec3 => Shape::Vec3,
        Semantic::Tangent | Semantic::Color(_) | Semantic::Joints(_) | Semantic::Weights(_) => Shape::Vec4,
        Semantic::TexCoord(_) => Shape::Vec2,
        _ => accessor.shape,
    };
    // A mesh can be drawn without any attribute but its positions.
    match has_shape(tables, index, shape, pointer) {
        Err(error) if *semantic == Semantic::Position => return Err(error),
        Err(error) => warnings.add(WarningKind::Attribute, pointer, error.message()),
        Ok(()) => {}
    }
    if accessor.count > vertices {
        warnings.add(
            WarningKind::Attribute,
            pointer,
            format!("has {} elements for {vertices} vertices", accessor.count),
        );
    }
    has_at_least(tables, index, vertices.into(), pointer)
}

fn instancing(tables: &Tables<'_>, attributes: &Attributes, pointer: Arguments<'_>) -> Result<(), Error> {
    let copies = attributes.iter().map(|(_, index)| tables[index].count).max().unwrap_or(0);
    for (semantic, index) in attributes.iter() {
        let pointer = format_args!("{pointer}/{semantic}");
        has_at_least(tables, index, copies.into(), pointer)?;
        match semantic {
            Semantic::Translation | Semantic::Scale => has_shape(tables, index, Shape::Vec3, pointer)?,
            Semantic::Rotation => has_shape(tables, index, Shape::Vec4, pointer)?,
            _ => {}
        }
    }
    Ok(())
}

fn animation(tables: &Tables<'_>, animation: &Animation<'_>, pointer: Arguments<'_>) -> Result<(), Error> {
    for (index, sampler) in animation.samplers.iter().enumerate() {
        has_shape(tables, sampler.input, Shape::Scalar, format_args!("{pointer}/samplers/{index}/input"))?;
    }
    for (index, channel) in animation.channels.iter().enumerate() {
        let Some(sampler) = animation.samplers.get(channel.sampler as usize) else {
            let cause = format!("refers to sampler {}, and there are {}", channel.sampler, animation.samplers.len());
            return Err(Error::invalid(format_args!("{pointer}/channels/{index}/sampler"), cause));
        };
        let shape = match channel.target.node.and(channel.target.path) {
            Some(TargetPath::Translation | TargetPath::Scale) => Shape::Vec3,
            Some(TargetPath::Rotation) => Shape::Vec4,
            Some(TargetPath::Weights) => Shape::Scalar,
            Some(TargetPath::Pointer) | None => continue,
        };
        let pointer = format_args!("{pointer}/samplers/{}/output", channel.sampler);
        // A spline's key has a tangent on either side of its value.
        let per_key = if sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        has_shape(tables, sampler.output, shape, pointer)?;
        has_at_least(tables, sampler.output, per_key * u64::from(tables[sampler.input].count), pointer)?;
    }
    Ok(())
}
