//! The memory that animators are posed in.

use std::cell::RefCell;

use rigwork_scene::{Mat3x4, ModelInstance};

use super::{Animator, Subject, Wanted, pose_block};
use crate::animator_error::Result;
use crate::rig::{Binding, Driven, Receipt};
use crate::springs::SwingScratch;
use crate::stages::{Block, Moments};

#[derive(Default)]
pub(crate) struct Workspace {
    pub block: Block,
    /// The block's model-space matrices, on their way into instances.
    pub(super) globals: Vec<Mat3x4>,
    pub(super) driven: Driven,
    pub(super) swing: SwingScratch,
    /// The pose before and after an inertial switch.
    pub(super) moments: [Moments; 2],
    /// For a question about an instance that was edited since its animator last met it, with the id of the rig's body.
    passing_binding: Option<(u64, Binding)>,
}

thread_local! {
    /// One for each thread rather than each animator, which keeps animators small and the memory in the cache.
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Workspace {
    /// Lends this thread's workspace. `work` must not ask for it again.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        WORKSPACE.with_borrow_mut(work)
    }

    /// Poses one character in the first lane of a block, and lets `read` have that.
    pub(super) fn pose_one<T>(
        animator: &Animator,
        instance: &ModelInstance,
        wanted: Wanted,
        read: impl FnOnce(&mut Block, &Binding) -> Result<T>,
    ) -> Result<T> {
        animator.check_model(instance)?;
        Self::with(|Self { block, passing_binding, .. }| {
            let binding = animator.binding(instance.nodes()).unwrap_or_else(|| {
                let rig = &*animator.rig.data;
                passing_binding.take_if(|(owner, _)| *owner != rig.binding.body.id);
                let (_, binding) = passing_binding.get_or_insert_with(|| (rig.binding.body.id, rig.binding.clone()));
                binding.take_up(rig, instance.nodes(), Receipt::find(instance.nodes(), animator.author));
                binding
            });
            pose_block(block, std::iter::once(Subject::new(animator, binding, instance.placement(), wanted)));
            read(block, binding)
        })
    }
}
