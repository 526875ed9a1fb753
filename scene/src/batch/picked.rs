//! The two numbers that name a part of an instance in a picture.

use crate::{InstanceId, MaterialId, MeshId, NodeId, Scene};

/// The second number has the level of detail above this many bits, and below them the part's index at that level.
const PART_BITS: u32 = 24;

/// The second number of an id.
pub(super) fn part_code(level: u16, index: usize) -> u32 {
    let level = u32::from(level).min(u32::MAX >> PART_BITS);
    let index = (index as u32).min((1 << PART_BITS) - 1);
    (level << PART_BITS) | index
}

pub(super) fn id_of(slot: usize, part_code: u32) -> [u32; 2] {
    [slot as u32 + 1, part_code]
}

/// The part of an instance that a pixel shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picked {
    /// The instance.
    pub instance: InstanceId,
    /// The node that has the part.
    pub node: NodeId,
    /// The part's index among that node's parts.
    pub part: usize,
    /// What was drawn, at the level of detail that it had.
    pub mesh: MeshId,
    /// What it was drawn with, after variants and overrides.
    pub material: MaterialId,
}

impl Picked {
    /// What an id from a picture of `scene` stands for, or `None` for the background. Ask before the scene gains or
    /// loses instances or parts.
    ///
    /// An id's first number is the [index](InstanceId::index) of the instance plus one, and zero for nothing. The
    /// second differs between the instance's parts.
    pub fn from_id(scene: &Scene, [first, second]: [u32; 2]) -> Option<Self> {
        let slot = (first as usize).checked_sub(1).filter(|&slot| slot < scene.slot_count())?;
        let id = scene.id_at(slot);
        let instance = scene.get(id)?;
        let parts = instance.nodes().layout().parts((second >> PART_BITS) as usize);
        let part = parts.get(second as usize % (1 << PART_BITS))?;
        Some(Self {
            instance: id,
            node: part.node,
            part: part.part,
            mesh: part.mesh,
            material: instance.material_of(part),
        })
    }
}
