//! The list of a character's goals: IK, look-ats and joint limits. They are solved only when a pose is needed.

use super::Animator;
use crate::animator_error::Result;
use crate::rig::Binding;
use crate::{BoneSelector, ChainIk, Goal, JointLimit, LookAt, TwoBoneIk};

impl Animator {
    /// Bends a limb so that its tip reaches a point, until [cleared](Self::clear_ik). It replaces an earlier one for
    /// the same tip. Goals are solved in the order that they were first set, and only when a pose is needed.
    ///
    /// # Errors
    /// The three bones do not descend from one another.
    #[inline(always)]
    pub fn set_two_bone_ik(&mut self, ik: TwoBoneIk) -> Result<()> {
        self.rig.check_bone(ik.tip)?;
        for bone in ik.joints.into_iter().flatten() {
            self.rig.check_bone(bone)?;
        }
        self.set_goal(Goal::two_bone(self.rig.skeleton(), ik)?);
        Ok(())
    }

    /// Turns a bone toward a point, until [cleared](Self::clear_ik). It replaces an earlier one for the same bone.
    #[inline(always)]
    pub fn set_look_at(&mut self, look_at: LookAt) -> Result<()> {
        self.rig.check_bone(look_at.bone)?;
        look_at.top.map_or(Ok(()), |top| self.rig.check_bone(top))?;
        self.set_goal(Goal::look_at(self.rig.skeleton(), look_at)?);
        Ok(())
    }

    /// As [`set_two_bone_ik`](Self::set_two_bone_ik), for any number of bones.
    ///
    /// # Errors
    /// The tip is not under the top.
    pub fn set_chain_ik(&mut self, ik: ChainIk) -> Result<()> {
        self.rig.check_bone(ik.top)?;
        self.rig.check_bone(ik.tip)?;
        self.set_goal(Goal::chain(self.rig.skeleton(), ik)?);
        Ok(())
    }

    /// Keeps a bone within a limit, whatever turns it before the springs do. It replaces an earlier one for that bone.
    ///
    /// A [chain](Self::set_chain_ik) bends its other bones to make up for it. Other goals fall short.
    pub fn set_joint_limit(&mut self, limit: JointLimit) -> Result<()> {
        self.rig.check_bone(limit.bone)?;
        self.set_goal(Goal::limit(self.rig.skeleton(), limit)?);
        Ok(())
    }

    /// Ends the limit of a bone.
    pub fn clear_joint_limit<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        self.clear_goals(bone.into(), true)
    }

    /// Ends the look-at of a bone, and the IK whose tip it is.
    pub fn clear_ik<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        self.clear_goals(bone.into(), false)
    }

    /// Ends a bone's limit if `limits`, and else its other goals.
    fn clear_goals(&mut self, bone: BoneSelector, limits: bool) -> Result<()> {
        let bone = self.rig.bone(bone)?;
        if let Some(addons) = self.addons.as_deref_mut() {
            addons.goals.retain(|earlier| earlier.joint() != bone.index() || earlier.is_limit() != limits);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_goal(&mut self, goal: Goal) {
        // Most calls only aim a goal anew.
        let goals = self.addons.quietly().map_or(&mut [][..], |addons| &mut addons.goals);
        match goals.iter_mut().find(|earlier| goal.is_solved_like(earlier)) {
            Some(earlier) if earlier.counts() == goal.counts() => earlier.aim_like(&goal),
            _ => self.change_goals(goal),
        }
    }

    #[cold]
    fn change_goals(&mut self, goal: Goal) {
        let goals = &mut self.addons_mut().goals;
        match goals.iter_mut().find(|earlier| goal.replaces(earlier)) {
            Some(earlier) => *earlier = goal,
            // Limits have the last word.
            None => goals.insert(goals.partition_point(|earlier| goal.is_limit() || !earlier.is_limit()), goal),
        }
    }

    #[inline]
    pub(crate) fn goals(&self) -> &[Goal] {
        self.addons.as_ref().map_or(&[], |addons| &addons.goals)
    }

    /// Fails when an edit has broken a limb that has IK. The pose then goes without that goal.
    #[inline]
    pub(crate) fn check_goals(&self, binding: &Binding) -> Result<()> {
        if binding.body.is_whole {
            return Ok(());
        }
        self.goals().iter().try_for_each(|goal| goal.check(&binding.body.tree))
    }
}
