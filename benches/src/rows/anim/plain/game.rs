//! The game recipe as a plain loop. The masked clip keeps only its own channels, and the additive one is baked into
//! differences, as an engine's importer would have them.

use glam::{Affine3A, Quat, Vec3};
use rigwork_scene::{ClipId, NodeId};

use super::ik::Chain;
use super::pose::{Channel, Clip, Poser};
use crate::rows::anim::recipe::{ADDITIVE_WEIGHT, Aims, Cast, LOOK_LIMIT, STEP, Start, UPPER_WEIGHT, Uses};

struct Gait {
    clip: Clip,
    duration: f32,
    /// The root's translation, if it has a channel.
    travel: Option<Channel<Vec3>>,
}

impl Gait {
    /// How far along the ground the root has come at `phase`.
    fn travelled(&self, phase: f32) -> Vec3 {
        let Some(travel) = &self.travel else { return Vec3::ZERO };
        (travel.sample(phase * self.duration, Vec3::lerp) - travel.values[0]).with_y(0.0)
    }
}

struct Character {
    placement: Affine3A,
    phase: f32,
    upper_time: f32,
    additive_time: f32,
    weights: [f32; 3],
    goals: ([[Vec3; 2]; 2], Vec3),
}

pub struct Crowd {
    characters: Vec<Character>,
    pub weapons: Vec<Affine3A>,
    gaits: [Gait; 3],
    upper: (Clip, f32),
    additive: (Clip, f32),
    root: usize,
    root_start: [Vec3; 3],
    legs: [Chain; 2],
    neck: Chain,
    forward: Vec3,
    hand: Option<usize>,
    aims: Aims,
    poser: Poser,
    frame: usize,
}

impl Crowd {
    pub fn new(cast: &Cast, uses: Uses, starts: &[Start]) -> Self {
        let nodes = cast.model.nodes();
        let clip = |id: ClipId| {
            let source = &cast.model.assets().clips()[id.index()];
            (Clip::new(source, nodes), source.duration())
        };
        let root = cast.root.index();
        let gaits = cast.gaits.map(clip).map(|(clip, duration)| {
            let travel = clip.translations.iter().find(|channel| channel.joint == root).cloned();
            Gait { clip, duration, travel }
        });

        let mut upper = clip(cast.upper_clip);
        let is_masked = |joint: usize| cast.upper_body.contains(&NodeId::new(joint));
        upper.0.translations.retain(|channel| is_masked(channel.joint));
        upper.0.rotations.retain(|channel| is_masked(channel.joint));
        upper.0.scales.retain(|channel| is_masked(channel.joint));

        let mut additive = clip(cast.additive_clip);
        // Root motion takes the root's travel out of every layer.
        for channel in additive.0.translations.iter_mut().filter(|channel| channel.joint == root) {
            for value in &mut channel.values {
                *value *= Vec3::Y;
            }
        }
        bake(&mut additive.0.translations, |value, first| value - first);
        bake(&mut additive.0.rotations, |value, first| first.conjugate() * value);
        bake(&mut additive.0.scales, |value, first| value / first);

        let character = |start: &Start| Character {
            placement: Affine3A::from_translation(start.position),
            phase: start.phases[0],
            upper_time: start.phases[1] * upper.1,
            additive_time: start.phases[2] * additive.1,
            weights: start.weights,
            goals: Default::default(),
        };
        let rest_root = nodes.transforms()[root].translation;
        Self {
            characters: starts.iter().map(character).collect(),
            weapons: vec![Affine3A::IDENTITY; starts.len()],
            root_start: gaits.each_ref().map(|gait| gait.travel.as_ref().map_or(rest_root, |travel| travel.values[0])),
            gaits,
            upper,
            additive,
            root,
            legs: cast.feet.map(|foot| Chain::new(nodes, foot)),
            neck: Chain::new(nodes, cast.head),
            forward: Affine3A::from(nodes.globals()[cast.head.index()]).inverse().transform_vector3(Vec3::Z),
            hand: cast.gear.filter(|_| uses.weapon).map(|[hand, _]| hand.index()),
            aims: Aims::new(cast),
            poser: Poser::new(cast.instance(uses).nodes()),
            frame: 0,
        }
    }

    pub fn placements(&self) -> impl Iterator<Item = Affine3A> {
        self.characters.iter().map(|character| character.placement)
    }

    /// Goals, clocks and root motion, for every character.
    pub fn advance(&mut self) {
        self.frame += 1;
        let wrapped = |time: f32, end: f32| if time < end { time } else { time - end };
        for (index, character) in self.characters.iter_mut().enumerate() {
            character.goals = self.aims.of(self.frame + index, |point| character.placement.transform_point3(point));
            character.upper_time = wrapped(character.upper_time + STEP, self.upper.1);
            character.additive_time = wrapped(character.additive_time + STEP, self.additive.1);

            let cycle: f32 =
                self.gaits.iter().zip(character.weights).map(|(gait, weight)| gait.duration * weight).sum();
            let before = character.phase;
            character.phase = wrapped(before + STEP / cycle, 1.0);
            let mut motion = Vec3::ZERO;
            for (gait, weight) in self.gaits.iter().zip(character.weights) {
                let lap = if character.phase < before { gait.travelled(1.0) } else { Vec3::ZERO };
                motion += (gait.travelled(character.phase) + lap - gait.travelled(before)) * weight;
            }
            character.placement.translation += character.placement.matrix3 * glam::Vec3A::from(motion);
        }
    }

    /// Writes one character's palette, and places its weapon.
    pub fn pose(&mut self, index: usize, palette: &mut [Affine3A]) {
        let character = &self.characters[index];
        let gaits = self.gaits.iter().zip(character.weights);
        self.poser.mean(gaits.map(|(gait, weight)| (&gait.clip, character.phase * gait.duration, weight)));

        let pose = &mut self.poser.pose[..];
        let start: Vec3 = self.root_start.iter().zip(character.weights).map(|(&start, weight)| start * weight).sum();
        pose[self.root].translation = start.with_y(pose[self.root].translation.y);

        let time = character.upper_time;
        for channel in &self.upper.0.translations {
            let own = &mut pose[channel.joint].translation;
            *own = own.lerp(channel.sample(time, Vec3::lerp), UPPER_WEIGHT);
        }
        for channel in &self.upper.0.rotations {
            let own = &mut pose[channel.joint].rotation;
            *own = own.lerp(channel.sample(time, Quat::lerp), UPPER_WEIGHT);
        }
        for channel in &self.upper.0.scales {
            let own = &mut pose[channel.joint].scale;
            *own = own.lerp(channel.sample(time, Vec3::lerp), UPPER_WEIGHT);
        }

        let time = character.additive_time;
        for channel in &self.additive.0.translations {
            pose[channel.joint].translation += channel.sample(time, Vec3::lerp) * ADDITIVE_WEIGHT;
        }
        for channel in &self.additive.0.rotations {
            pose[channel.joint].rotation *= Quat::IDENTITY.lerp(channel.sample(time, Quat::lerp), ADDITIVE_WEIGHT);
        }
        for channel in &self.additive.0.scales {
            pose[channel.joint].scale *= Vec3::ONE.lerp(channel.sample(time, Vec3::lerp), ADDITIVE_WEIGHT);
        }

        let (feet, gaze) = character.goals;
        for (leg, [target, pole]) in self.legs.iter().zip(feet) {
            leg.reach(pose, character.placement, target, pole);
        }
        self.neck.look(pose, character.placement, self.forward, gaze, LOOK_LIMIT);

        self.poser.write_palette(palette);
        if let Some(hand) = self.hand {
            self.weapons[index] = character.placement * self.poser.globals[hand];
        }
    }
}

fn bake<T: Copy>(channels: &mut [Channel<T>], difference: impl Fn(T, T) -> T) {
    for channel in channels {
        let first = channel.values[0];
        for value in &mut channel.values {
            *value = difference(*value, first);
        }
    }
}
