//! Basis Universal in KTX2 through to pixels and mip levels.
#![no_main]

use libfuzzer_sys::Corpus;
use rigwork_fuzz::images::{decode, names_a_vulkan_format};
use rigwork_scene::ImageFormat;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    if !names_a_vulkan_format(input) { decode(input, ImageFormat::Ktx2) } else { Corpus::Reject }
});
