//! One character's springs in motion.
//!
//! Each bone's tip is a particle that keeps its speed, is pulled toward where the pose has it, and is then put back at the
//! bone's length and outside the colliders. Pulling and then projecting cannot overshoot, so no stiffness is unstable.
//!
//! A chain is worked out in the space of its *anchor*: where its top is, turned as that bone's parent is. The anchor's
//! motion since the last frame is taken off the particles a little in each step. For a teleport it is simply left out.

use glam::{Quat, Vec3};
use rigwork_scene::Mat3x4;

use super::Springs;
use super::plan::{Chain, SpringJoint, SpringPlan};
use super::rigid::Rigid;
use crate::animator_error::Result;
use crate::pose::Tree;
use crate::reuse::clone_by_field;
use crate::same_bits::Rotation;
use crate::saved::{Input, Saved, check, saved_struct};
use crate::simd::quaternion::least_single_turn;
use crate::{AnimatorError, AnimatorErrorKind, same_bits};

/// The rate that a spring's numbers are stated at. No step is longer than one of its frames.
const STEPS_A_SECOND: f32 = 60.0;
/// A longer frame counts as this long, so that a hitch costs little.
const LONGEST_FRAME: f32 = 0.25;
/// A shorter one is saved up, since it would show only rounding.
const SHORTEST_FRAME: f32 = 1e-4;
/// The share of a step that a frame may be over without being split, so that rounding does not split one of exactly a step.
const STEP_LEEWAY: f32 = 0.01;
/// In radians a second, the turning that is taken for a teleport.
const TELEPORT_TURN: f32 = 40.0;
/// In the model's units a second, the speed below which a tip is at rest.
const AT_REST: f32 = 1e-3;

#[derive(Debug)]
pub(crate) struct Swing {
    pub springs: Springs,
    /// Since they were last swung.
    seconds: f32,
    /// By chain, relative to its centre. `None` until it is first swung.
    anchors: Vec<Option<Rigid>>,
    particles: Vec<Particle>,
    pub is_moving: bool,
    /// Whether it turns a joint that no clip does.
    pub is_loose: bool,
}

clone_by_field!(Swing { springs, seconds, anchors, particles, is_moving, is_loose });

/// In the space of its chain's anchor.
#[derive(Debug, Clone, Copy, Default)]
struct Particle {
    tip: Vec3,
    velocity: Vec3,
    /// What that does to its bone, in the space of the bone's parent.
    turn: Quat,
}

saved_struct!(Particle { tip, velocity, turn });

#[derive(Default)]
pub(crate) struct SwingScratch {
    /// For one chain, in the space of its anchor.
    bones: Vec<Bone>,
    capsules: Vec<([Vec3; 2], f32)>,
    /// By joint, where the springs take what it carries, relative to the instance's origin.
    carried: Vec<Rigid>,
}

/// What holds for a bone throughout a frame.
struct Bone {
    /// As the pose has them.
    head: Vec3,
    axis: Vec3,
    radius: f32,
    /// What one step does: the share of the speed that it keeps, and the speeds that it adds.
    kept: f32,
    stiffness: f32,
    gravity: Vec3,
    /// From the last step: where the springs above it and its own take what it carries.
    carried: [Rigid; 2],
}

/// A character's pose before its springs.
struct Unswung<'a> {
    tree: &'a Tree,
    globals: &'a [Mat3x4],
    /// The placement, without and with only its translation.
    turned: Mat3x4,
    origin: Vec3,
    scale: f32,
}

impl Unswung<'_> {
    /// From a bone's space to the world's, relative to the instance's origin. `None` is the model.
    fn matrix(&self, bone: Option<usize>) -> Mat3x4 {
        bone.and_then(|bone| self.globals.get(bone)).map_or(self.turned, |&global| self.turned * global)
    }

    fn point(&self, (bone, point): (usize, Vec3)) -> Vec3 {
        self.turned.transform_point(self.globals.get(bone).map_or(point, |global| global.transform_point(point)))
    }
}

impl Swing {
    pub fn new(springs: &Springs) -> Self {
        Self {
            springs: springs.clone(),
            seconds: 0.0,
            anchors: vec![None; springs.plan.chains.len()],
            particles: vec![Particle::default(); springs.plan.joints.len()],
            is_moving: true,
            is_loose: true,
        }
    }

    pub fn reset(&mut self) {
        self.anchors.fill(None);
        self.particles.fill(Particle::default());
        self.is_moving = true;
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        self.seconds = (self.seconds + seconds).min(LONGEST_FRAME);
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.seconds >= SHORTEST_FRAME
    }

    /// Each joint's place, and its turn in the space of its parent.
    pub fn turns(&self) -> impl Iterator<Item = (usize, Quat)> {
        self.springs.plan.joints.iter().zip(&self.particles).map(|(joint, particle)| (joint.place, particle.turn))
    }

    /// Lets the time pass that is due, for a character whose pose without springs has these model-space matrices.
    pub fn run(&mut self, tree: &Tree, globals: &[Mat3x4], placement: &Mat3x4, scratch: &mut SwingScratch) {
        let turned = Mat3x4::from_linear_translation(placement.linear(), Vec3::ZERO);
        let unswung =
            Unswung { tree, globals, turned, origin: placement.translation(), scale: placement.max_stretch() };
        let plan = &*self.springs.plan;
        let seconds = std::mem::take(&mut self.seconds);
        scratch.carried.clear();
        self.is_moving = false;
        for (chain, anchor) in plan.chains.iter().zip(&mut self.anchors) {
            let particles = &mut self.particles[chain.joints.clone()];
            let was_placed = anchor.is_some();
            swing_chain(plan, chain, &unswung, seconds, anchor, particles, scratch);

            // A chain that has overflowed starts afresh.
            let is_finite = |own: &Particle| own.tip.is_finite() && own.velocity.is_finite() && own.turn.is_finite();
            if !particles.iter().all(is_finite) || anchor.is_some_and(|anchor| !anchor.is_finite()) {
                particles.fill(Particle::default());
                *anchor = None;
            }
            self.is_moving |=
                !was_placed || particles.iter().any(|own| own.velocity.length() > AT_REST * unswung.scale);
        }
    }

    pub fn put(&self, out: &mut Vec<u8>) {
        self.springs.fingerprint().put(out);
        (self.seconds, self.is_moving).put(out);
        self.anchors.put(out);
        self.particles.put(out);
    }

    /// `springs` are those of the animator that is being loaded into.
    pub fn take(input: &mut Input, springs: Option<&Springs>) -> Result<Self> {
        let saved: u64 = input.take()?;
        let springs = springs.filter(|springs| springs.fingerprint() == saved).ok_or_else(|| {
            AnimatorError::new(AnimatorErrorKind::OtherRig, "it had springs that this animator has not been given")
        })?;
        let (seconds, is_moving) = input.take()?;
        let swing = Self { seconds, is_moving, anchors: input.take()?, particles: input.take()?, ..Self::new(springs) };
        let is_valid = (0.0..=LONGEST_FRAME).contains(&seconds)
            && swing.anchors.len() == springs.plan.chains.len()
            && swing.particles.len() == springs.plan.joints.len()
            && swing.particles.iter().all(|particle| particle.turn.is_normalized());
        check(is_valid, "a spring").map(|()| swing)
    }
}

fn swing_chain(
    plan: &SpringPlan,
    chain: &Chain,
    unswung: &Unswung,
    seconds: f32,
    last_anchor: &mut Option<Rigid>,
    particles: &mut [Particle],
    scratch: &mut SwingScratch,
) {
    // Find the anchor as the pose has it, and then where the springs above take it.
    let joints = &plan.joints[chain.joints.clone()];
    let top = joints[0].bone;
    let posed =
        Rigid { position: unswung.point((top, Vec3::ZERO)), ..Rigid::of(&unswung.matrix(unswung.tree.parent(top))) };
    let anchor = chain.hangs_from.map_or(posed, |above| scratch.carried[above] * posed);
    let from_center = match chain.center {
        Some(center) => Rigid::of(&unswung.matrix(Some(center.index()))).toward(&anchor),
        None => Rigid { position: anchor.position + unswung.origin, ..anchor },
    };

    // Cut the frame into equal steps.
    let steps = ((seconds * STEPS_A_SECOND - STEP_LEEWAY).ceil() as usize).max(1);
    let step = seconds / steps as f32;
    scratch.gather(chain, joints, unswung, [posed.inverse(), anchor.inverse()], step);

    // Find how the anchor has moved, unless that was a teleport. On the first frame the tips start where the pose has
    // them.
    let fastest = plan.teleport_speed * unswung.scale;
    let motion = match last_anchor.replace(from_center) {
        Some(last) => Some(last.toward(&from_center)).filter(|motion| {
            motion.position.length() <= fastest * seconds
                && 2.0 * motion.rotation.xyz().length() <= TELEPORT_TURN * seconds
        }),
        None => {
            for (particle, bone) in particles.iter_mut().zip(&scratch.bones) {
                particle.tip = bone.head + bone.axis;
            }
            None
        }
    };

    // In each step the anchor makes its share of that motion, and leaves the tips behind.
    for index in 0..steps {
        if let Some(motion) = motion {
            let [before, after] = [index, index + 1].map(|index| motion.part(index as f32 / steps as f32));
            let left_behind = after.toward(&before);
            for particle in &mut *particles {
                particle.tip = left_behind.apply(particle.tip);
                particle.velocity = left_behind.rotation.turn(particle.velocity);
            }
        }
        scratch.take_step(particles, step, fastest);
    }

    // Turn the tips into rotations that the pose can take, each in the space of its bone's parent.
    for ((joint, bone), particle) in joints.iter().zip(&scratch.bones).zip(particles) {
        let [above, own] = bone.carried;
        let swung = above.rotation.conjugate().turn(own.rotation.turn(bone.axis));
        particle.turn =
            unswung.matrix(unswung.tree.parent(joint.bone)).try_inverse().map_or(Quat::IDENTITY, |inverse| {
                let [from, to] =
                    [bone.axis, swung].map(|direction| inverse.transform_vector(posed.rotation.turn(direction)));
                least_single_turn(from, to)
            });
        scratch.carried.push(anchor * own * posed.inverse());
    }
}

impl SwingScratch {
    /// The first of `to_anchor` is for the chain's own bones, and the second for what the springs above it do not move.
    fn gather(&mut self, chain: &Chain, joints: &[SpringJoint], unswung: &Unswung, to_anchor: [Rigid; 2], step: f32) {
        let [from_pose, from_world] = to_anchor;
        self.bones.clear();
        for joint in joints {
            // A step of any length ends at the speed that the same time in whole frames would.
            let frames = step * STEPS_A_SECOND;
            let kept = same_bits::pow(1.0 - joint.spring.drag, frames);
            let gain = unswung.scale * if kept < 1.0 { (1.0 - kept) / joint.spring.drag } else { frames };
            let head = from_pose.apply(unswung.point((joint.bone, Vec3::ZERO)));
            self.bones.push(Bone {
                head,
                axis: from_pose.apply(unswung.point(joint.tail)) - head,
                radius: joint.spring.radius * unswung.scale,
                kept,
                stiffness: joint.spring.stiffness * gain,
                gravity: from_world.rotation.turn(joint.spring.gravity) * gain,
                carried: Default::default(),
            });
        }
        self.capsules.clear();
        for collider in &chain.colliders {
            let ends = collider.ends.map(|end| from_world.apply(unswung.point((collider.bone.index(), end))));
            self.capsules.push((ends, collider.radius * unswung.scale));
        }
    }

    fn take_step(&mut self, particles: &mut [Particle], step: f32, fastest: f32) {
        let mut above = Rigid::default();
        for (bone, particle) in self.bones.iter_mut().zip(particles) {
            // The bone as the pose has it, carried along by the springs above it.
            let head = above.apply(bone.head);
            let axis = above.rotation.turn(bone.axis);
            let at_length = |point: Vec3| head + (point - head).try_normalize().map_or(axis, |way| way * axis.length());

            // Move the tip freely, and put it back at the bone's length.
            let velocity = particle.velocity * bone.kept + axis.normalize_or_zero() * bone.stiffness + bone.gravity;
            let mut tip = at_length(particle.tip + velocity * step);

            // Push it out of each collider that it has entered.
            for &(ends, radius) in &self.capsules {
                let nearest = nearest_between(ends, tip);
                if tip.distance(nearest) < radius + bone.radius {
                    tip = at_length(nearest + (tip - nearest).normalize_or_zero() * (radius + bone.radius));
                }
            }
            // A pose that jumps within a short frame must not fling the tip.
            particle.velocity = ((tip - particle.tip) / step).clamp_length_max(fastest);
            particle.tip = tip;

            // Turn the bone to its tip, which carries the next one along.
            let rotation = least_single_turn(axis, tip - head).after(above.rotation).unit();
            bone.carried = [above, Rigid { rotation, position: head - rotation.turn(bone.head) }];
            above = bone.carried[1];
        }
    }
}

/// The point of a line's stretch that is nearest to `point`.
fn nearest_between([start, end]: [Vec3; 2], point: Vec3) -> Vec3 {
    let line = end - start;
    let share = (point - start).dot(line) / line.length_squared();
    if share > 0.0 { start + line * share.min(1.0) } else { start }
}
