//! Puts a character's feet on uneven ground.
//!
//! Clips are made on a flat floor at the model's origin. Each foot is lifted by as much as the ground under it lies above
//! that floor, and the pelvis by the least of those lifts, so no leg has to reach further than it does in the clip.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::Vec3;
use rigwork_scene::{Mat3x4, ModelInstance, NodeId};
use smallvec::SmallVec;

use super::{Animator, Wanted, Workspace};
use crate::animator_error::{Result, finite_vector, not_negative, require, unit_weight};
use crate::reuse::clone_by_field;
use crate::saved::{Input, Saved, check, put_list, saved_struct};
use crate::{AnimatorError, Goal, Rig, TwoBoneIk, same_bits};

/// Up to this many feet need no memory of their own.
const USUAL_FEET: usize = 4;

/// Three frames at 60 a second: enough to take the jolt out of a stair, and too little to lag behind a slope.
const DEFAULT_SMOOTHING: f32 = 0.05;
/// As a share of the longest leg.
const DEFAULT_MAX_STEP: f32 = 0.5;

/// Which bones [`Animator::place_feet`] moves, and how far.
#[derive(Debug, PartialEq)]
pub struct FootPlacement {
    pelvis: NodeId,
    feet: SmallVec<[NodeId; USUAL_FEET]>,
    max_step: Option<f32>,
    max_tilt: f32,
    smoothing: f32,
    weight: f32,
}

clone_by_field!(FootPlacement { pelvis, feet, max_step, max_tilt, smoothing, weight });

impl FootPlacement {
    /// For `feet` that hang from `pelvis`. Each is the tip of a [two-bone limb](TwoBoneIk).
    pub fn new(pelvis: NodeId, feet: impl IntoIterator<Item = NodeId>) -> Self {
        Self {
            pelvis,
            feet: feet.into_iter().collect(),
            max_step: None,
            max_tilt: FRAC_PI_4,
            smoothing: DEFAULT_SMOOTHING,
            weight: 1.0,
        }
    }

    /// Follows the ground only this far above or below the model's floor, in model space. The default is half a leg.
    #[must_use]
    pub fn with_max_step(self, distance: f32) -> Self {
        Self { max_step: Some(distance), ..self }
    }

    /// Turns a foot at most this far to meet a slope. The default is 45 degrees.
    #[must_use]
    pub fn with_max_tilt(self, radians: f32) -> Self {
        Self { max_tilt: radians, ..self }
    }

    /// Takes about this many seconds to follow a sudden change of the ground, such as a stair. The default is 0.05.
    #[must_use]
    pub fn with_smoothing(self, seconds: f32) -> Self {
        Self { smoothing: seconds, ..self }
    }

    /// Moves the bones only this much of the way, from 0 to 1.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Gives the greatest step.
    fn check(&self, rig: &Rig) -> Result<f32> {
        let pelvis = rig.bone(self.pelvis)?;
        let mut longest_leg = 0.0_f32;
        for &foot in &self.feet {
            let hip = Goal::two_bone(rig.skeleton(), TwoBoneIk::new(rig.bone(foot)?, Vec3::ZERO))?.top_joint();
            if !rig.skeleton().data.tree.carries(pelvis.index(), hip) {
                return Err(AnimatorError::invalid(format_args!("the leg of {foot} does not hang from {pelvis}")));
            }
            let at = |joint: usize| rig.nodes().globals()[joint].translation();
            longest_leg = longest_leg.max(at(hip).distance(at(foot.index())));
        }
        require("a foot's tilt", self.max_tilt, (0.0..FRAC_PI_2).contains(&self.max_tilt), "from 0 to below π/2")?;
        not_negative("a smoothing time", self.smoothing)?;
        unit_weight(self.weight)?;
        not_negative("a step's height", self.max_step.unwrap_or(DEFAULT_MAX_STEP * longest_leg))
    }
}

/// What lies under a foot, in world space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ground {
    point: Vec3,
    normal: Vec3,
}

impl Ground {
    /// The `point` below or above the foot, and the direction out of the ground there, of any length.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal }
    }
}

#[derive(Debug)]
pub(super) struct Feet {
    settings: FootPlacement,
    pub max_step: f32,
    /// One for each foot, or none before they are first placed.
    footings: SmallVec<[Footing; USUAL_FEET]>,
    /// Where the character stood when they were last placed, and the seconds since.
    origin: Vec3,
    pub seconds: f32,
    /// In the space of its parent.
    pub pelvis_shift: Vec3,
}

clone_by_field!(Feet { settings, max_step, footings, origin, seconds, pelvis_shift });

/// The smoothed ground under one foot, in world space.
#[derive(Debug, Clone, Copy)]
struct Footing {
    /// Above the model's floor.
    lift: f32,
    normal: Vec3,
}

saved_struct!(Footing { lift, normal });

/// The model's floor, in world space.
struct Floor {
    origin: Vec3,
    up: Vec3,
    /// The length of the model's unit of height.
    scale: f32,
}

impl Animator {
    /// Readies the character for [`place_feet`](Self::place_feet), or with `None` gives its legs back to the clips. It
    /// may be set anew on every frame, as with another weight.
    ///
    /// # Errors
    /// A foot has no two bones above it that hang from the pelvis, or a number is out of range.
    pub fn set_foot_placement(&mut self, placement: Option<FootPlacement>) -> Result<()> {
        let max_step = placement.as_ref().map(|placement| placement.check(&self.rig)).transpose()?;
        let addons = self.addons_mut();

        // New numbers for the same bones keep the smoothing. Other bones start afresh, without the old ones' goals.
        let is_alike = |feet: &Feet| {
            placement.as_ref().is_some_and(|new| new.pelvis == feet.settings.pelvis && new.feet == feet.settings.feet)
        };
        if let Some(old) = addons.feet.take_if(|feet| !is_alike(feet)) {
            addons.goals.retain(|goal| !old.bones().any(|foot| goal.places_foot(foot)));
        }
        match (placement.zip(max_step), &mut addons.feet) {
            (Some((settings, max_step)), Some(feet)) => {
                feet.settings = settings;
                feet.max_step = max_step;
            }
            (new, feet) => *feet = new.map(|(settings, max_step)| Box::new(Feet::new(settings, max_step))),
        }
        Ok(())
    }

    /// Moves the pelvis, the legs and the feet to meet the ground. Call it on every frame, once the clocks have advanced
    /// and the instance has been moved. It sets the [IK](Self::set_two_bone_ik) of each foot.
    ///
    /// `find_ground` is given where the clips have each foot, in world space, and casts a ray from above it. With `None`,
    /// as in a jump, that foot eases back to the clips. Up is the instance's own +Y.
    ///
    /// # Errors
    /// No [placement is set](Self::set_foot_placement), the instance is of another model, or the ground is not finite.
    pub fn place_feet(
        &mut self,
        instance: &ModelInstance,
        mut find_ground: impl FnMut(Vec3) -> Option<Ground>,
    ) -> Result<()> {
        let feet = self.feet().ok_or_else(|| AnimatorError::invalid("no foot placement has been set"))?;

        // Find the feet as the clips have them, and the flat floor that they were made on.
        let (ankles, to_pelvis_space) = self.find_ankles(feet, instance)?;
        let rise = instance.placement().transform_vector(Vec3::Y);
        let Some(up) = rise.try_normalize() else { return Ok(()) };
        let floor = Floor { origin: instance.placement().translation(), up, scale: rise.length() };

        // Ask for the ground under each foot, and ease toward it.
        let mut footings = SmallVec::<[Footing; USUAL_FEET]>::new();
        for (index, (&ankle, foot)) in ankles.iter().zip(&feet.settings.feet).enumerate() {
            let resting_height = self.rig.nodes().globals()[foot.index()].translation().y.max(0.0) * floor.scale;
            footings.push(feet.next_footing(
                index,
                &floor,
                finite_vector("a foot", ankle)?,
                resting_height,
                find_ground(ankle),
            )?);
        }

        // Each leg lifts its foot by that much, and the foot tilts to the slope. The weight shortens the way itself, so
        // the goals are only on or off.
        let weight = feet.settings.weight;
        let is_on = f32::from(weight > 0.0);
        let mut goals = SmallVec::<[Goal; 2 * USUAL_FEET]>::new();
        for ((&foot, ankle), footing) in feet.settings.feet.iter().zip(ankles).zip(&footings) {
            let ik = TwoBoneIk::new(foot, ankle + up * footing.lift * weight).with_weight(is_on).keeping_tip_rotation();
            goals.push(Goal::two_bone(self.rig.skeleton(), ik)?);
            goals.push(Goal::tilt(foot, up, up.lerp(footing.normal, weight), is_on));
        }

        // The pelvis goes with the lowest foot.
        let lowest = footings.iter().map(|footing| footing.lift).reduce(f32::min).unwrap_or(0.0);
        let pelvis_shift = to_pelvis_space.transform_vector(Vec3::Y * (lowest * weight / floor.scale));

        // Nothing can fail from here on, so an error has changed nothing.
        for goal in goals {
            self.set_goal(goal);
        }
        if let Some(feet) = &mut self.addons_mut().feet {
            feet.footings = footings;
            feet.origin = floor.origin;
            feet.seconds = 0.0;
            feet.pelvis_shift = if pelvis_shift.is_finite() { pelvis_shift } else { Vec3::ZERO };
        }
        Ok(())
    }

    #[inline]
    pub(super) fn feet(&self) -> Option<&Feet> {
        self.addons.as_ref()?.feet.as_deref()
    }

    /// Where the clips have the feet in the world, and what leads from model space to that of the pelvis's parent.
    fn find_ankles(&self, feet: &Feet, instance: &ModelInstance) -> Result<(SmallVec<[Vec3; USUAL_FEET]>, Mat3x4)> {
        Workspace::pose_one(self, instance, Wanted::FeetBeforeGoals, |block, binding| {
            self.check_goals(binding)?;
            let tree = &binding.body.tree;
            let mut global = |joint: usize| block.global_of_joint(&self.rig.skeleton().data, tree, joint);
            let ankles =
                feet.bones().map(|foot| instance.placement().transform_point(global(foot).translation())).collect();
            let above_pelvis = tree.parent(feet.pelvis()).map(global).and_then(|above| above.try_inverse());
            Ok((ankles, above_pelvis.unwrap_or(Mat3x4::IDENTITY)))
        })
    }
}

impl Feet {
    fn new(settings: FootPlacement, max_step: f32) -> Self {
        Self {
            settings,
            max_step,
            footings: SmallVec::new(),
            origin: Vec3::ZERO,
            seconds: 0.0,
            pelvis_shift: Vec3::ZERO,
        }
    }

    #[inline]
    pub fn pelvis(&self) -> usize {
        self.settings.pelvis.index()
    }

    pub fn bones(&self) -> impl Iterator<Item = usize> {
        self.settings.feet.iter().map(|foot| foot.index())
    }

    /// For the foot at `index`, whose ankle lies `resting_height` above its sole.
    fn next_footing(
        &self,
        index: usize,
        floor: &Floor,
        ankle: Vec3,
        resting_height: f32,
        ground: Option<Ground>,
    ) -> Result<Footing> {
        // Where the foot would be without smoothing: on the ground, within the greatest tilt and step.
        let mut wanted = Footing { lift: 0.0, normal: floor.up };
        if let Some(Ground { point, normal }) = ground {
            let normal = finite_vector("the ground's normal", normal)?.normalize_or(floor.up);
            let (sine, cosine) = same_bits::sin_cos(self.settings.max_tilt);
            let at_limit = || floor.up * cosine + normal.reject_from_normalized(floor.up).normalize_or_zero() * sine;
            wanted.normal = if normal.dot(floor.up) >= cosine { normal } else { at_limit().normalize_or(floor.up) };
            // On a slope, the ankle stands higher above the point under it.
            let leaning = resting_height * (wanted.normal.dot(floor.up).recip() - 1.0);
            wanted.lift = (finite_vector("the ground", point)? - floor.origin).dot(floor.up) + leaning;
        }
        let most = self.max_step * floor.scale;
        let within_step = |lift: f32| lift.max(-most).min(most);
        wanted.lift = within_step(wanted.lift);
        let Some(mut footing) = self.footings.get(index).copied().filter(|_| self.settings.smoothing > 0.0) else {
            return Ok(wanted);
        };

        // The ground stays where it is when the character rises, but a foot in the air goes along.
        if ground.is_some() {
            footing.lift = within_step(footing.lift - (floor.origin - self.origin).dot(floor.up));
        }

        // Close the gap exponentially, which comes to the same at any frame rate.
        let share = 1.0 - same_bits::exp(-self.seconds / self.settings.smoothing);
        footing.lift += (wanted.lift - footing.lift) * share;
        footing.normal = footing.normal.lerp(wanted.normal, share).normalize_or(floor.up);
        // Smoothing may use up the room that the clip leaves under a swinging foot, and no more.
        if ground.is_some() {
            let clearance = (ankle - floor.origin).dot(floor.up) - resting_height;
            footing.lift = footing.lift.max(wanted.lift - clearance.max(0.0));
        }
        Ok(footing)
    }

    pub fn put(&self, out: &mut Vec<u8>) {
        let FootPlacement { pelvis, ref feet, max_step, max_tilt, smoothing, weight } = self.settings;
        pelvis.put(out);
        put_list(out, feet, NodeId::put);
        (max_step, [max_tilt, smoothing, weight, self.seconds]).put(out);
        put_list(out, &self.footings, Footing::put);
        (self.origin, self.pelvis_shift).put(out);
    }

    pub fn take_checked(input: &mut Input, rig: &Rig) -> Result<Self> {
        let (pelvis, feet): (NodeId, Vec<NodeId>) = input.take()?;
        let (max_step, [max_tilt, smoothing, weight, seconds]) = input.take()?;
        let settings = FootPlacement { pelvis, feet: feet.into(), max_step, max_tilt, smoothing, weight };
        let footings: Vec<Footing> = input.take()?;
        let (origin, pelvis_shift) = input.take()?;
        check(seconds >= 0.0, "a time")?;
        Ok(Self { max_step: settings.check(rig)?, settings, footings: footings.into(), origin, seconds, pelvis_shift })
    }
}
