//! Finds what a view sees, and at which level.
//!
//! Whether an instance is seen is too random for a CPU to predict. So instances go in blocks: each is first measured,
//! four at a time, into bit masks, and then only the set bits are visited.

use glam::{Vec3, Vec4};

use super::lod::LodState;
use super::placed::PlacedSpheres;
use super::shapes::Shapes;
use super::{DepthDirection, Frustum, LodSettings, View};
use crate::prefetch::{prefetch, prefetch_at};
use crate::scene::id_at;
use crate::{Mat3x4, ModelInstance, Scene, Sphere};

/// An instance that a frame must draw.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Visible {
    /// Its [`InstanceId::index`](crate::InstanceId::index).
    pub index: u32,
    /// Within a frame, equal just for instances that share their nodes, and so their model.
    pub shape: u32,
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
    /// Whether its placement mirrors it.
    pub mirrored: bool,
}

/// What a view keeps between frames.
#[derive(Debug, Clone, Default)]
pub(super) struct Memory {
    frame: u32,
    states: Vec<LodState>,
    shapes: Shapes,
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
    let lens = Lens::new(view, aspect);
    let Memory { frame, states, shapes } = &mut view.memory;
    // Frame numbers are odd, so that a state that was never used cannot pass for the last frame's.
    *frame = (*frame | 1).wrapping_add(2);
    let detail = Detail { settings: view.lod, bias: bias_factor(view.lod.bias), frame: *frame };
    states.resize(scene.slots().len(), LodState::default());
    shapes.clear();
    visible.clear();
    visible.reserve(scene.len());

    let mut block = Block::new();
    for (first, slots) in (0..).step_by(BLOCK).zip(scene.slots().chunks(BLOCK)) {
        let later = scene.slots().get(first + BLOCK..).unwrap_or_default();
        prefetch(states.get(first + BLOCK..first + 2 * BLOCK).unwrap_or_default());
        block.measure(slots, later, shapes, &lens, &mut wants_shadow);
        let mut remaining = (block.in_view | block.casts) & block.large_enough;
        while remaining != 0 {
            let place = remaining.trailing_zeros() as usize;
            remaining &= remaining - 1;
            let Some(instance) = &slots[place] else { continue };
            let mut found = block.describe(first, place);
            let generation = (id_at(scene, first + place).to_bits() >> 32) as u32;
            detail.choose(instance, generation, shapes, &mut states[first + place], &mut found);
            visible.push(found);
        }
    }
}

struct Lens {
    planes: [[Vec4; 4]; 6],
    /// `None` when size does not depend on distance.
    eye: Option<Vec3>,
    zoom: f32,
    min_screen_size: f32,
}

impl Lens {
    fn new(view: &View, aspect: f32) -> Self {
        let frustum = Frustum::new(&(view.projection_matrix(aspect, DepthDirection::Reversed) * view.view_matrix()));
        Self {
            planes: frustum.spread_planes(),
            eye: view.is_perspective().then_some(view.eye),
            zoom: view.half_height().recip(),
            min_screen_size: view.lod.min_screen_size,
        }
    }
}

const BLOCK: usize = u64::BITS as usize;

/// The measures of consecutive slots of a scene. Each mask has a bit for each slot.
struct Block {
    shapes: [u32; BLOCK],
    screen_sizes: [[f32; 4]; BLOCK / 4],
    in_view: u64,
    casts: u64,
    mirrored: u64,
    large_enough: u64,
}

impl Block {
    fn new() -> Self {
        Self { shapes: [0; BLOCK], screen_sizes: Default::default(), in_view: 0, casts: 0, mirrored: 0, large_enough: 0 }
    }

    #[inline(always)]
    fn measure(
        &mut self,
        slots: &[Option<ModelInstance>],
        later: &[Option<ModelInstance>],
        shapes: &mut Shapes,
        lens: &Lens,
        wants_shadow: &mut impl FnMut(&Sphere, bool) -> bool,
    ) {
        let (mut placements, mut spheres, mut standing_radii) = ([&Mat3x4::IDENTITY; BLOCK], [Vec4::ZERO; BLOCK], [0.0; BLOCK]);
        let (mut drawn, mut may_cast) = (0_u64, 0_u64);
        for (place, slot) in (0..BLOCK).zip(slots) {
            prefetch_at(later, place);
            let Some(instance) = slot else { continue };
            self.shapes[place] = shapes.number_of(instance);
            let Some(standing) = &shapes.get(self.shapes[place]).bounds else { continue };
            let local = instance.animated_bounds().unwrap_or(*standing);
            placements[place] = instance.placement();
            (spheres[place], standing_radii[place]) = (local.center.extend(local.radius), standing.radius);
            drawn |= 1 << place;
            may_cast |= u64::from(instance.casts_shadow()) << place;
        }

        (self.in_view, self.casts, self.mirrored, self.large_enough) = (drawn, 0, 0, u64::MAX);
        for four in 0..slots.len().min(BLOCK).div_ceil(4) {
            let bits = |mask: u32| u64::from(mask) << (four * 4);
            let world = PlacedSpheres::new(placements.as_chunks().0[four], spheres.as_chunks().0[four]);
            // The standing radius, unlike an animator's, does not change with the clip.
            let diameter = Vec4::from_array(standing_radii.as_chunks().0[four]) * world.stretch * lens.zoom;
            let distance = lens.eye.map_or(Vec4::ONE, |eye| world.distance_to(eye));
            let screen_sizes = diameter / distance.max(Vec4::splat(f32::MIN_POSITIVE));
            self.screen_sizes[four] = screen_sizes.into();
            self.in_view &= !bits(world.behind_any(&lens.planes));
            self.mirrored |= bits(world.determinant.cmplt(Vec4::ZERO).bitmask());
            self.large_enough &= !bits(screen_sizes.cmplt(Vec4::splat(lens.min_screen_size)).bitmask());
            for (lane, place) in (four * 4..four * 4 + 4).enumerate() {
                let casts = is_set(may_cast, place) && wants_shadow(&world.sphere(lane), is_set(self.in_view, place));
                self.casts |= u64::from(casts) << place;
            }
        }
    }

    /// All but the level of detail.
    #[inline(always)]
    fn describe(&self, first: usize, place: usize) -> Visible {
        Visible {
            index: (first + place) as u32,
            shape: self.shapes[place],
            level: 0,
            previous_level: 0,
            fade: 1.0,
            screen_size: self.screen_sizes.as_flattened()[place],
            in_view: is_set(self.in_view, place),
            casts: is_set(self.casts, place),
            mirrored: is_set(self.mirrored, place),
        }
    }
}

#[inline(always)]
fn is_set(mask: u64, place: usize) -> bool {
    mask >> place & 1 != 0
}

/// How one frame picks levels.
struct Detail {
    settings: LodSettings,
    /// The factor on screen sizes.
    bias: f32,
    frame: u32,
}

impl Detail {
    #[inline(always)]
    fn choose(&self, instance: &ModelInstance, generation: u32, shapes: &Shapes, state: &mut LodState, found: &mut Visible) {
        let Self { settings, bias, frame } = self;
        let levels = shapes.levels(found.shape);
        let current = (state.generation == generation && state.frame == frame.wrapping_sub(2)).then_some(state.level);
        let level = match instance.forced_lod().or(settings.forced_level) {
            Some(forced) => forced.min(levels.last.into()) as u16,
            None => {
                let own_bias = if instance.lod_bias() == 0.0 { 1.0 } else { bias_factor(instance.lod_bias()) };
                levels.pick(found.screen_size * bias * own_bias, current, settings.hysteresis)
            }
        };
        if current.is_none() {
            *state = LodState { generation, frame: *frame, level, previous_level: level, frames_left: 0 };
        } else if level != state.level || state.frames_left > 0 {
            state.approach(level, settings.transition_frames);
            found.fade = 1.0 - f32::from(state.frames_left) / f32::from(settings.transition_frames.max(1));
        }
        state.frame = *frame;
        (found.level, found.previous_level) = (level, state.previous_level.min(levels.last));
    }
}

/// Out of line, or the compiler works it out for every instance to save a branch.
#[cold]
#[inline(never)]
fn bias_factor(bias: f32) -> f32 {
    (-bias).exp2()
}
