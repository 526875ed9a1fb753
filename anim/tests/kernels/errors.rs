use rigwork_anim::DataErrorKind::{Cycle, Length, NotFinite, Order, OtherSkeleton, OutOfRange};
use rigwork_anim::TrackTarget::{MorphWeights, Scale};
use rigwork_anim::glam::Vec3;
use rigwork_anim::{
    DataError, DataErrorKind, Deformer, InfluenceSet, Interpolation, Joint, Mat3x4, MorphTarget, PaletteSlot, Pose,
    Poser, PreparedClip, PreparedMorphs, PreparedSkin, Sample, Skeleton, Track, Transform, Vertices, VerticesMut,
};

#[track_caller]
fn assert_fails<T>(result: Result<T, DataError>, kind: DataErrorKind, message: &str) {
    let error = result.err().expect("it should fail");
    assert_eq!((error.kind(), error.to_string().as_str()), (kind, message));
}

fn under(parent: Option<usize>) -> Joint {
    Joint::new(parent, Transform::IDENTITY)
}

#[test]
fn a_bad_skeleton_names_the_joint() {
    assert_fails(Skeleton::new(&[under(Some(1))]), OutOfRange, "joint 0: parent 1 does not exist; there are 1");
    assert_fails(
        Skeleton::new(&[under(None), under(Some(2)), under(Some(1))]),
        Cycle,
        "joint 1: its parents form a loop",
    );
    let lost = Joint::new(None, Transform::from_translation(Vec3::NAN));
    assert_fails(Skeleton::new(&[lost]), NotFinite, "joint 0: rest transform: number 0 is NaN");
    let slot = PaletteSlot { joint: 0, offset: Mat3x4::IDENTITY };
    assert_fails(
        Skeleton::with_palette(&[], &[slot], &[]),
        OutOfRange,
        "palette slot 0: joint 0 does not exist; there are 0",
    );
}

#[test]
fn a_bad_clip_names_the_track() {
    let skeleton = Skeleton::new(&[under(None)]).unwrap();
    let clip = |target, times: &[f32], values: &[f32]| {
        PreparedClip::new(&skeleton, &[Track::new(target, Interpolation::Linear, times, values)])
    };
    assert_fails(clip(Scale(1), &[0.0], &[1.0; 3]), OutOfRange, "track 0: joint 1 does not exist; there are 1");
    assert_fails(clip(Scale(0), &[0.0], &[1.0; 4]), Length, "track 0: values: 4 given, 3 needed");
    assert_fails(clip(Scale(0), &[1.0, 0.0], &[1.0; 6]), Order, "track 0: key 1 is earlier than key 0");
    assert_fails(clip(Scale(0), &[f32::INFINITY], &[1.0; 3]), NotFinite, "track 0: times: number 0 is inf");
    let weights = MorphWeights { first: 0, count: 2 };
    assert_fails(clip(weights, &[0.0], &[1.0; 2]), OutOfRange, "track 0: morph weight 1 does not exist; there are 0");
    assert!(clip(MorphWeights { first: usize::MAX, count: 2 }, &[0.0], &[1.0; 2]).is_err());
}

#[test]
fn posing_refuses_what_does_not_fit_and_writes_nothing() {
    let [skeleton, other] = [(); 2].map(|()| Skeleton::new(&[under(None)]).unwrap());
    let foreign_clip = PreparedClip::rest(&other);
    let foreign = Sample::new(&foreign_clip, 0.0, 1.0);
    let marked = Mat3x4::from_translation(Vec3::ONE);
    let mut poser = Poser::new();
    let mut out = [marked];
    let mut batch = poser.batch(&skeleton, &mut out);
    assert_fails(batch.push(1, []), Length, "matrices of output: 1 given, 2 needed");
    assert!(batch.push(usize::MAX, []).is_err());
    assert_fails(batch.push(0, [foreign]), OtherSkeleton, "a clip was made for another skeleton");
    assert_fails(batch.push_pose(0, &Pose::new(&other)), OtherSkeleton, "the pose was made for another skeleton");
    drop(batch);
    assert_eq!(out, [marked]);
    assert_fails(poser.globals(&Pose::new(&skeleton), &mut []), Length, "matrices of output: 0 given, 1 needed");
    assert_fails(poser.palette(&skeleton, &[], &mut out), Length, "model-space matrices: 0 given, 1 needed");
    assert_fails(skeleton.sample_joint(1, []), OutOfRange, "joint 1 does not exist; there are 1");
}

#[test]
fn deforming_refuses_what_does_not_fit() {
    let set = |weights| InfluenceSet { joints: vec![[0, 2, 0, 0]], weights };
    assert_fails(PreparedSkin::new(&[]), Length, "influence sets: 0 given, 1 needed");
    assert_fails(PreparedSkin::new(&[set(vec![])]), Length, "influence set 0: weights: 0 given, 1 needed");
    let mut target = MorphTarget::new("", vec![[1.0; 3]; 2]);
    assert_fails(PreparedMorphs::new(1, &[target.clone()]), Length, "morph target 0: positions: 2 given, 1 needed");
    target.vertices = Some(vec![0, 5]);
    assert_fails(PreparedMorphs::new(5, &[target]), OutOfRange, "morph target 0: vertex 5 does not exist; there are 5");

    let skin = PreparedSkin::new(&[set(vec![[0.25; 4]])]).unwrap();
    let mut deformer = Deformer::new();
    let source = Vertices { positions: &[[0.0; 3]], ..Vertices::default() };
    let short = deformer.skin(&skin, &[Mat3x4::IDENTITY; 2], source, VerticesMut::default());
    assert_fails(short, Length, "matrices of the palette: 2 given, 3 needed");
    let normals = VerticesMut { normals: &mut [[0.0; 3]], ..VerticesMut::default() };
    assert_fails(deformer.skin(&skin, &[Mat3x4::IDENTITY; 3], source, normals), Length, "normals: 0 given, 1 needed");
    let morphs = PreparedMorphs::new(1, &[]).unwrap();
    assert_fails(
        deformer.morph(&morphs, &[1.0], source, VerticesMut::default()),
        Length,
        "morph weights: 1 given, 0 needed",
    );
}
