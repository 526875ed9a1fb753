//! What a frame should draw, worked out for each instance alone and with nothing remembered but its level.

use std::collections::HashMap;

use rigwork_scene::*;

use crate::frames::{Drawn, Written, animated_pose, wants_shadow};

#[derive(Debug, Clone, Copy)]
struct Level {
    now: usize,
    previous: usize,
    frames_left: u16,
}

/// Stands beside one view.
#[derive(Debug, Clone, Default)]
pub struct Oracle {
    /// Of the instances that the last frame drew.
    levels: HashMap<InstanceId, Level>,
}

impl Oracle {
    pub fn draw(&mut self, scene: &Scene, view: &View) -> Vec<Drawn> {
        let projection = view.projection_matrix(1.0, DepthDirection::Reversed);
        let frustum = Frustum::new(&(projection * view.view_matrix()));
        let last_frame = std::mem::take(&mut self.levels);
        let mut drawn = Vec::new();
        for (id, instance) in scene.iter().filter(|(_, instance)| !instance.model_bounds().is_empty()) {
            let standing = instance.model_bounds().sphere();
            let bounds = instance.animated_bounds().unwrap_or(standing).transformed(instance.placement());
            let radius = instance.animated_bounds().and(instance.animated_radius()).unwrap_or(standing.radius);
            let is_perspective = matches!(view.projection, Projection::Perspective { .. });
            let distance = if is_perspective { bounds.center.distance(view.eye) } else { 1.0 };
            let size = radius * instance.placement().max_stretch() * projection.y_axis.y / distance;
            let passes = [frustum.may_see(&bounds), instance.casts_shadow() && wants_shadow(&bounds)];
            if size < view.lod.min_screen_size || passes == [false; 2] {
                continue;
            }
            let level = next_level(instance, &view.lod, size, last_frame.get(&id).copied());
            self.levels.insert(id, level);
            let dithers = instance.assets().materials().iter().any(|material| material.lod_dither);
            if dithers && level.frames_left > 0 {
                let fade = 1.0 - f32::from(level.frames_left) / f32::from(view.lod.transition_frames);
                draw_level(instance, level.now, fade, passes, &mut drawn);
                draw_level(instance, level.previous, -fade, passes, &mut drawn);
            } else {
                draw_level(instance, level.now, 1.0, passes, &mut drawn);
            }
        }
        drawn
    }
}

fn next_level(instance: &ModelInstance, settings: &LodSettings, size: f32, before: Option<Level>) -> Level {
    let last = instance.nodes().layout().level_count() - 1;
    let size = size * (-settings.bias - instance.lod_bias()).exp2();
    let level_with =
        |factor: f32| (1..=last).filter(|&level| size < instance.assets().lod_screen_size(level) * factor).count();
    let forced = instance.forced_lod().or(settings.forced_level).map(|level| level.min(last));
    let Some(before) = before else {
        return Level { now: forced.unwrap_or(level_with(1.0)), previous: 0, frames_left: 0 };
    };
    let now = forced
        .unwrap_or(before.now.clamp(level_with(1.0 - settings.hysteresis), level_with(1.0 + settings.hysteresis)));
    let mut level = Level { now, ..before };
    if now != before.now {
        let retraced = if now == before.previous { before.frames_left } else { 0 };
        level.frames_left = settings.transition_frames.saturating_sub(retraced);
        level.previous = before.now;
    }
    level.previous = level.previous.min(last);
    let frames_left = level.frames_left.min(settings.transition_frames).saturating_sub(1);
    Level { frames_left: if level.previous == now { 0 } else { frames_left }, ..level }
}

/// `passes` says whether it is in view, and whether it casts.
fn draw_level(instance: &ModelInstance, level: usize, fade: f32, passes: [bool; 2], drawn: &mut Vec<Drawn>) {
    let assets = instance.assets();
    let nodes = instance.nodes();
    let standing = || (nodes.palette().collect(), nodes.morph_weights().to_vec());
    let (palette, weights) = instance.animated_bounds().and_then(|_| animated_pose(instance)).unwrap_or_else(standing);
    for part in nodes.layout().parts(level) {
        let mesh = &assets.meshes()[part.mesh.index()];
        let material = &assets.materials()[instance.material_of(part).index()];
        if fade < 0.0 && !material.lod_dither {
            continue;
        }
        // Paint is never white here, and meshes have no colours of their own.
        let paint = instance.vertex_colors(part.node, part.part).ok().filter(|colors| colors[0] != [255; 4]);
        let own = &palette[part.palette.clone()];
        for matrices in own.chunks(if part.skinned { own.len() } else { 1 }) {
            let winding = if part.skinned { nodes.globals()[part.node.index()] } else { matrices[0] };
            for (_, is_shadow) in passes.into_iter().zip([false, true]).filter(|&(is_drawn, _)| is_drawn) {
                drawn.push(Drawn {
                    record: Written::new(instance, fade),
                    is_shadow,
                    mesh: mesh.stamp(),
                    material: instance.material_of(part),
                    phase: match material.alpha_mode {
                        AlphaMode::Blend => Phase::Blended,
                        AlphaMode::Mask { .. } => Phase::Masked,
                        _ => Phase::Opaque,
                    },
                    mirrored: (*instance.placement() * winding).determinant() < 0.0,
                    matrices: matrices.to_vec(),
                    weights: weights[part.weights.clone()].to_vec(),
                    paint: paint.clone(),
                });
            }
        }
    }
}
