//! Inertial switches: measures the jump that a change of clips makes, for the stage that hides it.

use super::{Addons, Animator, Workspace};
use crate::playback::Voice;
use crate::pose::Property;
use crate::rig::{Margin, RigData};
use crate::stages::{MOMENT, Offsets, Scope, Staging};

/// Indices into [`Workspace::moments`].
const BEFORE: usize = 0;
const AFTER: usize = 1;

/// An inertial switch, under way or over.
#[derive(Debug)]
pub(super) struct Inertia {
    /// They mean nothing once the time has passed.
    pub offsets: Offsets,
    pub margin: Margin,
    pub seconds: f32,
    pub elapsed: f32,
}

impl Inertia {
    #[inline]
    pub fn is_fading(&self) -> bool {
        self.elapsed < self.seconds
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        self.elapsed = (self.elapsed + seconds).min(self.seconds);
    }

    pub fn end(&mut self) {
        self.elapsed = self.seconds;
    }

    /// Adds the offsets as they will be `ahead` seconds from now.
    pub fn stage(&self, staging: &mut Staging, ahead: f32) {
        staging.add_offsets(&self.offsets, ((self.elapsed + ahead) / self.seconds).min(1.0));
    }

    pub fn measure_margin(&mut self, rig: &RigData) {
        self.margin = Margin::NONE;
        self.offsets.visit_moved(|property, index, distance| {
            self.margin = match (property, rig.skeleton.data.joint_at(index)) {
                (Property::MorphWeight, _) => self.margin.or(rig.reach.offset_margin(0, property, distance)),
                // Only joints that clips turn can differ, and the rig's bounds let those turn every way.
                (Property::Rotation, _) | (_, None) => self.margin,
                (_, Some(joint)) => self.margin.plus(rig.reach.offset_margin(joint, property, distance)),
            };
        });
    }
}

impl Clone for Inertia {
    fn clone(&self) -> Self {
        Self { offsets: self.offsets.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        if source.is_fading() {
            self.offsets.clone_from(&source.offsets);
        }
        self.margin = source.margin;
        self.seconds = source.seconds;
        self.elapsed = source.elapsed;
    }
}

impl Addons {
    #[inline]
    pub(super) fn fading_inertia(&self) -> Option<&Inertia> {
        self.inertia.as_deref().filter(|inertia| inertia.is_fading())
    }
}

impl Animator {
    /// Makes a sudden `change` to what the layers play, and hides it over `seconds`.
    pub(super) fn switch_inertially<T>(&mut self, seconds: f32, change: impl FnOnce(&mut Self) -> T) -> T {
        if seconds == 0.0 {
            return change(self);
        }
        Workspace::with(|workspace| {
            // Pose three moments before the change and the same three after it.
            self.pose_moments(workspace, BEFORE);
            let outcome = change(self);
            // What is left of an earlier switch is part of the pose before, and so of the new offsets.
            self.inertia_mut().end();
            self.pose_moments(workspace, AFTER);

            let rig = &*self.rig.data;
            if let Some(inertia) = self.addons.as_mut().and_then(|addons| addons.inertia.as_mut()) {
                inertia.offsets.measure(rig.path, &rig.skeleton.data, &mut workspace.moments, seconds);
                inertia.measure_margin(rig);
                inertia.seconds = seconds;
                inertia.elapsed = 0.0;
            }
            outcome
        })
    }

    /// Takes the memory for it on the first call.
    pub(super) fn inertia_mut(&mut self) -> &mut Inertia {
        let skeleton = &self.rig.data.skeleton.data;
        let ended = || Inertia { offsets: Offsets::new(skeleton), margin: Margin::NONE, seconds: 0.0, elapsed: 0.0 };
        self.addons.get_or_insert_default().inertia.get_or_insert_with(|| Box::new(ended()))
    }

    /// Poses the clips as they are now and a little later, with what is left of an earlier switch.
    fn pose_moments(&self, Workspace { block, moments, .. }: &mut Workspace, side: usize) {
        let rig = &*self.rig.data;
        let skeleton = &*rig.skeleton.data;
        let binding = self.last_binding();
        let library = self.library();
        for (index, out) in moments[side].iter_mut().enumerate() {
            let ahead = index as f32 * MOMENT;
            let time_of = |voice: &Voice| {
                voice.clock.time_ahead(ahead, self.speed * library.pace(voice.clip()) * voice.speed, voice.end)
            };
            block.begin(rig.path, skeleton, &skeleton.tree);
            let mut staging = block.add(skeleton, Scope::whole(skeleton));
            self.stage_layers(&mut staging, binding, 0, time_of);
            if let Some(inertia) = self.addons.as_deref().and_then(Addons::fading_inertia) {
                inertia.stage(&mut staging, ahead);
            }
            staging.copy_to(out);
        }
    }
}
