//! Finds what a view sees, and at which level.

use std::sync::Arc;

use super::lod::{Levels, LodState};
use super::{DepthDirection, Frustum, View};
use crate::{ModelInstance, Scene, Sphere, Stamp};

/// An instance that a frame must draw.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Visible {
    /// Its [`InstanceId::index`](crate::InstanceId::index).
    pub index: u32,
    /// Its level of detail.
    pub level: u16,
    /// The level that it is fading from, while `fade` is below 1.
    pub previous_level: u16,
    /// The share of pixels that a dithering material draws at `level`.
    pub fade: f32,
    /// Its bounding sphere's diameter over the picture's height.
    pub screen_size: f32,
    /// False when only its shadow may be seen.
    pub in_view: bool,
    /// Whether it goes into the shadow map.
    pub casts: bool,
}

/// What a view keeps between frames.
#[derive(Debug, Clone, Default)]
pub(super) struct Memory {
    frame: u32,
    states: Vec<LodState>,
    shapes: Vec<Option<Shape>>,
}

/// What instances with the same nodes have in common. It is looked up once a frame, since that takes a lock.
#[derive(Debug, Clone)]
struct Shape {
    key: (Stamp, Stamp, u32),
    /// `None` when it draws nothing.
    bounds: Option<Sphere>,
    last_level: u16,
    screen_sizes: Arc<[f32]>,
}

const SHAPE_SLOTS: usize = 1024;

impl Shape {
    #[inline]
    fn of<'a>(instance: &ModelInstance, frame: u32, shapes: &'a mut [Option<Shape>]) -> &'a Shape {
        let key = (instance.nodes().topology_stamp(), instance.nodes().pose_stamp(), frame);
        let mixed = (key.0.to_bits() ^ key.1.to_bits().rotate_left(32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = &mut shapes[(mixed >> (u64::BITS - SHAPE_SLOTS.ilog2())) as usize];
        slot.take_if(|shape| shape.key != key);
        slot.get_or_insert_with(|| Self::measure(instance, key))
    }

    #[cold]
    fn measure(instance: &ModelInstance, key: (Stamp, Stamp, u32)) -> Self {
        let (assets, nodes) = (instance.assets(), instance.nodes());
        let bounds = nodes.bounds(&assets);
        Self {
            key,
            bounds: (!bounds.is_empty()).then(|| bounds.sphere()),
            last_level: u16::try_from(nodes.layout().level_count() - 1).unwrap_or(u16::MAX),
            screen_sizes: Arc::clone(&assets.lod_screen_sizes),
        }
    }
}

/// Fills `visible`, by rising index, with the instances that `view` may see in a picture whose width over height is
/// `aspect`, and the shadow casters that `wants_shadow` accepts, given their world bounds and whether they are in
/// view. Each call is one frame of the view's transitions.
pub fn cull(
    view: &mut View,
    scene: &Scene,
    aspect: f32,
    mut wants_shadow: impl FnMut(&Sphere, bool) -> bool,
    visible: &mut Vec<Visible>,
) {
    let frustum = Frustum::new(&(view.projection_matrix(aspect, DepthDirection::Reversed) * view.view_matrix()));
    let (eye, settings, perspective, zoom) = (view.eye, view.lod, view.is_perspective(), view.half_height().recip());
    let view_bias = (-settings.bias).exp2();
    let memory = &mut view.memory;
    // Frame numbers are odd, so that a state that was never used cannot pass for the last frame's.
    let (last_frame, frame) = (memory.frame | 1, (memory.frame | 1).wrapping_add(2));
    memory.frame = frame;
    memory.states.resize(scene.slot_count(), LodState::default());
    memory.shapes.resize(SHAPE_SLOTS, None);
    visible.clear();
    visible.reserve(scene.len());

    for (id, instance) in scene.iter() {
        let shape = Shape::of(instance, frame, &mut memory.shapes);
        let Some(standing) = shape.bounds else { continue };
        let stretch = instance.placement().max_stretch();
        let local = instance.animated_bounds().unwrap_or(standing);
        let world =
            Sphere { center: instance.placement().transform_point(local.center), radius: local.radius * stretch };
        let in_view = frustum.may_see(&world);
        let casts = instance.casts_shadow() && wants_shadow(&world, in_view);
        if !(in_view || casts) {
            continue;
        }
        // The standing radius, unlike an animator's, does not change with the clip.
        let distance = if perspective { world.center.distance(eye) } else { 1.0 };
        let screen_size = standing.radius * stretch * zoom / distance.max(f32::MIN_POSITIVE);
        if screen_size < settings.min_screen_size {
            continue;
        }

        let state = &mut memory.states[id.index()];
        let generation = (id.to_bits() >> 32) as u32;
        let current = (state.generation == generation && state.frame == last_frame).then_some(state.level);
        let level = match instance.forced_lod().or(settings.forced_level) {
            Some(forced) => forced.min(shape.last_level.into()) as u16,
            None => {
                let own_bias = if instance.lod_bias() == 0.0 { 1.0 } else { (-instance.lod_bias()).exp2() };
                let levels = Levels { last: shape.last_level, screen_sizes: &shape.screen_sizes };
                levels.pick(screen_size * view_bias * own_bias, current, settings.hysteresis)
            }
        };
        if current.is_some() {
            state.approach(level, settings.transition_frames);
            state.frame = frame;
        } else {
            *state = LodState { generation, frame, level, previous_level: level, frames_left: 0 };
        }
        let fade = 1.0 - f32::from(state.frames_left) / f32::from(settings.transition_frames.max(1));
        let previous_level = state.previous_level.min(shape.last_level);
        visible.push(Visible { index: id.index() as u32, level, previous_level, fade, screen_size, in_view, casts });
    }
}
