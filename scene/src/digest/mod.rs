//! What a scene remembers of its instances from frame to frame, so that a still one costs almost nothing.
//!
//! The *digest* holds what culling and grouping read, in dense arrays: world bounds, a few flags and the number of a
//! shape. A scene lends out `&mut ModelInstance`, and so cannot know what is changed through it. It only notes the
//! slot, and the next frame reads the noted instances again.

mod history;
mod levels;
mod shapes;
mod spheres;
mod tracker;

pub(crate) use history::{Changes, History};

pub(crate) use shapes::{Shape, Shapes};
pub(crate) use spheres::{BlockSpheres, OCTET};
pub(crate) use tracker::Tracker;

use self::shapes::{NO_SHAPE, Stance, standing_bounds};
use crate::mask::{BLOCK, set_lane, visit_while_fetching};
use crate::prefetch::prefetch;
use crate::slots::Slots;
use crate::{ModelInstance, Sphere};

/// A centre is off by up to this share of its coordinates. Millions of metres out that can be more than the radius.
pub(crate) const ROUNDING: f32 = f32::EPSILON;

/// How many blocks ahead memory is asked for, when only some slots of each are read.
pub(crate) const LOOKAHEAD: usize = 2;

/// Of the slots of one block, each mask with a bit for each. All but `drawn` and `lit` count only where that is set.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Flags {
    /// There is an instance, and it has something to draw.
    pub drawn: u64,
    /// It casts a shadow.
    pub casts: u64,
    /// It has animated bounds.
    pub animated: u64,
    /// Its shape does not say how its nodes stand.
    pub own_stance: u64,
    /// It has a bias or a forced level of its own.
    pub adjusted: u64,
    /// It is not in just the first layer.
    pub layered: u64,
    /// There is an instance, and it has lights.
    pub lit: u64,
}

/// The model-space sphere to cull an instance by, and the radius to pick its level by, unless it draws nothing.
#[inline(always)]
fn model_extent(instance: &ModelInstance, shape: &Shape) -> Option<(Sphere, f32)> {
    // When an animator gives both, the nodes need not be measured.
    let animated = instance.animated_bounds();
    if let (Some(bounds), Some(radius)) = (animated, instance.animated_radius()) {
        return (shape.palette_len > 0).then_some((bounds, radius));
    }

    // Otherwise its size is that of its nodes as they stand.
    let standing = match shape.key.stance {
        Stance::Shared(_) => shape.bounds,
        Stance::Own { .. } => standing_bounds(instance, &instance.assets()),
    }?;
    Some((animated.unwrap_or(standing), standing.radius))
}

/// A scene at one revision, as culling and grouping see it. The vectors have an entry for each block.
#[derive(Debug, Clone)]
pub(crate) struct Digest {
    pub spheres: Vec<BlockSpheres>,
    pub flags: Vec<Flags>,
    shape_numbers: Vec<[u32; BLOCK]>,
    pub shapes: Shapes,
    pub history: History,
}

impl Digest {
    fn new() -> Self {
        Self {
            spheres: Vec::new(),
            flags: Vec::new(),
            shape_numbers: Vec::new(),
            shapes: Shapes::default(),
            history: History::new(),
        }
    }

    /// The number of the shape in `slot`, which must hold an instance.
    #[inline]
    pub fn shape_number(&self, slot: usize) -> usize {
        self.shape_numbers.as_flattened()[slot] as usize
    }

    #[inline]
    pub fn shape(&self, slot: usize) -> &Shape {
        &self.shapes.list()[self.shape_number(slot)]
    }

    /// Drops the instances whose shapes are in the sorted list `outdated`, and notes them to be read again.
    fn forget_shapes(&mut self, outdated: &[u32], noted: &mut [Changes]) {
        for (slot, number) in self.shape_numbers.as_flattened_mut().iter_mut().enumerate() {
            if outdated.binary_search(number).is_ok() {
                self.shapes.release(number);
                noted[slot / BLOCK].touched |= 1 << (slot % BLOCK);
            }
        }
    }

    /// Reads the noted slots again, and makes a revision of it.
    fn read(&mut self, slots: &Slots, noted: &mut [Changes]) {
        self.spheres.resize(noted.len(), BlockSpheres::default());
        self.flags.resize(noted.len(), Flags::default());
        self.shape_numbers.resize(noted.len(), [NO_SHAPE; BLOCK]);
        for block in 0..noted.len() {
            let later = noted.get(block + LOOKAHEAD).map_or(0, |ahead| ahead.touched);
            noted[block].reshaped |= self.read_block(slots, block, noted[block].touched, later);
        }
        self.history.record(noted);
        noted.fill(Changes::default());
    }

    /// Returns which of the `touched` slots are [reshaped](Changes::reshaped). `later` are those of a later block.
    #[inline]
    fn read_block(&mut self, slots: &Slots, block: usize, touched: u64, later: u64) -> u64 {
        let (spheres, later_spheres) = self.spheres[block..].split_first_mut().expect("each block has spheres");
        let (numbers, later_numbers) = self.shape_numbers[block..].split_first_mut().expect("each block has shapes");

        // Touched instances are scattered, so ask for those of a later block while this one is read.
        let fetch = |lane: usize| {
            slots.prefetch((block + LOOKAHEAD) * BLOCK + lane);
            if let Some((spheres, numbers)) = later_spheres.get(LOOKAHEAD - 1).zip(later_numbers.get(LOOKAHEAD - 1)) {
                prefetch(&spheres.0[lane / OCTET]);
                prefetch(&numbers[lane]);
            }
        };
        let flags = &mut self.flags[block];

        // One that had a bias or a forced level may have lost it.
        let mut reshaped = flags.adjusted & touched;

        // Clear the flags that are set afresh below. The other two change only with the shape.
        for mask in [&mut flags.drawn, &mut flags.casts, &mut flags.adjusted, &mut flags.layered, &mut flags.lit] {
            *mask &= !touched;
        }
        visit_while_fetching(
            touched,
            later,
            fetch,
            #[inline(always)]
            |lane| {
                let Some(instance) = slots.get(block * BLOCK + lane) else {
                    self.shapes.release(&mut numbers[lane]);
                    return;
                };

                // Most changes are moves, which keep the shape.
                let placement = instance.placement();
                let mirrored = placement.determinant() < 0.0;
                if !self.shapes.fits(numbers[lane], instance, mirrored) {
                    self.shapes.release(&mut numbers[lane]);
                    numbers[lane] = self.shapes.acquire(instance, mirrored);
                    let key = &self.shapes.list()[numbers[lane] as usize].key;
                    set_lane(&mut flags.animated, lane, key.animated);
                    set_lane(&mut flags.own_stance, lane, matches!(key.stance, Stance::Own { .. }));
                    reshaped |= 1 << lane;
                }

                let shape = &self.shapes.list()[numbers[lane] as usize];
                flags.lit |= u64::from(shape.has_lights) << lane;

                // Place its bounds in the world.
                let Some((bounds, size)) = model_extent(instance, shape) else { return };
                let stretch = placement.max_stretch();
                let world =
                    Sphere { center: placement.transform_point(bounds.center), radius: bounds.radius * stretch };
                spheres.set(lane, world, size * stretch);

                // Copy its switches. In no layer at all, it is not drawn.
                flags.drawn |= u64::from(instance.layers() != 0) << lane;
                flags.layered |= u64::from(instance.layers() != 1) << lane;
                flags.casts |= u64::from(instance.casts_shadow()) << lane;
                if instance.adjusts_lod() {
                    flags.adjusted |= 1 << lane;
                    reshaped |= 1 << lane;
                }
            },
        );
        reshaped
    }
}
