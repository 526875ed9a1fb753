use fastrand::Rng;
use rigwork_anim::glam::Vec3;
use rigwork_anim::{Joint, Mat3x4, PaletteSlot, Pose, PosedMeshes, Poser, Ray, Sample, SimdPath, Skeleton};
use rigwork_scene::Scene;

use crate::{queries, random, reference};

#[track_caller]
fn assert_free_once_warm(mut frame: impl FnMut()) {
    frame();
    assert_eq!(allocation_counter::measure(frame).count_total, 0);
}

#[test]
fn posing_allocates_nothing_once_warm() {
    let rng = &mut Rng::with_seed(1);
    let joints: Vec<_> =
        random::parents(rng, 20).into_iter().map(|parent| Joint::new(parent, random::transform(rng))).collect();
    let slots: Vec<_> = (0..20).map(|joint| PaletteSlot { joint, offset: Mat3x4::IDENTITY }).collect();
    let skeleton = Skeleton::with_palette(&joints, &slots, &[0.0; 3]).unwrap();
    let clips: Vec<_> = (0..6).map(|_| reference::prepare(&skeleton, &random::clip(rng, 20, 3, 8))).collect();
    let samples = clips.iter().map(|clip| Sample::new(clip, 0.7, 1.0));
    let mut pose = Pose::new(&skeleton);
    let mut copy = Pose::new(&skeleton);
    let mut palettes = vec![Mat3x4::IDENTITY; 200];
    for mut poser in SimdPath::available().map(Poser::with_path) {
        assert_free_once_warm(|| {
            poser.sample(samples.clone(), &mut pose).unwrap();
            poser.sample_morph_weights(&skeleton, samples.clone(), &mut [0.0; 3]).unwrap();
            copy.clone_from(&pose);
            let mut batch = poser.batch(&skeleton, &mut palettes);
            for character in 0..9 {
                batch.push(character * 20, samples.clone()).unwrap();
            }
            batch.push_pose(180, &copy).unwrap();
        });
    }
}

#[test]
fn morphing_skinning_and_ray_casts_allocate_nothing_once_warm() {
    let mut scene = Scene::new();
    let mut meshes = PosedMeshes::new();
    let id = scene.add(queries::bendable_square().instance());
    scene[id].nodes_mut().morph_weights_mut()[0] = 1.0;
    assert_free_once_warm(|| {
        meshes.for_each_part(&scene[id], 0, |part| assert_eq!(part.vertices.normals.len(), 4)).unwrap();
        assert!(meshes.raycast(&scene, Ray::new(Vec3::splat(0.5), Vec3::NEG_Z)).unwrap().is_some());
    });
}
