//! FBX through to a posed model.
#![no_main]

use rigwork_fuzz::models::{load_and_pose, loader};
use rigwork_scene::{Format, MemoryResolver};

libfuzzer_sys::fuzz_target!(|input: &[u8]| load_and_pose(&loader(MemoryResolver::new()).format(Format::Fbx), input));
