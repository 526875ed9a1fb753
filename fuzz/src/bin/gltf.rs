//! glTF through to a posed model.
//!
//! An input is a whole file, or JSON followed by a BIN chunk. The second form is wrapped here, so that a change in the
//! JSON's length does not just break the container. Text after `--LUA` is the Recoil profile's file.
#![no_main]

use rigwork_fuzz::models::{load_and_pose, loader, split};
use rigwork_fuzz::mutate::change_a_value;
use rigwork_scene::{MemoryResolver, Profile};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (model, lua) = split(input, b"--LUA");
    let loader = match lua {
        Some(lua) => loader(MemoryResolver::new().with_file("model.lua", lua)).profile(Profile::Recoil),
        None => loader(MemoryResolver::new()),
    };
    match split(model, b"BIN\0") {
        ([json @ .., _, _, _, _], Some(binary)) if !json.starts_with(b"glTF") => {
            let glb = rigwork_glb::write_glb(json, binary).expect("the input is far below 4 GiB");
            load_and_pose(&loader.best_effort(true), &glb);
        }
        _ => load_and_pose(&loader, model),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let changed = if seed.is_multiple_of(3) { None } else { change_a_value(&data[..size], seed) };
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
