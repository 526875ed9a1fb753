//! The built-in character keeps the promises in its documentation.

use glam::Vec3;
use rigwork_anim::{Animator, PosedMeshes, Rig};
use rigwork_scene::{Loader, Model, ModelInstance, TextureSlot};

const STEPS: usize = 90;

/// The character at even steps through `clip`, and the seconds between them.
fn poses(model: &Model, clip: &str) -> (Vec<ModelInstance>, f32) {
    let step = model.assets().clips()[model.assets().find_clip(clip).unwrap().index()].duration() / STEPS as f32;
    let mut animator = Animator::new(&Rig::new(model));
    animator.play(clip).unwrap();
    let pose = |index: usize| {
        let mut instance = model.instance();
        animator.seek(clip, index as f32 * step).unwrap();
        animator.update(0.0, &mut instance).unwrap();
        instance
    };
    ((0..=STEPS).map(pose).collect(), step)
}

fn joint(instance: &ModelInstance, name: &str) -> Vec3 {
    instance.nodes().get(instance.nodes().find(name).unwrap()).unwrap().global().translation()
}

#[test]
fn it_is_one_skinned_textured_part_with_a_face() {
    let model = rigwork::character();
    model.validate().unwrap();
    let [part] = model.nodes().layout().parts(0) else { panic!("a crowd should be one draw") };
    let mesh = &model.assets().meshes()[0];
    let material = &model.assets().materials()[0];
    assert!(part.skinned && part.palette.len() >= 50);
    assert!((5000..6500).contains(&mesh.triangle_count()), "{}", mesh.triangle_count());
    assert_eq!(mesh.morph_names(), ["Smile", "Blink", "Wink", "Surprise", "Frown"]);
    assert!(mesh.geometry().unwrap().morph_targets.iter().all(|target| !target.positions.is_empty()));
    assert!(material.texture(TextureSlot::BaseColor).is_some() && material.texture(TextureSlot::TintMask).is_some());
}

#[test]
fn it_survives_export_and_the_loader() {
    let model = rigwork::character();
    let glb = model.to_glb().unwrap();
    assert_eq!(glb.warnings(), []);
    let copy = Loader::new().strict(true).load_bytes(glb.bytes(), "panda.glb").unwrap();
    copy.validate().unwrap();
    let ours = model.assets();
    let theirs = copy.assets();
    assert!(ours.materials() == theirs.materials() && ours.skins() == theirs.skins() && ours.clips() == theirs.clips());
    assert!(ours.images().iter().zip(theirs.images()).all(|(a, b)| a.pixels().unwrap() == b.pixels().unwrap()));
    let [ours, theirs] = [ours, theirs].map(|assets| assets.meshes()[0].geometry().unwrap());
    assert!(ours.positions == theirs.positions && ours.morph_targets == theirs.morph_targets);
    let volume = |model: &Model| PosedMeshes::new().surface(&poses(model, "Run").0[20]).unwrap().volume;
    assert!(volume(&model) > 0.1 && (volume(&model) - volume(&copy)).abs() < 1e-6);
}

#[test]
fn clips_loop_and_feet_neither_sink_nor_slide() {
    let model = rigwork::character();
    let mut meshes = PosedMeshes::new();
    for (clip, speed) in [("Idle", 0.0), ("Wave", 0.0), ("Walk", 0.75), ("Run", 2.2)] {
        let (poses, step) = poses(&model, clip);
        assert_eq!(poses[0].nodes().transforms(), poses[STEPS].nodes().transforms(), "{clip} should loop");
        for pose in poses.iter().step_by(4) {
            let lowest = meshes.surface(pose).unwrap().bounds.min.y;
            assert!(lowest > -0.003 && (clip == "Run" || lowest < 0.004), "{clip} stands at {lowest}");
        }
        let rest = joint(&model.instance(), "LeftToes");
        let toes: Vec<Vec3> = poses.iter().map(|pose| joint(pose, "LeftToes")).collect();
        let planted: Vec<_> = toes.windows(2).filter(|pair| pair.iter().all(|at| at.y < rest.y + 0.001)).collect();
        assert!(planted.len() > STEPS / 5, "{clip} plants a foot for {} steps", planted.len());
        for pair in planted {
            let slip = (pair[1] - pair[0] + Vec3::Z * speed * step).length();
            assert!(slip < 0.0015, "{clip} slips by {slip} at {}", pair[0]);
        }
    }
}

#[test]
fn arms_swing_against_the_legs_and_the_wave_raises_a_hand() {
    let model = rigwork::character();
    for clip in ["Walk", "Run"] {
        let (poses, _) = poses(&model, clip);
        for pose in [&poses[0], &poses[STEPS / 2]] {
            let lead = |name: &str| joint(pose, &format!("Left{name}")).z - joint(pose, &format!("Right{name}")).z;
            assert!(lead("Foot") * lead("Hand") < -0.05, "{clip}");
        }
    }
    let waving = &poses(&model, "Wave").0[STEPS / 2];
    assert!(joint(waving, "RightHand").y > joint(waving, "RightUpperArm").y + 0.05);
}

#[test]
fn its_triangles_suit_a_vertex_cache_and_its_vertices_come_in_order_of_use() {
    let model = rigwork::character();
    let geometry = model.assets().meshes()[0].geometry().unwrap();
    let mut cache = std::collections::VecDeque::new();
    let mut misses = 0;
    let mut seen = 0;
    for vertex in geometry.triangles().flatten() {
        assert!(vertex <= seen);
        seen = seen.max(vertex + 1);
        if !cache.contains(&vertex) {
            misses += 1;
            cache.push_front(vertex);
            cache.truncate(16);
        }
    }
    let share = f64::from(misses) / f64::from(seen);
    assert!(share <= 1.35, "{share}");
}
