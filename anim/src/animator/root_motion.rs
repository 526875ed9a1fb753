//! Takes a root bone's travel out of the pose, and hands it to the caller.
//!
//! Each clip's path is measured once, so an update only looks up the times between which a clock went. The motions of
//! the playing clips are averaged by their weights.

use glam::{Vec3A, Vec4};
use rigwork_scene::{Mat3x4, ModelInstance, Transform};

use super::Animator;
use crate::animator_error::Result;
use crate::clip::Displacement;
use crate::playback::{Library, Sweep, Timing, Voice};
use crate::pose::Property;
use crate::rig::RootPaths;
use crate::{LoopMode, Rig, RootMotion, RootPath};

#[derive(Debug, Clone)]
pub(super) struct RootTrack {
    pub settings: RootMotion,
    pub paths: RootPaths,
}

impl RootTrack {
    pub fn new(rig: &Rig, settings: RootMotion) -> Result<Self> {
        rig.bone(settings.bone)?;
        Ok(Self { settings, paths: rig.root_paths(settings)? })
    }
}

/// The motion along `path` from the clip's first frame to where `timing` puts `time`.
#[inline(always)]
fn motion_to(path: &RootPath, timing: Timing, time: f32) -> Displacement {
    let Some(warp) = timing.warp else { return path.at(time * timing.scale) };
    let (laps, seconds) = warp.lap_and_time(time, timing.scale);
    path.at(f32::INFINITY).repeated(laps).then(path.at(seconds))
}

/// The motion along `path` in a voice's last update.
fn travelled(path: &RootPath, voice: &Voice, timing: Timing, animator: &Animator) -> Displacement {
    let Sweep { from, to, arrivals, mode, forward, .. } = voice.sweep;
    let [from, to] = [motion_to(path, timing, from), motion_to(path, timing, to)];
    if mode != LoopMode::Loop || arrivals == 0 {
        return from.toward(to);
    }

    // Across the ends of a loop: on to the end, through the whole cycles in between, and on from the start.
    let span = voice.span(animator.library());
    let ends = [span.start, span.end].map(|time| motion_to(path, timing, time));
    let [first, last] = if forward { ends } else { [ends[1], ends[0]] };
    let whole_cycles = first.toward(last).repeated(arrivals - 1);
    from.toward(last).then(whole_cycles).then(first.toward(to))
}

/// One voice's part in the [short travel](Animator::short_travel).
#[inline(always)]
fn short_travel(voice: &Voice, paths: &[RootPath], library: Library) -> Option<Vec3A> {
    let Sweep { from, to, arrivals: 0, moved, .. } = voice.sweep else { return None };
    let travel = match library.space(voice.clip()) {
        _ if !moved => return Some(Vec3A::ZERO),
        None => paths.get(voice.clip())?.short_travel(from, to)?,
        Some(space) if space.is_synced() => return None,
        Some(space) => {
            let mut mean = Vec3A::ZERO;
            for (entry, &share) in space.layout.clips.iter().zip(&space.weights[..]) {
                if share > 0.0 {
                    mean += paths.get(entry.clip)?.short_travel(from * entry.duration, to * entry.duration)? * share;
                }
            }
            mean
        }
    };
    Some(travel * voice.mean_weight)
}

#[inline(never)]
fn short_travel_of_all(voices: &[Voice], paths: &[RootPath], library: Library) -> Option<Vec3A> {
    voices.iter().try_fold(Vec3A::ZERO, |total, voice| Some(total + short_travel(voice, paths, library)?))
}

/// `placement`, after a move in its own space.
#[inline(always)]
fn shifted(placement: &Mat3x4, by: Vec3A) -> Mat3x4 {
    let mut shifted = *placement;
    for [x, y, z, at] in &mut shifted.rows {
        *at += *x * by.x + *y * by.y + *z * by.z;
    }
    shifted
}

impl Animator {
    /// Holds a bone in place, so that its motion can move the character instead. `None` gives it back to the pose.
    ///
    /// # Errors
    /// The bone's ancestors flatten it.
    pub fn set_root_motion(&mut self, root_motion: Option<RootMotion>) -> Result<()> {
        self.addons_mut().root = root_motion.map(|settings| RootTrack::new(&self.rig, settings)).transpose()?;
        Ok(())
    }

    /// How the clips of the base layer moved the character in the last update, in its own model space. It is the
    /// identity unless [asked for](Self::set_root_motion).
    ///
    /// To follow it, set the placement to `*instance.placement() * motion.into()`.
    pub fn root_motion(&self) -> Transform {
        self.root_track().map_or(Transform::IDENTITY, |root| self.motion(root).to_transform())
    }

    fn motion(&self, root: &RootTrack) -> Displacement {
        match self.short_travel(root) {
            Some(travel) => Displacement { translation: travel.into(), yaw: 0.0 },
            None => self.any_motion(root),
        }
    }

    /// The motion of most updates, in which no clip turns the root, reaches an end or passes two keys.
    #[inline(always)]
    fn short_travel(&self, root: &RootTrack) -> Option<Vec3A> {
        let library = self.library();
        match &self.base.voices[..] {
            [voice] => short_travel(voice, &root.paths, library),
            _ if self.base.is_overfull() => None,
            voices => short_travel_of_all(voices, &root.paths, library),
        }
    }

    #[inline(never)]
    fn any_motion(&self, root: &RootTrack) -> Displacement {
        let library = self.library();
        let mut total = Vec4::ZERO;
        for voice in self.base.voices.iter().filter(|voice| voice.sweep.moved) {
            library.visit_blended(
                voice.clip(),
                #[inline(always)]
                |clip, share, timing| {
                    let path = &root.paths[clip];
                    if share > 0.0 && path.moves() {
                        let Displacement { translation, yaw } = travelled(path, voice, timing, self);
                        total += translation.extend(yaw) * (share * voice.mean_weight);
                    }
                },
            );
        }
        let mut total = Displacement { translation: total.truncate(), yaw: total.w };
        if self.base.is_overfull() {
            total.translation *= self.root_gain(root, Property::Translation);
            total.yaw *= self.root_gain(root, Property::Rotation);
        }
        total
    }

    /// Mean weights are scaled down by the total of all clips. This makes that the total of those that drive the root,
    /// so that a clip for other bones does not slow the character.
    fn root_gain(&self, root: &RootTrack, property: Property) -> f32 {
        let place = self.rig.skeleton().place(root.settings.bone.index());
        let mut total = 0.0;
        let mut driving = 0.0_f32;
        self.base.visit_clips(self.library(), |clip, _, weight| {
            total += weight;
            if self.rig.data.clips[clip].prepared.data.drives(property, place) {
                driving += weight;
            }
        });
        total / driving.max(1.0)
    }

    /// Where the last update takes the instance, if it is [to be moved](RootMotion::moving_instance).
    #[inline(always)]
    pub(crate) fn moved_placement(&self, instance: &ModelInstance) -> Option<Mat3x4> {
        let root = self.root_track().filter(|root| root.settings.moves_instance)?;
        Some(self.moved(root, instance.placement()))
    }

    #[inline(always)]
    fn moved(&self, root: &RootTrack, placement: &Mat3x4) -> Mat3x4 {
        match self.short_travel(root) {
            Some(travel) => shifted(placement, travel),
            None => self.moved_any_way(root, placement),
        }
    }

    #[inline(never)]
    fn moved_any_way(&self, root: &RootTrack, placement: &Mat3x4) -> Mat3x4 {
        let motion = self.any_motion(root);
        if motion.yaw == 0.0 {
            shifted(placement, motion.translation.into())
        } else {
            *placement * motion.to_transform().into()
        }
    }

    #[inline]
    pub(super) fn root_track(&self) -> Option<&RootTrack> {
        self.addons.as_ref()?.root.as_ref()
    }
}
