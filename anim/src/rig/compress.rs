//! Makes a clip smaller, within an error at the skin.
//!
//! The error is measured as in Nicholas Frechette's Animation Compression Library: in model space, through the whole
//! hierarchy, on a shell about each joint that holds the vertices which it moves. Which keys to drop is guessed from each
//! curve alone. The result is then posed beside the original, and a more careful guess follows if it strays too far.

use glam::Vec4;
use rigwork_scene::Mat3x4;

use super::Reach;
use super::flesh::Flesh;
use crate::clip::{Column, Constant, Draft, Precision, slerp};
use crate::pose::Property;
use crate::same_bits;
use crate::stages::{Block, Scope};
use crate::{PreparedClip, Sample, SimdPath, Skeleton};

/// The ways to try in turn, each with the share of the error that any one curve may use up.
const ATTEMPTS: [(Precision, f32); 3] = [(Precision::Shorts, 0.4), (Precision::Shorts, 0.1), (Precision::Floats, 0.1)];
/// Errors are measured at keys and half way between them, so this share of the allowed one is kept for other times.
const RESERVE: f32 = 0.1;
/// The share of a curve's error within which a constant counts as the rest pose.
const NOISE: f32 = 1.0 / 16.0;
/// A clip with fewer moving values has too little to gain.
const FEWEST_VALUES: usize = 128;
/// Measuring poses every joint. That is out of proportion for a clip that moves fewer than one in this many.
const MOST_JOINTS_A_CURVE: usize = 64;
/// No more rows than this are dropped in a run, which keeps the search linear.
const LONGEST_GAP: usize = 32;
/// A joint without vertices may have something attached to it. Its shell is this share of the model's radius.
const LEAST_SHELL: f32 = 0.03;

pub(super) struct Compressor<'a> {
    skeleton: &'a Skeleton,
    /// In model space.
    error: f32,
    /// By joint, in its own space.
    shells: Vec<f32>,
    /// By place, how far in model space a change of one unit can move the skin.
    levers: Vec<Levers>,
    block: Block,
    globals: [Vec<Mat3x4>; 2],
}

#[derive(Clone, Copy, Default)]
struct Levers {
    translation: f32,
    rotation: f32,
    scale: f32,
}

impl<'a> Compressor<'a> {
    pub fn new(skeleton: &'a Skeleton, reach: &Reach, flesh: &Flesh, rest_radius: f32, error: f32) -> Self {
        let with_least = |radius: f32, joint: usize| {
            let least = LEAST_SHELL * rest_radius / reach.stretch(joint);
            if least.is_finite() { radius.max(least) } else { radius }
        };
        let levers = |joint: usize| {
            let branch = with_least(flesh.branch[joint], joint);
            Levers {
                translation: reach.stretch_above(joint),
                // A quaternion changes by half the angle.
                rotation: 2.0 * branch * reach.stretch(joint),
                scale: branch * reach.stretch_above(joint),
            }
        };
        Self {
            skeleton,
            error: error * (1.0 - RESERVE),
            shells: flesh.own.iter().enumerate().map(|(joint, &own)| with_least(own, joint)).collect(),
            levers: (0..skeleton.data.by_place.len())
                .map(|place| skeleton.data.joint_at(place).map(levers).unwrap_or_default())
                .collect(),
            block: Block::default(),
            globals: Default::default(),
        }
    }

    /// The first attempt that keeps within the error, or else the clip at full precision.
    pub fn pack(&mut self, draft: &Draft) -> PreparedClip {
        let exact = draft.pack(self.skeleton, Precision::Floats);
        let curve_count = draft.main.columns.len();
        let is_worth_it = curve_count * draft.main.times.len() >= FEWEST_VALUES
            && curve_count * MOST_JOINTS_A_CURVE >= self.skeleton.joint_count();
        if self.error == 0.0 || !is_worth_it {
            return exact;
        }
        for (precision, share) in ATTEMPTS {
            let clip = self.thinned(draft, self.error * share).pack(self.skeleton, precision);
            if self.keeps_to(&clip, &exact, &draft.main.times) {
                return clip;
            }
        }
        exact
    }

    /// How far a joint's value may be off, if that is to move the skin by no more than `error`.
    fn tolerance(&self, property: Property, place: usize, error: f32) -> f32 {
        let levers = self.levers[place];
        let lever = match property {
            Property::Rotation => levers.rotation,
            Property::Scale => levers.scale,
            _ => levers.translation,
        };
        // What a joint of no size does cannot be seen, but can be asked for.
        if lever > 0.0 { error / lever } else { 0.0 }
    }

    /// Without the curves that hardly move, and the rows that their neighbours reproduce.
    fn thinned(&self, draft: &Draft, error: f32) -> Draft {
        let mut thinned = draft.clone();

        // A column that stays within tolerance of its first value becomes a constant.
        thinned.main.columns.retain(|column| {
            let first = column.values[0];
            let tolerance = self.tolerance(column.property, column.index, error);
            let holds = column.values.iter().all(|&value| same_bits::distance(value, first) <= tolerance);
            if holds {
                thinned.constants.push(Constant { property: column.property, index: column.index, value: first });
            }
            !holds
        });

        // Exporters leave constants a hair off the rest pose, and each would bring its plane into every blend.
        for Constant { property, index, value } in &mut thinned.constants {
            let rest = self.skeleton.data.rest.padded_value(*property, *index);
            if *property != Property::MorphWeight
                && same_bits::distance(*value, rest) <= self.tolerance(*property, *index, error * NOISE)
            {
                *value = rest;
            }
        }

        // From each row that is kept, go on to the furthest one that leaves all in between within tolerance.
        let grid = &mut thinned.main;
        let tolerances: Vec<f32> =
            grid.columns.iter().map(|column| self.tolerance(column.property, column.index, error)).collect();
        let mut kept = vec![0];
        for row in 1..grid.times.len() {
            let from = kept[kept.len() - 1];
            let is_spanned = |(column, &most): (&Column, &f32)| spans(column, &grid.times, from, row + 1, most);
            let can_skip = row + 1 < grid.times.len()
                && row - from < LONGEST_GAP
                && grid.columns.iter().zip(&tolerances).all(is_spanned);
            if !can_skip {
                kept.push(row);
            }
        }
        grid.times = kept.iter().map(|&row| grid.times[row]).collect();
        for column in &mut grid.columns {
            column.values = kept.iter().map(|&row| column.values[row]).collect();
        }
        thinned
    }

    /// Whether `clip` is within the error of `exact` at `times` and half way between them.
    fn keeps_to(&mut self, clip: &PreparedClip, exact: &PreparedClip, times: &[f32]) -> bool {
        let halves = times.array_windows().map(|[start, end]| 0.5 * (start + end));
        let moments: Vec<f32> = times.iter().copied().chain(halves).collect();
        // On the portable path every CPU decides alike, as the peers of a lockstep game need.
        let path = SimdPath::PORTABLE;
        let skeleton = &*self.skeleton.data;
        moments.chunks(path.width()).all(|moments| {
            // Pose both clips, with one moment in each lane.
            for (posed, globals) in [clip, exact].into_iter().zip(&mut self.globals) {
                self.block.begin(path, skeleton, &skeleton.tree);
                for &time in moments {
                    let joints = Scope::first(skeleton.by_place.len(), 0);
                    self.block.add(skeleton, joints).blend(std::iter::once(Sample::new(posed, time, 1.0)));
                }
                self.block.write_globals(skeleton, &skeleton.tree, globals);
            }

            // Compare them joint by joint, leaving out idle lanes.
            let pairs = self.globals[0].iter().zip(&self.globals[1]).take(moments.len() * self.shells.len());
            pairs.zip(self.shells.iter().cycle()).all(|((a, b), &shell)| distance_on_shell(a, b, shell) <= self.error)
        })
    }
}

/// Whether interpolating a column from one row to another gives all rows in between within `tolerance`.
fn spans(column: &Column, times: &[f32], from: usize, to: usize, tolerance: f32) -> bool {
    let [start, end] = [column.values[from], column.values[to]];
    let is_rotation = column.property == Property::Rotation;

    // Sampling needs neighbouring rotations to be on one side, and a short arc apart.
    if is_rotation && (same_bits::dot(start, end) < 0.0 || slerp::arc(start, end) > slerp::SHORT_ARC) {
        return false;
    }
    (from + 1..to).all(|row| {
        let fraction = (times[row] - times[from]) / (times[to] - times[from]);
        let is_jump = times[row] == times[row - 1] || times[row] == times[row + 1];
        let between = || if is_rotation { slerp::slerp(start, end, fraction) } else { start.lerp(end, fraction) };
        !is_jump && same_bits::distance(between(), column.values[row]) <= tolerance
    })
}

/// A bound on how far apart two matrices take any point within `shell` of the origin.
fn distance_on_shell(a: &Mat3x4, b: &Mat3x4, shell: f32) -> f32 {
    let difference =
        Mat3x4 { rows: std::array::from_fn(|row| (Vec4::from(a.rows[row]) - Vec4::from(b.rows[row])).into()) };
    difference.translation().length() + shell * difference.max_stretch()
}
