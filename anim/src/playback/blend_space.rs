//! Clips laid out on a line or a plane, and blended by a position among them.
//!
//! The weights are the gradient bands of Rune Skovbo Johansen, "Automated Semi-Procedural Animation for Character
//! Locomotion" (2009), section 6.3. On a line they are plain linear interpolation between neighbours.

use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use super::warp::{Warp, beat_at};
use super::{Fade, Library, Timing};
use crate::animator_error::{Result, require};
use crate::reuse::clone_by_field;
use crate::{AnimatorError, ClipSelector};

/// Describes a blend space, for [`Animator::add_blend_space`](crate::Animator::add_blend_space).
///
/// At a clip's own position only that clip shows. In between, weights change without a jump, and past the last clip
/// of a line that clip holds. All clips play at the same phase, so their cycles should start on the same foot, or
/// else have [sync markers](crate::Animator::set_sync_markers).
#[derive(Debug, Clone, PartialEq)]
pub struct BlendSpace<'a> {
    clips: Vec<(ClipSelector<'a>, Vec2)>,
}

impl<'a> BlendSpace<'a> {
    /// Clips along the X axis, such as idle, walk and run at their speeds.
    pub fn line(clips: impl IntoIterator<Item = (impl Into<ClipSelector<'a>>, f32)>) -> Self {
        Self::plane(clips.into_iter().map(|(clip, x)| (clip, Vec2::new(x, 0.0))))
    }

    /// Clips anywhere on a plane, such as strides in each direction at their velocities.
    pub fn plane(clips: impl IntoIterator<Item = (impl Into<ClipSelector<'a>>, Vec2)>) -> Self {
        Self { clips: clips.into_iter().map(|(clip, position)| (clip.into(), position)).collect() }
    }
}

/// One clip of a blend space.
#[derive(Debug, PartialEq)]
pub(crate) struct SpaceClip {
    pub clip: usize,
    pub duration: f32,
    pub position: Vec2,
    /// `None` if it has no sync markers.
    pub warp: Option<Warp>,
}

impl SpaceClip {
    #[inline(always)]
    pub fn timing(&self) -> Timing<'_> {
        Timing { scale: self.duration, warp: self.warp.as_ref() }
    }
}

/// What the animators that play a blend space share.
#[derive(Debug, PartialEq)]
pub(crate) struct SpaceLayout {
    pub clips: Box<[SpaceClip]>,
    /// The names of the sync markers of a cycle. Empty if no clip has any.
    pub beats: Box<[Box<str>]>,
}

/// Where one animator stands in a blend space. All but `position` follows from that.
#[derive(Debug)]
pub(crate) struct SpaceState {
    pub layout: Arc<SpaceLayout>,
    /// One for each clip.
    pub weights: SmallVec<[f32; 4]>,
    /// The weighted mean of the seconds that the clips take for a cycle.
    pub duration: f32,
    /// How much of its phase passes in a second at normal speed, on average over a cycle.
    pub pace: f32,
    /// The index of the clip with the most weight.
    pub heaviest: u16,
    pub position: [Fade; 2],
}

clone_by_field!(SpaceState { layout, weights, duration, pace, heaviest, position });

/// Keeps the differences between positions finite.
pub(crate) const FURTHEST_POSITION: f32 = 1e30;

fn check_position(position: Vec2) -> Result<Vec2> {
    let is_valid = position.is_finite() && position.abs().max_element() <= FURTHEST_POSITION;
    require("a position in a blend space", position, is_valid, "finite and within 1e30")
}

impl SpaceLayout {
    pub fn new(space: &BlendSpace, library: Library) -> Result<Self> {
        if space.clips.is_empty() {
            return Err(AnimatorError::invalid("a blend space needs a clip"));
        }
        if u16::try_from(space.clips.len()).is_err() {
            return Err(AnimatorError::invalid(format_args!("a blend space holds at most {} clips", u16::MAX)));
        }
        let mut clips: Vec<SpaceClip> = Vec::with_capacity(space.clips.len());
        for &(selector, position) in &space.clips {
            let clip = library.resolve(selector)?;
            if library.space(clip).is_some() {
                return Err(AnimatorError::invalid(format_args!(
                    "a blend space cannot hold the blend space {selector}"
                )));
            }
            if clips.iter().any(|entry| entry.position == position) {
                return Err(AnimatorError::invalid(format_args!("a blend space has two clips at {position}")));
            }
            let position = check_position(position)?;
            clips.push(SpaceClip { clip, duration: library.length(clip), position, warp: None });
        }
        let beats = fit_warps(&mut clips, library)?;
        Ok(Self { clips: clips.into(), beats })
    }

    /// The same clips at the same positions, with the sync markers that they now have.
    pub fn refitted(&self, library: Library) -> Result<Self> {
        Self::new(&BlendSpace::plane(self.clips.iter().map(|entry| (entry.clip, entry.position))), library)
    }
}

/// Gives the names of the beats, which are those of the first clip that has the most sync markers.
fn fit_warps(clips: &mut [SpaceClip], library: Library) -> Result<Box<[Box<str>]>> {
    let markers_of = |clip: usize| library.settings(clip).sync_markers();
    // Of equals, `max_by_key` gives the last.
    let backwards = clips.iter().rev().map(|entry| entry.clip);
    let reference = backwards.max_by_key(|&clip| markers_of(clip).count()).expect("a blend space has a clip");
    let beats: Box<[_]> = markers_of(reference).map(|marker| marker.name.clone()).collect();
    for entry in clips {
        let markers: Vec<_> = markers_of(entry.clip).collect();
        entry.warp = Warp::fit(&markers, entry.duration, &beats);
        if entry.warp.is_none() && !markers.is_empty() {
            let [own, other] = [entry.clip, reference].map(|clip| library.name(clip));
            return Err(AnimatorError::invalid(format_args!(
                "{own:?} and {other:?} share a blend space, so their sync markers must come in one order: {beats:?}"
            )));
        }
    }
    Ok(beats)
}

impl SpaceState {
    /// Starts at the position of the first clip.
    pub fn new(layout: Arc<SpaceLayout>) -> Self {
        let position = layout.clips[0].position.to_array().map(Fade::at);
        Self::at(layout, position)
    }

    pub fn at(layout: Arc<SpaceLayout>, position: [Fade; 2]) -> Self {
        let weights = SmallVec::from_elem(0.0, layout.clips.len());
        let mut state = Self { layout, weights, duration: 0.0, pace: 0.0, heaviest: 0, position };
        state.weigh();
        state
    }

    pub fn position(&self) -> Vec2 {
        Vec2::from_array(self.position.map(|axis| axis.value))
    }

    pub fn move_to(&mut self, position: Vec2, fade: f32) -> Result<()> {
        self.glide_to(check_position(position)?, fade);
        Ok(())
    }

    /// `position` must lie within [`FURTHEST_POSITION`].
    #[inline]
    pub fn glide_to(&mut self, position: Vec2, fade: f32) {
        let before = self.position();
        for (axis, target) in self.position.iter_mut().zip(position.to_array()) {
            axis.go_to(target, fade);
        }
        if self.position() != before {
            self.weigh();
        }
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        if self.position.iter().any(|axis| axis.seconds_left > 0.0) {
            for axis in &mut self.position {
                axis.advance(seconds);
            }
            self.weigh();
        }
    }

    #[inline]
    pub fn is_synced(&self) -> bool {
        !self.layout.beats.is_empty()
    }

    /// The weighted mean of the seconds that the clips take for a beat.
    pub fn beat_seconds(&self, beat: usize) -> f32 {
        let even_share = (self.layout.beats.len() as f32).recip();
        self.mean(|entry| entry.warp.as_ref().map_or(entry.duration * even_share, |warp| warp.beat_seconds(beat)))
    }

    /// The share of a synced cycle's seconds that has passed at `phase`.
    pub fn share_at(&self, phase: f32) -> f32 {
        if phase <= 0.0 || phase >= 1.0 || self.duration == 0.0 {
            return phase;
        }
        let (beat, fraction) = beat_at(phase, self.layout.beats.len());
        let before: f32 = (0..beat).map(|earlier| self.beat_seconds(earlier)).sum();
        ((before + self.beat_seconds(beat) * fraction) / self.duration).min(1.0)
    }

    /// The inverse of [`share_at`](Self::share_at).
    pub fn phase_at(&self, share: f32) -> f32 {
        let beats = self.layout.beats.len();
        let mut left = share * self.duration;
        for beat in 0..beats {
            let seconds = self.beat_seconds(beat);
            if left < seconds {
                return (beat as f32 + left / seconds) / beats as f32;
            }
            left -= seconds;
        }
        1.0
    }

    #[inline]
    fn mean(&self, value: impl Fn(&SpaceClip) -> f32) -> f32 {
        self.layout.clips.iter().zip(&self.weights).map(|(entry, weight)| weight * value(entry)).sum()
    }

    /// Works out all that follows from the position.
    fn weigh(&mut self) {
        let at = self.position().as_dvec2();
        let clips = &self.layout.clips;
        let weights = &mut self.weights[..];

        // Toward each other clip, a clip's *band* falls from one at its own position to zero at the other's. Its weight
        // is the least of its bands.
        for (entry, weight) in clips.iter().zip(&mut *weights) {
            let own = entry.position.as_dvec2();
            let others = clips.iter().map(|other| other.position.as_dvec2()).filter(|&other| other != own);
            let bands = others.map(|other| 1.0 - (at - own).dot(other - own) / own.distance_squared(other));
            *weight = bands.fold(1.0, f64::min).max(0.0) as f32;
        }
        // The nearest clip has a weight of one half at least, so the total is never zero.
        let total: f32 = weights.iter().sum();
        for weight in &mut *weights {
            *weight /= total;
        }
        let by_weight = weights.iter().enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b));
        self.heaviest = by_weight.map_or(0, |(index, _)| index as u16);
        self.duration = self.mean(|entry| entry.warp.as_ref().map_or(entry.duration, Warp::cycle_seconds));
        self.pace = if self.duration > 0.0 { self.duration.recip() } else { 0.0 };
    }
}
