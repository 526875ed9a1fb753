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

use std::cell::Cell;

pub(crate) use history::{Changes, History};

pub(crate) use shapes::{Shape, Shapes};
pub(crate) use spheres::{BlockSpheres, OCTET};
pub(crate) use tracker::Tracker;

use self::shapes::{NO_SHAPE, Stance, standing_bounds};
use crate::mask::{BLOCK, has_lane, set_lane, visit_looking_ahead};
use crate::prefetch::prefetch_far_at;
use crate::slots::Slots;
use crate::{ModelInstance, Sphere};

/// A centre is off by up to this share of its coordinates. Millions of metres out that can be more than the radius.
pub(crate) const ROUNDING: f32 = f32::EPSILON;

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
        let blocks = Cell::from_mut(&mut *noted).as_slice_of_cells();
        visit_looking_ahead(
            blocks.iter().map(|noted| noted.get().touched),
            #[inline(always)]
            |slot, later| {
                slots.prefetch(later);
                self.prefetch(later);
                let instance = slots.get(slot);
                if instance.and_then(|instance| self.follow_move(slot, instance)).is_none() {
                    let reshaped = u64::from(self.read_slot(slot, instance)) << (slot % BLOCK);
                    blocks[slot / BLOCK].update(|noted| noted | Changes { touched: 0, reshaped });
                }
            },
        );
        self.history.record(noted);
        noted.fill(Changes::default());
    }

    #[inline(always)]
    fn prefetch(&self, slot: usize) {
        prefetch_far_at(self.shape_numbers.as_flattened(), slot);
        self.spheres.get(slot / BLOCK).inspect(|spheres| spheres.prefetch(slot % BLOCK));
    }

    /// Most changes are moves of instances that have no settings of their own. `None` if this may be more than that.
    #[inline(always)]
    fn follow_move(&mut self, slot: usize, instance: &ModelInstance) -> Option<()> {
        let (block, lane) = (slot / BLOCK, slot % BLOCK);
        let flags = &self.flags[block];
        let casts_alike = if instance.casts_shadow() { flags.casts } else { !flags.casts };
        let was_plain = has_lane(flags.drawn & casts_alike & !(flags.layered | flags.adjusted), lane);
        if instance.has_overrides() || instance.adjusts_lod() || !was_plain {
            return None;
        }
        let placement = instance.placement();
        let shape = self.shapes.fitting(self.shape_numbers[block][lane], instance, placement.determinant() < 0.0)?;
        let (bounds, size) = model_extent(instance, shape)?;
        self.spheres[block].place(lane, placement, bounds, size);
        Some(())
    }

    /// Returns whether it is [reshaped](Changes::reshaped).
    #[inline(never)]
    fn read_slot(&mut self, slot: usize, instance: Option<&ModelInstance>) -> bool {
        let (block, lane) = (slot / BLOCK, slot % BLOCK);
        let flags = &mut self.flags[block];
        let number = &mut self.shape_numbers[block][lane];

        // One that had a bias or a forced level may have lost it.
        let mut is_reshaped = has_lane(flags.adjusted, lane);

        // Clear the flags that are set afresh below. The other two change only with the shape.
        for mask in [&mut flags.drawn, &mut flags.casts, &mut flags.adjusted, &mut flags.layered, &mut flags.lit] {
            set_lane(mask, lane, false);
        }
        let Some(instance) = instance else {
            self.shapes.release(number);
            return is_reshaped;
        };

        let placement = instance.placement();
        let mirrored = placement.determinant() < 0.0;
        if self.shapes.fitting(*number, instance, mirrored).is_none() {
            self.shapes.release(number);
            *number = self.shapes.acquire(instance, mirrored);
            let key = &self.shapes.list()[*number as usize].key;
            set_lane(&mut flags.animated, lane, key.animated);
            set_lane(&mut flags.own_stance, lane, matches!(key.stance, Stance::Own { .. }));
            is_reshaped = true;
        }
        let shape = &self.shapes.list()[*number as usize];
        flags.lit |= u64::from(shape.has_lights) << lane;

        let Some((bounds, size)) = model_extent(instance, shape) else { return is_reshaped };
        self.spheres[block].place(lane, placement, bounds, size);

        // Copy its switches. In no layer at all, it is not drawn.
        flags.drawn |= u64::from(instance.layers() != 0) << lane;
        flags.layered |= u64::from(instance.layers() != 1) << lane;
        flags.casts |= u64::from(instance.casts_shadow()) << lane;
        flags.adjusted |= u64::from(instance.adjusts_lod()) << lane;
        is_reshaped || instance.adjusts_lod()
    }
}
