//! Tight limits, and the way from bytes to a posed model.

use rigwork_anim::{Animator, PosedMeshes, Retarget, Rig};
use rigwork_scene::{Limits, Loader, MemoryResolver};

/// What comes before and after the first `marker`. Without one, everything comes before.
pub fn split<'a>(input: &'a [u8], marker: &[u8]) -> (&'a [u8], Option<&'a [u8]>) {
    match input.windows(marker.len()).position(|window| window == marker) {
        Some(at) => (&input[..at], Some(&input[at + marker.len()..])),
        None => (input, None),
    }
}

/// A loader that reads nothing from disk, with limits that keep each run short.
pub fn loader(files: MemoryResolver) -> Loader {
    let mut limits = Limits::default();
    limits.max_elements = 1 << 16;
    limits.max_decoded_bytes = 4 << 20;
    limits.max_image_side = 256;
    Loader::new().resolver(files).limits(limits).decode_images(true)
}

/// A refusal is fine. A model that loads must keep its invariants, and pose and lend its clips without a panic.
pub fn load_and_pose(loader: &Loader, bytes: &[u8]) {
    let Ok(model) = loader.load_bytes(bytes, "model") else { return };
    model.validate().expect("a loaded model keeps its invariants");
    model.bounds();
    let mut instance = model.instance();
    let mut meshes = PosedMeshes::new();
    meshes.surface(&instance).expect("a loaded model can be measured");

    let rig = Rig::new(&model);
    let mut animator = Animator::new(&rig);
    for clip in 0..rig.clip_count().min(3) {
        animator.crossfade(clip, 0.5).expect("the clip exists");
        animator.update(0.37, &mut instance).expect("a loaded model can be posed");
        meshes.surface(&instance).expect("a posed model can be measured");
    }
    if let Some(clip) = model.assets().clips().first() {
        _ = Retarget::by_roles(&model, &model).clip(clip);
    }
}
