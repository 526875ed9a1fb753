//! Clips laid out on a line or a plane, and blended by a position among them.
//!
//! The weights are the gradient bands of Rune Skovbo Johansen, "Automated Semi-Procedural Animation for Character
//! Locomotion" (2009), section 6.3. On a line they are plain linear interpolation between neighbours.

use glam::Vec2;

use super::{Fade, Library};
use crate::animator_error::{Result, require};
use crate::{AnimatorError, ClipSelector};

/// Describes a blend space, for [`Animator::add_blend_space`](crate::Animator::add_blend_space).
///
/// At a clip's own position only that clip shows. In between, weights change without a jump, and past the last clip
/// of a line that clip holds. All clips play at the same phase, so their cycles should start on the same foot.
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

#[derive(Debug, Clone, Copy)]
pub(crate) struct Member {
    pub clip: usize,
    pub weight: f32,
    pub duration: f32,
    position: Vec2,
}

#[derive(Debug, Clone)]
pub(crate) struct SpaceState {
    pub members: Vec<Member>,
    /// The weighted mean of the members' durations.
    pub duration: f32,
    /// The index of the member with the most weight.
    pub heaviest: u16,
    position: [Fade; 2],
}

/// Keeps the differences between positions finite.
fn check_position(position: Vec2) -> Result<Vec2> {
    let is_valid = position.is_finite() && position.abs().max_element() <= 1e30;
    require("a position in a blend space", position, is_valid, "finite and within 1e30")
}

impl SpaceState {
    /// Starts at the position of the first clip.
    pub fn new(space: &BlendSpace, library: Library) -> Result<Self> {
        if u16::try_from(space.clips.len()).is_err() {
            return Err(AnimatorError::invalid(format_args!("a blend space holds at most {} clips", u16::MAX)));
        }
        let mut members: Vec<Member> = Vec::with_capacity(space.clips.len());
        for &(selector, position) in &space.clips {
            let clip = library.resolve(selector)?;
            if library.space(clip).is_some() {
                return Err(AnimatorError::invalid(format_args!(
                    "a blend space cannot hold the blend space {selector}"
                )));
            }
            if members.iter().any(|member| member.position == position) {
                return Err(AnimatorError::invalid(format_args!("a blend space has two clips at {position}")));
            }
            members.push(Member {
                clip,
                weight: 0.0,
                duration: library.length(clip),
                position: check_position(position)?,
            });
        }
        let start = members.first().ok_or_else(|| AnimatorError::invalid("a blend space needs a clip"))?.position;
        let mut state = Self { members, duration: 0.0, heaviest: 0, position: start.to_array().map(Fade::at) };
        state.weigh();
        Ok(state)
    }

    pub fn position(&self) -> Vec2 {
        Vec2::from_array(self.position.map(|axis| axis.value))
    }

    pub fn move_to(&mut self, position: Vec2, fade: f32) -> Result<()> {
        for (axis, target) in self.position.iter_mut().zip(check_position(position)?.to_array()) {
            axis.go_to(target, fade);
        }
        self.weigh();
        Ok(())
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        if self.position.iter().any(|axis| axis.seconds_left > 0.0) {
            self.position.iter_mut().for_each(|axis| axis.advance(seconds));
            self.weigh();
        }
    }

    fn weigh(&mut self) {
        let at = self.position().as_dvec2();
        for index in 0..self.members.len() {
            let own = self.members[index].position.as_dvec2();
            let others = self.members.iter().map(|other| other.position.as_dvec2()).filter(|&other| other != own);
            let bands = others.map(|other| 1.0 - (at - own).dot(other - own) / own.distance_squared(other));
            self.members[index].weight = bands.fold(1.0, f64::min).max(0.0) as f32;
        }
        // The nearest member has a weight of one half at least, so the total is never zero.
        let total: f32 = self.members.iter().map(|member| member.weight).sum();
        self.members.iter_mut().for_each(|member| member.weight /= total);
        self.duration = self.members.iter().map(|member| member.weight * member.duration).sum();
        let by_weight = (0..).zip(&self.members).max_by(|(_, a), (_, b)| a.weight.total_cmp(&b.weight));
        self.heaviest = by_weight.map_or(0, |(index, _)| index);
    }
}
