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
///
/// `on_found` gets each few new entries at once, while their instances are still in the cache.
pub fn cull(
    view: &mut View,
    scene: &Scene,
    aspect: f32,
    mut wants_shadow: impl FnMut(&Sphere, bool) -> bool,
    visible: &mut Vec<Visible>,
    mut on_found: impl FnMut(&[Visible]),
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
        let (known, end) = (visible.len(), first + slots.len());
        detail.list(&block, first, scene, shapes, &mut states[first..end], visible);
        on_found(&visible[known..]);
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
    /// Those with their own bias or forced level.
    adjusted: u64,
    large_enough: u64,
}

impl Block {
    fn new() -> Self {
        Self {
            shapes: [0; BLOCK],
            screen_sizes: Default::default(),
            in_view: 0,
            casts: 0,
            mirrored: 0,
            adjusted: 0,
            large_enough: 0,
        }
    }

    #[inline(never)]
    fn measure(
        &mut self,
        slots: &[Option<ModelInstance>],
        later: &[Option<ModelInstance>],
        shapes: &mut Shapes,
        lens: &Lens,
        wants_shadow: &mut impl FnMut(&Sphere, bool) -> bool,
    ) {
        let (mut placements, mut spheres, mut standing_radii) =
            ([&Mat3x4::IDENTITY; BLOCK], [Vec4::ZERO; BLOCK], [0.0; BLOCK]);
        let (mut drawn, mut may_cast, mut adjusted) = (0_u64, 0_u64, 0_u64);
        for (place, slot) in (0..BLOCK).zip(slots) {
            prefetch_at(later, place);
            let Some(instance) = slot else { continue };
            let (shape, standing) = shapes.find(instance);
            if standing.w < 0.0 {
                continue;
            }
            (self.shapes[place], placements[place], standing_radii[place]) = (shape, instance.placement(), standing.w);
            spheres[place] = instance.animated_bounds().map_or(standing, |sphere| sphere.center.extend(sphere.radius));
            if let (Some(_), Some(radius)) = (instance.animated_bounds(), instance.animated_radius()) {
                standing_radii[place] = radius;
            }
            if instance.adjusts_lod() {
                adjusted |= 1 << place;
            }
            drawn |= 1 << place;
            may_cast |= u64::from(instance.casts_shadow()) << place;
        }

        (self.in_view, self.casts, self.mirrored, self.large_enough) = (drawn, 0, 0, u64::MAX);
        self.adjusted = adjusted;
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

#[inline(always)]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let place = mask.trailing_zeros() as usize % BLOCK;
        mask &= mask - 1;
        place
    })
}

/// How one frame picks levels.
struct Detail {
    settings: LodSettings,
    /// The factor on screen sizes.
    bias: f32,
    frame: u32,
}

impl Detail {
    /// Appends what is seen of a block whose first slot is `first`. `states` are those of the block.
    #[inline(never)]
    fn list(
        &self,
        block: &Block,
        first: usize,
        scene: &Scene,
        shapes: &Shapes,
        states: &mut [LodState],
        visible: &mut Vec<Visible>,
    ) {
        let generations = &scene.generations()[first..][..states.len()];
        let seen = (block.in_view | block.casts) & block.large_enough;
        let mut changing = if self.settings.forced_level.is_some() { seen } else { seen & block.adjusted };
        let known = visible.len();
        prefetch(visible.spare_capacity_mut().get(2 * BLOCK..3 * BLOCK).unwrap_or_default());
        visible.extend(set_bits(seen).map(|place| {
            let (found, state) = (block.describe(first, place), &mut states[place]);
            let (levels, size) = (&shapes.list[found.shape as usize].levels, found.screen_size * self.bias);
            let level = levels.pick(size, state.level, self.settings.hysteresis, &shapes.more_screen_sizes);
            let stays = self.is_current(state, generations[place]) && state.level == level && state.frames_left == 0;
            if stays && !is_set(changing, place) {
                state.frame = self.frame;
            } else {
                changing |= 1 << place;
            }
            Visible { level, previous_level: level, ..found }
        }));
        for place in set_bits(changing) {
            let earlier = (seen & !(u64::MAX << place)).count_ones() as usize;
            self.change(scene, shapes, &mut states[place], &mut visible[known + earlier]);
        }
    }

    /// Whether `state` is of this instance, and of the last frame.
    #[inline(always)]
    fn is_current(&self, state: &LodState, generation: u32) -> bool {
        state.generation == generation && state.frame == self.frame.wrapping_sub(2)
    }

    /// For an instance that is new, changing level, or has settings of its own.
    fn change(&self, scene: &Scene, shapes: &Shapes, state: &mut LodState, found: &mut Visible) {
        let (settings, frame, index) = (&self.settings, self.frame, found.index as usize);
        let (instance, generation) = (scene.slots()[index].as_ref(), scene.generations()[index]);
        let (levels, is_current) = (&shapes.list[found.shape as usize].levels, self.is_current(state, generation));
        let level = match instance.and_then(ModelInstance::forced_lod).or(settings.forced_level) {
            Some(forced) => forced.min(levels.last.into()) as u16,
            None => {
                let size = found.screen_size * self.bias * bias_factor(instance.map_or(0.0, ModelInstance::lod_bias));
                levels.pick(
                    size,
                    state.level,
                    if is_current { settings.hysteresis } else { 0.0 },
                    &shapes.more_screen_sizes,
                )
            }
        };
        if is_current {
            state.approach(level, settings.transition_frames);
            state.frame = frame;
        } else {
            *state = LodState { generation, frame, level, previous_level: level, frames_left: 0 };
        }
        found.fade = 1.0 - f32::from(state.frames_left) / f32::from(settings.transition_frames.max(1));
        (found.level, found.previous_level) = (level, state.previous_level.min(levels.last));
    }
}

fn bias_factor(bias: f32) -> f32 {
    (-bias).exp2()
}
