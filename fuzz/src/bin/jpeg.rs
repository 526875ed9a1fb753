//! JPEG through to pixels.
#![no_main]

use libfuzzer_sys::Corpus;
use rigwork_fuzz::images::decode;
use rigwork_scene::ImageFormat;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus { decode(input, ImageFormat::Jpeg) });
