//! Swings a character's springs behind its pose.

use rigwork_scene::ModelInstance;

use super::{Animator, Subject, Wanted, Workspace, pose_block};
use crate::animator_error::Result;
use crate::springs::Swing;
use crate::{AnimatorError, AnimatorErrorKind, Springs};

impl Animator {
    /// Has these bones swing, starting from where the pose has them, or with `None` stops all swinging.
    ///
    /// They are swung by [`update`](Self::update), [`store_pose`](Self::store_pose) and
    /// [`Animators::settle`](crate::Animators::settle), over the time that has passed since. That poses the character
    /// whether it is seen or not, so that what is drawn never depends on the camera.
    ///
    /// # Errors
    /// The springs were made for a rig with another skeleton.
    pub fn set_springs(&mut self, springs: Option<&Springs>) -> Result<()> {
        if springs.is_some_and(|springs| springs.skeleton() != self.rig.skeleton()) {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the springs were made for another rig"));
        }
        self.addons_mut().swing = springs.map(|springs| Box::new(Swing::new(springs)));
        self.measure_margins();
        Ok(())
    }

    /// The springs that it swings.
    pub fn springs(&self) -> Option<&Springs> {
        Some(&self.swing()?.springs)
    }

    /// Puts the springs back where the pose has them, at rest, as for a cut to another scene.
    pub fn reset_springs(&mut self) {
        if let Some(swing) = self.addons.as_mut().and_then(|addons| addons.swing.as_mut()) {
            swing.reset();
        }
    }

    /// Whether any spring moved when they were last swung, or they have not been yet.
    pub fn are_springs_moving(&self) -> bool {
        self.swing().is_some_and(|swing| swing.is_moving)
    }

    #[inline]
    pub(super) fn swing(&self) -> Option<&Swing> {
        self.addons.as_ref()?.swing.as_deref()
    }

    /// Does nothing unless it is bound to `instance`, and time has passed.
    #[inline]
    pub(crate) fn swing_springs(&mut self, instance: &ModelInstance) {
        if self.has_springs_due() {
            self.swing_now(instance);
        }
    }

    #[inline]
    pub(crate) fn has_springs_due(&self) -> bool {
        self.swing().is_some_and(Swing::is_due)
    }

    /// The swing is taken out meanwhile, so the pose that it follows is the one without springs.
    fn swing_now(&mut self, instance: &ModelInstance) {
        let Some(mut swing) = self.addons_mut().swing.take() else { return };
        if let Some(binding) = self.binding(instance.nodes()) {
            Workspace::with(|Workspace { block, globals, swing: scratch, .. }| {
                let tree = &binding.body.tree;
                let placement = instance.placement();
                pose_block(block, std::iter::once(Subject::new(self, binding, placement, Wanted::Whole)));
                block.write_globals(&self.rig.skeleton().data, tree, globals);
                swing.run(tree, &globals[..tree.joint_count()], placement, scratch);
            });
        }
        self.addons_mut().swing = Some(swing);
    }
}
