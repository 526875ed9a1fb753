//! The calls of rigwork.h that the row makes, declared as a C program sees them. A handle passes as its 64 bits do.

use std::ffi::{c_char, c_void};
use std::ptr::null;

// Links the library, which has no Rust API.
use rigwork_c as _;
use rigwork_scene::Mat3x4;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Playback {
    pub clip: u32,
    pub weight: f32,
    pub time: f32,
}

unsafe extern "C" {
    fn rigwork_model_load_memory(
        bytes: *const u8,
        length: usize,
        path: *const c_char,
        options: *const c_void,
        model: &mut u64,
    ) -> i32;
    fn rigwork_rig_create(model: u64, rig: &mut u64) -> i32;
    fn rigwork_scene_create(scene: &mut u64) -> i32;
    fn rigwork_scene_add(scene: u64, model: u64, placements: *const Mat3x4, count: usize, instances: *mut u64) -> i32;
    fn rigwork_crowd_attach(scene: u64, instances: *const u64, count: usize, rig: u64) -> i32;
    fn rigwork_crowd_start(
        scene: u64,
        instances: *const u64,
        count: usize,
        playbacks: *const Playback,
        fade: f32,
    ) -> i32;
    fn rigwork_crowd_pose(
        scene: u64,
        instances: *const u64,
        count: usize,
        palettes: *mut Mat3x4,
        palette_length: u32,
        weights: *mut f32,
        weight_count: u32,
    ) -> i32;
    safe fn rigwork_crowd_advance(scene: u64, seconds: f32) -> i32;
    safe fn rigwork_model_destroy(model: u64) -> i32;
    safe fn rigwork_rig_destroy(rig: u64) -> i32;
    safe fn rigwork_scene_destroy(scene: u64) -> i32;
}

pub struct Crowd {
    scene: u64,
    instances: Vec<u64>,
}

#[track_caller]
fn check(result: i32) {
    assert_eq!(result, 0, "a call of the C API failed");
}

impl Crowd {
    /// Each list of `playbacks` has one clip for every character.
    pub fn new(glb: &[u8], playbacks: &[Vec<Playback>; 2]) -> Self {
        let count = playbacks[0].len().min(playbacks[1].len());
        let mut crowd = Self { scene: 0, instances: vec![0; count] };
        let mut model = 0;
        let mut rig = 0;
        // SAFETY: Each pointer is null where the header allows it, or to as many elements as the count beside it.
        unsafe {
            check(rigwork_model_load_memory(glb.as_ptr(), glb.len(), c"character.glb".as_ptr(), null(), &mut model));
            check(rigwork_rig_create(model, &mut rig));
            check(rigwork_scene_create(&mut crowd.scene));
            check(rigwork_scene_add(crowd.scene, model, null(), count, crowd.instances.as_mut_ptr()));
            check(rigwork_crowd_attach(crowd.scene, crowd.instances.as_ptr(), count, rig));
            for playbacks in playbacks {
                check(rigwork_crowd_start(crowd.scene, crowd.instances.as_ptr(), count, playbacks.as_ptr(), 0.0));
            }
        }
        check(rigwork_rig_destroy(rig));
        check(rigwork_model_destroy(model));
        crowd
    }

    /// The characters share `palettes` and `weights` evenly.
    pub fn advance_and_pose(&self, seconds: f32, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        let count = self.instances.len();
        let [palette_length, weight_count] = [palettes.len(), weights.len()].map(|length| (length / count) as u32);
        check(rigwork_crowd_advance(self.scene, seconds));
        // SAFETY: There are `count` instances, and each array has `count` times its share at least.
        check(unsafe {
            rigwork_crowd_pose(
                self.scene,
                self.instances.as_ptr(),
                count,
                palettes.as_mut_ptr(),
                palette_length,
                weights.as_mut_ptr(),
                weight_count,
            )
        });
    }
}

impl Drop for Crowd {
    fn drop(&mut self) {
        rigwork_scene_destroy(self.scene);
    }
}
