//! The way that a clip carries a root bone, measured once so that following it needs no sampling.
//!
//! The path is the bone's travel and heading in model space, at each time where it has a key. The character moves by
//! the difference between two points of it, and sampling takes the same back out of the bone.

use glam::{Quat, Vec3, Vec3A, Vec4};
use rigwork_scene::{Mat3x4, NodeId, Transform};

use super::course::Course;
use super::displacement::{Displacement, yawed};
use super::heading::headings;
use super::timeline::{Between, Timeline};
use super::{ClipData, PreparedClip, Sample};
use crate::animator_error::Result;
use crate::pose::Property;
use crate::same_bits::Rotation;
use crate::saved::saved_struct;
use crate::simd::TILE;
use crate::{AnimatorError, same_bits};

/// Says which motion of which bone is the character's own, for
/// [`Animator::set_root_motion`](crate::Animator::set_root_motion) and [`RootPath`].
///
/// It is measured in model space from each clip's first frame. The bone's ancestors are taken to stand still.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RootMotion {
    pub(crate) bone: NodeId,
    axes: Vec3,
    turning: bool,
    pub(crate) moves_instance: bool,
}

saved_struct!(RootMotion { bone, axes, turning, moves_instance });

impl RootMotion {
    /// The travel of `bone` along the ground, which is the XZ plane.
    pub fn new(bone: NodeId) -> Self {
        Self { bone, axes: Vec3::new(1.0, 0.0, 1.0), turning: false, moves_instance: false }
    }

    /// Its rise and fall too, as for climbing.
    #[must_use]
    pub fn with_vertical(self) -> Self {
        Self { axes: Vec3::ONE, ..self }
    }

    /// Its turning about +Y too. Through a roll or a flip, the heading goes the short way from before to after.
    #[must_use]
    pub fn with_turning(self) -> Self {
        Self { turning: true, ..self }
    }

    /// Has each update move the instance by the motion, before IK and attachments.
    #[must_use]
    pub fn moving_instance(self) -> Self {
        Self { moves_instance: true, ..self }
    }
}

/// How far a root has moved and turned since its clip's first frame, in the space of its parent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hold {
    pub place: usize,
    pub shift: Vec3,
    pub turn: Option<Quat>,
}

/// One clip's root motion, for an engine that runs its own clocks.
///
/// Pose with its [`sample`](Self::sample)s, and move the character by its [`motion`](Self::motion).
#[derive(Debug, Clone)]
pub struct RootPath {
    clip: PreparedClip,
    /// `None` when the times are those of the clip's table, as they usually are.
    timeline: Option<Timeline>,
    /// At each time, the shift in model space and the heading, which runs on past a whole turn. Empty if none moves.
    points: Box<[Vec4]>,
    /// At each time, the shift in the space of the bone's parent.
    shifts: Box<[Vec4]>,
    /// Empty for a path that turns or stands still.
    course: Course,
    /// Whether any heading is not zero.
    turns: bool,
    place: usize,
    /// Where the bone starts, in model space.
    pivot: Vec3,
    /// In the space of the bone's parent, the axis that a turn about the model's +Y is about.
    up: Vec3,
}

impl RootPath {
    /// Measures `clip`. The bone's id is its joint's index.
    ///
    /// # Errors
    /// The clip's skeleton has no such joint, or the joint's ancestors flatten it.
    pub fn new(clip: &PreparedClip, motion: RootMotion) -> Result<Self> {
        let RootMotion { bone, axes, turning, .. } = motion;
        let skeleton = &*clip.skeleton().data;

        // The bone's ancestors are taken to stand at rest.
        let step = skeleton.joint_step(bone)?;
        let ancestors = std::iter::successors(step.parent(), |&above| skeleton.tree.steps[above].parent());
        let to_model = ancestors.fold(Mat3x4::IDENTITY, |below, above| skeleton.tree.steps[above].still * below);
        let flattened = || AnimatorError::invalid(format_args!("an ancestor of {bone} has a scale of zero"));
        let from_model = to_model.try_inverse().ok_or_else(flattened)?;
        let up = from_model.transform_vector(Vec3::Y).normalize_or(Vec3::Y) * to_model.determinant().signum();

        // Sample the bone at each of its keys.
        let place = skeleton.place(bone.index());
        let times = times_of(&clip.data, place);
        let locals: Vec<_> = (0..times.len()).map(|row| clip.data.sample_place(place, moment(&times, row))).collect();

        // Measure each from the first frame, and keep only the motion that was asked for.
        let start = clip.data.sample_place(place, 0.0);
        let turns: Vec<_> = locals.iter().map(|local| local.rotation.after(start.rotation.conjugate())).collect();
        let headings = if turning { headings(&times, &turns, up) } else { vec![0.0; times.len()] };
        let point = |(local, heading): (&Transform, f32)| {
            (to_model.transform_vector(local.translation - start.translation) * axes).extend(heading)
        };
        let mut points: Vec<_> = locals.iter().zip(headings).map(point).collect();
        if points.iter().all(|&point| point == Vec4::ZERO) {
            points.clear();
        }
        let of_clip = &clip.data.table.timeline;
        let timeline = (!points.is_empty() && times != of_clip.times()).then(|| Timeline::new(&times));
        let turns = points.iter().any(|point| point.w != 0.0);
        Ok(Self {
            clip: clip.clone(),
            course: if turns || points.is_empty() {
                Course::default()
            } else {
                Course::new(timeline.as_ref().unwrap_or(of_clip), &points)
            },
            timeline,
            shifts: points.iter().map(|point| from_model.transform_vector(point.truncate()).extend(0.0)).collect(),
            turns,
            points: points.into(),
            place,
            pivot: to_model.transform_point(start.translation),
            up,
        })
    }

    /// The clip at `time` seconds, with its root held in place.
    #[inline]
    pub fn sample(&self, time: f32, weight: f32) -> Sample<'_> {
        Sample { root: Some(self), ..Sample::new(&self.clip, time, weight) }
    }

    /// How the character moves between two times of the clip, in its own model space at the first. Across the end of a
    /// loop, take the motion to the end and then that from the start.
    pub fn motion(&self, from: f32, to: f32) -> Transform {
        self.at(from).toward(self.at(to)).to_transform()
    }

    /// The bone's transform while it is held in place, at times between which it moves straight.
    pub(crate) fn held_keys(&self) -> impl Iterator<Item = (f32, Transform)> {
        let times = times_of(&self.clip.data, self.place);
        (0..times.len()).map(move |row| (times[row], self.sample(moment(&times, row), 1.0).at_place(self.place)))
    }

    #[inline(always)]
    fn timeline(&self) -> &Timeline {
        self.timeline.as_ref().unwrap_or(&self.clip.data.table.timeline)
    }

    /// The travel in a step that goes straight, forward and past one key at most, as most do.
    #[inline(always)]
    pub(crate) fn short_travel(&self, from: f32, to: f32) -> Option<Vec3A> {
        if self.moves() { self.course.short_travel(from, to) } else { Some(Vec3A::ZERO) }
    }

    /// The motion from the first frame to `time`.
    #[inline(always)]
    pub(crate) fn at(&self, time: f32) -> Displacement {
        if !self.moves() {
            return Displacement::default();
        }
        let point = interpolate(&self.points, self.timeline().locate(time));
        // The turn is about the bone, not about the model's origin.
        Displacement { translation: point.truncate() + (self.pivot - yawed(self.pivot, point.w)), yaw: point.w }
    }

    #[inline]
    pub(crate) fn place(&self) -> usize {
        self.place
    }

    #[inline(always)]
    pub(crate) fn moves(&self) -> bool {
        !self.points.is_empty()
    }

    #[inline(always)]
    pub(crate) fn turns(&self) -> bool {
        self.turns
    }

    /// The [`Hold::shift`] of a path that moves. `rows` are those of `time` in the clip's table.
    #[inline(always)]
    pub(crate) fn shift(&self, time: f32, rows: Between) -> Vec3 {
        interpolate(&self.shifts, self.own_rows(time, rows)).truncate()
    }

    /// The [`Hold::turn`], likewise.
    #[inline(always)]
    pub(crate) fn turn(&self, time: f32, rows: Between) -> Option<Quat> {
        let heading = if self.turns { interpolate(&self.points, self.own_rows(time, rows)).w } else { 0.0 };
        (heading != 0.0).then(|| same_bits::about_axis(self.up, heading))
    }

    #[inline(always)]
    fn own_rows(&self, time: f32, rows: Between) -> Between {
        self.timeline.as_ref().map_or(rows, |own| own.locate(time))
    }

    /// What must be taken out of the root to hold it in place.
    #[inline(always)]
    pub(crate) fn hold(&self, time: f32) -> Option<Hold> {
        self.moves().then(|| {
            let rows = self.clip.data.table.timeline.locate(time);
            Hold { place: self.place, shift: self.shift(time, rows), turn: self.turn(time, rows) }
        })
    }
}

#[inline(always)]
fn interpolate(values: &[Vec4], Between { from, to, fraction }: Between) -> Vec4 {
    values[from] + (values[to] - values[from]) * fraction
}

/// When to sample a row. The first of two rows at one time is the value before a jump.
fn moment(times: &[f32], row: usize) -> f32 {
    if times.get(row + 1) == Some(&times[row]) { times[row].next_down() } else { times[row] }
}

/// Times between which the joint at `place` moves straight, or nearly so. A jump has two.
fn times_of(clip: &ClipData, place: usize) -> Vec<f32> {
    /// How many straight pieces stand for one stretch of a spline.
    const SPLINE_PIECES: usize = 16;

    let has_lane = |lanes: u16| lanes >> (place % TILE) & 1 != 0;
    let mut times = Vec::new();
    let mut jumps = Vec::new();
    let mut add = |keys: &[f32], pieces: usize| {
        times.extend(keys.last());
        for &[start, end] in keys.array_windows() {
            jumps.extend((start == end).then_some(end));
            times.extend((0..pieces).map(|piece| start + (end - start) * (piece as f32 / pieces as f32)));
        }
    };
    for property in [Property::Translation, Property::Rotation] {
        if has_lane(clip.tile(place / TILE).runs[property].lanes) {
            add(clip.table.timeline.times(), 1);
        }
        for strand in clip.strands(property, place / TILE).iter().filter(|strand| has_lane(strand.run.lanes)) {
            add(strand.table.timeline.times(), if strand.is_cubic { SPLINE_PIECES } else { 1 });
        }
    }
    super::draft::with_jumps(times, jumps)
}
