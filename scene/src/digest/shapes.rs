//! Numbers the *shapes* of a scene. Instances have the same shape when, at any one level of detail, they draw the same
//! parts with the same materials and winding.
//!
//! Each level of each shape also has a number, its *class*. Grouping sorts by that.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::ROUNDING;
use super::levels::Levels;
use crate::instance::MaterialChoice;
use crate::shared::Shared;

use crate::{Assets, ModelInstance, Nodes, Sphere, Stamp};

/// The shape of an empty slot.
pub(super) const NO_SHAPE: u32 = u32::MAX;

/// How the nodes of a shape's instances stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stance {
    /// All alike, so one palette and one measurement serve them all.
    Shared(Stamp),
    /// Each in its own way, but for which of the drawing nodes are mirrored. That keeps a crowd in one shape when its
    /// poses are stored in its nodes.
    Own { mirrored_nodes: u64 },
}

impl Stance {
    fn of(nodes: &Nodes) -> Self {
        // A pose with too many drawing nodes for the mask counts as shared, by its one instance.
        let mirrored_nodes = if nodes.shares_pose() { None } else { nodes.mirrored_nodes() };
        mirrored_nodes.map_or(Self::Shared(nodes.pose_stamp()), |mirrored_nodes| Self::Own { mirrored_nodes })
    }
}

/// All that tells one shape from another.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct ShapeKey {
    /// No two models share a topology, so this names the model too.
    topology: Stamp,
    pub stance: Stance,
    materials: Option<Arc<MaterialChoice>>,
    pub animated: bool,
    pub painted: bool,
    /// By the placement.
    pub mirrored: bool,
}

impl ShapeKey {
    fn of(instance: &ModelInstance, mirrored: bool) -> Self {
        Self {
            topology: instance.nodes().topology_stamp(),
            stance: Stance::of(instance.nodes()),
            materials: instance.material_choice().cloned(),
            animated: instance.animated_bounds().is_some(),
            painted: instance.is_painted(),
            mirrored,
        }
    }

    /// Whether [`of`](Self::of) would give this key, found without making one.
    #[inline(always)]
    fn fits(&self, instance: &ModelInstance, mirrored: bool) -> bool {
        let nodes = instance.nodes();
        self.topology == nodes.topology_stamp()
            && self.mirrored == mirrored
            && self.animated == instance.animated_bounds().is_some()
            && self.painted == instance.is_painted()
            && self.materials.as_ref() == instance.material_choice()
            && (self.stance == Stance::Shared(nodes.pose_stamp()) || self.stance == Stance::of(nodes))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Shape {
    /// What its instances have in common.
    pub key: ShapeKey,
    /// In model space. `None` when it draws nothing, or its stance is not shared.
    pub bounds: Option<Sphere>,
    pub levels: Levels,
    /// The class of its level 0. Those of its other levels follow.
    pub first_class: u32,
    pub palette_len: usize,
    pub weight_count: usize,
    pub has_lights: bool,
    /// How many instances have it.
    users: u32,
    /// Weak, since a model is released with its last instance, and that may leave the scene long before the next frame.
    model: Weak<Shared>,
    /// Of the assets that `bounds` holds for.
    geometry: Stamp,
}

impl Shape {
    fn new(key: ShapeKey, instance: &ModelInstance) -> Self {
        let assets = instance.assets();
        let layout = instance.nodes().layout();
        Self {
            bounds: if matches!(key.stance, Stance::Shared(_)) { standing_bounds(instance, &assets) } else { None },
            key,
            levels: Levels::new(layout.level_count(), &assets),
            palette_len: layout.palette_len(),
            weight_count: layout.weight_count(),
            has_lights: !layout.lights().is_empty(),
            first_class: 0,
            users: 0,
            model: Arc::downgrade(instance.shared()),
            geometry: assets.geometry_stamp,
        }
    }

    /// How many matrices and how many morph weights a pose has.
    #[inline]
    pub fn pose_len(&self) -> [usize; 2] {
        [self.palette_len, self.weight_count]
    }

    /// Those of its instances' topology and pose, if they all have the same.
    #[inline]
    pub fn stamps(&self) -> Option<[Stamp; 2]> {
        match self.key.stance {
            Stance::Shared(pose) => Some([self.key.topology, pose]),
            Stance::Own { .. } => None,
        }
    }

    /// Whether one palette serves all its instances.
    pub fn shares_pose(&self) -> bool {
        !self.key.animated && matches!(self.key.stance, Stance::Shared(_))
    }

    /// Whether its model was edited in a way that changes its bounds or its levels.
    fn is_outdated(&self) -> bool {
        let assets = self.model.upgrade().map(|model| model.assets());
        assets.is_some_and(|assets| assets.geometry_stamp != self.geometry || !self.levels.hold_for(&assets))
    }
}

/// The model-space sphere around the instance as its nodes stand, unless it draws nothing.
pub(super) fn standing_bounds(instance: &ModelInstance, assets: &Assets) -> Option<Sphere> {
    let bounds = instance.nodes().bounds(assets);
    if bounds.is_empty() {
        return None;
    }
    // Grown by as much as its centre may have been rounded.
    let Sphere { center, radius } = bounds.sphere();
    Some(Sphere { center, radius: radius + center.abs().element_sum() * ROUNDING })
}

/// The shapes in use. Once one has lost its last instance, its number and classes go to the next with as many levels.
#[derive(Debug, Clone, Default)]
pub(crate) struct Shapes {
    list: Vec<Shape>,
    numbers: FxHashMap<ShapeKey, u32>,
    /// By their last level.
    free: FxHashMap<u16, Vec<u32>>,
    class_count: u32,
}

impl Shapes {
    /// By number. Those that are not in use are left over from earlier frames.
    #[inline]
    pub fn list(&self) -> &[Shape] {
        &self.list
    }

    pub fn class_count(&self) -> usize {
        self.class_count as usize
    }

    /// The shape with this number, if the instance still has it.
    #[inline(always)]
    pub(super) fn fitting(&self, number: u32, instance: &ModelInstance, mirrored: bool) -> Option<&Shape> {
        let shape = self.list.get(number as usize)?;
        shape.key.fits(instance, mirrored).then_some(shape)
    }

    /// Counts the instance as a user of its shape, and returns that shape's number.
    #[inline(never)]
    pub(super) fn acquire(&mut self, instance: &ModelInstance, mirrored: bool) -> u32 {
        let number = *self.numbers.entry(ShapeKey::of(instance, mirrored)).or_insert_with_key(|key| {
            let shape = Shape::new(key.clone(), instance);

            // Take over the number and the classes of an unused shape with as many levels.
            if let Some(number) = self.free.entry(shape.levels.last).or_default().pop() {
                let old = &mut self.list[number as usize];
                *old = Shape { first_class: old.first_class, ..shape };
                return number;
            }

            // Otherwise add both at the end, so that classes rise with shape numbers.
            let first_class = self.class_count;
            self.class_count += u32::from(shape.levels.last) + 1;
            self.list.push(Shape { first_class, ..shape });
            self.list.len() as u32 - 1
        });
        self.list[number as usize].users += 1;
        number
    }

    /// Undoes [`acquire`](Self::acquire), and leaves [`NO_SHAPE`] in `number`.
    pub(super) fn release(&mut self, number: &mut u32) {
        let number = std::mem::replace(number, NO_SHAPE);
        let Some(shape) = self.list.get_mut(number as usize) else { return };
        shape.users -= 1;
        if shape.users == 0 {
            self.numbers.remove(&shape.key);
            self.free.entry(shape.levels.last).or_default().push(number);
        }
    }

    /// The numbers of the shapes that an edit to their model has overtaken, rising.
    pub(super) fn outdated(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.list).filter(|(_, shape)| shape.users > 0 && shape.is_outdated()).map(|(number, _)| number)
    }
}
