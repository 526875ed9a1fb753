use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use rigwork_anim::TrackTarget::{Scale, Translation};
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{
    Joint, Mat3x4, PaletteSlot, Pose, Poser, PreparedClip, Sample, SimdPath, Skeleton, Track, Transform,
};
use rigwork_scene::{Channel, Clip, Interpolation, ModelBuilder, Node, NodeId, Property};

use crate::reference::{self, assert_matrix, widen};
use crate::{queries, random};

const UNTOUCHED: Mat3x4 = Mat3x4 { rows: [[9.0; 4]; 3] };

#[test]
fn a_bent_elbow_moves_the_hand() {
    let up = Transform::from_translation(Vec3::Y);
    let hand = Joint::new(Some(1), up).with_inverse_bind(Mat3x4::from_translation(Vec3::Y * -2.0));
    let skeleton = Skeleton::new(&[hand, Joint::new(None, up)]).unwrap();
    assert_eq!((skeleton.order(), skeleton.parent(0), skeleton.rest(1)), (&[1, 0][..], Some(1), up));
    let mut pose = Pose::new(&skeleton);
    pose.set_local(1, Transform { rotation: Quat::from_rotation_z(FRAC_PI_2), ..up });
    for path in SimdPath::available() {
        let mut palette = [UNTOUCHED; 2];
        Poser::with_path(path).batch(&skeleton, &mut palette).push_pose(0, &pose).unwrap();
        assert!(palette[0].transform_point(Vec3::Y * 3.0).abs_diff_eq(Vec3::new(-2.0, 1.0, 0.0), 1e-6), "{path}");
    }
}

#[test]
fn a_long_chain_has_no_cap() {
    let link = |joint: usize| Joint::new(joint.checked_sub(1), Transform::from_translation(Vec3::X));
    let skeleton = Skeleton::new(&(0..3000).map(link).collect::<Vec<_>>()).unwrap();
    for path in SimdPath::available() {
        let mut palette = vec![UNTOUCHED; 3000];
        Poser::with_path(path).batch(&skeleton, &mut palette).push(0, []).unwrap();
        assert_eq!(palette[2999], Mat3x4::from_translation(Vec3::X * 3000.0));
    }
}

#[test]
fn neighbours_in_a_batch_keep_their_own_translations_and_scales() {
    let skeleton = Skeleton::new(&[Joint::new(None, Transform::from_translation(Vec3::X)); 600]).unwrap();
    let targets = [Translation(3), Scale(9), Translation(520), Scale(599), Scale(3)];
    let clips = targets.map(|target| {
        let track = Track::new(target, Interpolation::Step, &[0.0], &[2.0; 3]);
        PreparedClip::new(&skeleton, &[track]).unwrap()
    });
    for path in SimdPath::available() {
        let mut poser = Poser::with_path(path);
        let mut palettes = vec![UNTOUCHED; 600 * 20];
        let mut batch = poser.batch(&skeleton, &mut palettes);
        for (character, clip) in clips.iter().cycle().take(20).enumerate() {
            batch.push(character * 600, [Sample::new(clip, 0.0, 1.0)]).unwrap();
        }
        drop(batch);
        for (index, &matrix) in palettes.iter().enumerate() {
            let target = targets[index / 600 % 5];
            let joint = index % 600;
            let translation = if target == Translation(joint) { Vec3::splat(2.0) } else { Vec3::X };
            let scale = Vec3::splat(if target == Scale(joint) { 2.0 } else { 1.0 });
            assert_eq!(matrix, Transform { translation, scale, ..Transform::IDENTITY }.into(), "{index} on {path}");
        }
    }
}

struct RandomRig {
    parents: Vec<Option<usize>>,
    rest: Vec<Transform>,
    sheared: Vec<Option<Mat3x4>>,
    slots: Vec<PaletteSlot>,
    skeleton: Skeleton,
}

impl RandomRig {
    fn new(rng: &mut Rng, joint_count: usize) -> Self {
        let parents = random::parents(rng, joint_count);
        let rest: Vec<_> = (0..joint_count).map(|_| random::transform(rng)).collect();
        let shear = |rng: &mut Rng| Mat3x4::from(random::transform(rng)) * Mat3x4::from(random::transform(rng));
        let sheared: Vec<_> = (0..joint_count).map(|_| (rng.u8(..8) == 0).then(|| shear(rng))).collect();
        let slot_count = rng.usize(..=joint_count * 2);
        let slots: Vec<_> = (0..slot_count)
            .map(|_| PaletteSlot {
                joint: rng.usize(..joint_count),
                offset: if rng.bool() { shear(rng) } else { Mat3x4::from_translation(random::vector(rng)) },
            })
            .collect();
        let joint = |index: usize| {
            let joint = Joint::new(parents[index], rest[index]);
            sheared[index].map_or(joint, |matrix| joint.with_matrix(matrix))
        };
        let skeleton = Skeleton::with_palette(&(0..joint_count).map(joint).collect::<Vec<_>>(), &slots, &[]).unwrap();
        Self { parents, rest, sheared, slots, skeleton }
    }

    #[track_caller]
    fn assert_palette(&self, palette: &[Mat3x4], samples: &[(&[reference::Keys], f32, f32)], context: &str) {
        let (locals, _) = reference::blend(&self.rest, &[], samples);
        let locals: Vec<_> =
            locals.iter().zip(&self.sheared).map(|(local, fixed)| fixed.map_or(local.matrix(), widen)).collect();
        for (&matrix, slot) in palette.iter().zip(&self.slots) {
            assert_matrix(
                matrix,
                reference::global(&self.parents, &locals, slot.joint) * widen(slot.offset),
                2e-4,
                context,
            );
        }
    }
}

#[test]
fn random_crowds_follow_the_specification() {
    let mut posers: Vec<_> = SimdPath::available().map(Poser::with_path).collect();
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let rig = RandomRig::new(rng, [0, 1, 8, 9, 30][seed as usize % 5]);
        let clips = [(); 2].map(|()| random::clip(rng, rig.rest.len(), 0, 8));
        let prepared = clips.each_ref().map(|clip| reference::prepare(&rig.skeleton, clip));
        let crowd: Vec<_> =
            (0..[0, 1, 8, 19][seed as usize % 4]).map(|_| [rng.f32() * 2.0, rng.f32() * 2.0, rng.f32()]).collect();
        let samples = |[first, second, weight]: [f32; 3]| {
            [Sample::new(&prepared[0], first, 0.5), Sample::new(&prepared[1], second, weight)]
        };
        // Backwards, with a gap after each palette.
        let stride = rig.slots.len() + 1;
        for poser in &mut posers {
            let context = format!("seed {seed} on {}", poser.path());
            let mut out = vec![UNTOUCHED; crowd.len() * stride];
            let mut batch = poser.batch(&rig.skeleton, &mut out);
            for (index, &times) in crowd.iter().enumerate().rev() {
                batch.push(index * stride, samples(times)).unwrap();
            }
            drop(batch);
            for (&times, palette) in crowd.iter().zip(out.chunks(stride)) {
                let authored = [(&clips[0][..], times[0], 0.5), (&clips[1][..], times[1], times[2])];
                rig.assert_palette(palette, &authored, &context);
                assert_eq!(palette[stride - 1], UNTOUCHED, "{context}");
                rig.assert_palette(&palette_in_stages(poser, &rig.skeleton, samples(times)), &authored, &context);
            }
        }
    }
}

fn palette_in_stages(poser: &mut Poser, skeleton: &Skeleton, samples: [Sample; 2]) -> Vec<Mat3x4> {
    let mut pose = Pose::new(skeleton);
    let mut globals = vec![UNTOUCHED; skeleton.joint_count()];
    let mut palette = vec![UNTOUCHED; skeleton.palette_len()];
    poser.sample(samples, &mut pose).unwrap();
    poser.globals(&pose, &mut globals).unwrap();
    poser.palette(skeleton, &globals, &mut palette).unwrap();
    palette
}

#[test]
fn a_skeleton_from_nodes_follows_their_layout() {
    let mut model = queries::bendable_square();
    let spare = model.nodes_mut().add(Node::new("spare")).unwrap();
    model.nodes_mut().remove(spare).unwrap();
    let skeleton = Skeleton::from_nodes(model.nodes());
    assert_eq!((skeleton.joint_count(), skeleton.rest_morph_weights()), (model.nodes().id_count(), &[0.0][..]));

    let tip = model.nodes().find("tip").unwrap();
    let mesh = model.nodes().find("square").unwrap();
    let channels = vec![
        Channel::new(tip, Property::Translation, Interpolation::Linear, [0.0, 2.0], [0.0, 0.0, 0.0, 0.0, 4.0, 0.0]),
        // One weight more than the mesh has, a node without any, and a node that was added later.
        Channel::new(mesh, Property::MorphWeights, Interpolation::Linear, [0.0, 2.0], [0.0, 7.0, 1.0, 7.0]),
        Channel::new(tip, Property::MorphWeights, Interpolation::Linear, [0.0], [1.0]),
        Channel::new(NodeId::new(99), Property::Scale, Interpolation::Step, [3.0], [0.0; 3]),
    ];
    let clip = PreparedClip::from_clip(&skeleton, &Clip::new("", channels)).unwrap();
    assert_eq!(clip.duration(), 3.0);
    let mut poser = Poser::new();
    let mut pose = Pose::new(&skeleton);
    let mut palette = [UNTOUCHED; 2];
    poser.sample([Sample::new(&clip, 0.5, 1.0)], &mut pose).unwrap();
    poser.batch(&skeleton, &mut palette).push_pose(0, &pose).unwrap();
    assert_eq!((palette, pose.morph_weights()), ([Mat3x4::IDENTITY, Mat3x4::from_translation(Vec3::Y)], &[0.25][..]));

    assert_eq!(Skeleton::from_nodes(ModelBuilder::new().build().unwrap().nodes()).palette_len(), 0);
}
