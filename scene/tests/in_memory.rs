//! From bytes to draws with no file, clock or thread. `scripts/targets` runs it on WebAssembly, where each would trap.

use rigwork_scene::glam::Vec3;
use rigwork_scene::{BatchOptions, Batcher, ErrorKind, Loader, Mat3x4, Model, Scene, View};

/// The material library is missing, which is only a warning.
const SQUARE: &[u8] = b"mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

#[test]
fn a_model_is_read_written_read_again_and_batched() {
    let glb = Loader::new().load_bytes(SQUARE, "square.obj").unwrap().to_glb().unwrap();
    let model = Loader::new().load_bytes(glb.bytes(), "square.glb").unwrap();
    assert_eq!(model.assets().meshes()[0].triangle_count(), 2);

    let mut scene = Scene::new();
    for x in [-1.0, 0.0, 500.0, 1.0] {
        scene.add(model.instance().at(Vec3::X * x));
    }
    let mut view = View::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
    let mut batcher = Batcher::new();
    let room = batcher.group(&view.cull(&scene, 1.0)).unwrap();
    batcher.finish_poses(&scene, &mut vec![Mat3x4::IDENTITY; room.matrices], &mut vec![0.0; room.weights]);
    batcher.plan(&scene, BatchOptions::default()).unwrap();
    assert_eq!(batcher.batches().iter().map(|batch| batch.visible.len()).collect::<Vec<_>>(), [3]);
}

#[test]
fn a_path_that_leads_nowhere_is_an_error() {
    assert_eq!(Model::load("absent/square.obj").unwrap_err().kind(), ErrorKind::Io);
    let glb = Loader::new().load_bytes(SQUARE, "square.obj").unwrap().to_glb().unwrap();
    assert_eq!(glb.save("absent/square.glb").unwrap_err().kind(), ErrorKind::Io);
}
