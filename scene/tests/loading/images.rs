//! Every codec, on the files that `images/make` writes with another program.

use std::fs;
use std::path::Path;

use rigwork_scene::{ErrorKind, Image};

const COLOUR: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
const ALPHA: [[u8; 4]; 4] = [COLOUR[0], COLOUR[1], COLOUR[2], [255, 255, 255, 0x88]];
const GREY: [[u8; 4]; 4] = [[0, 0, 0, 255], [85, 85, 85, 255], [170, 170, 170, 255], [255; 4]];

/// Each image's name and bytes, and whether this build can decode it.
pub fn files() -> Vec<(String, Vec<u8>, bool)> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/loading/images")).unwrap();
    let read = |name: String, path| {
        let is_supported = match name.rsplit_once('.')?.1 {
            "png" => true,
            "jpg" => cfg!(feature = "jpeg"),
            "webp" => cfg!(feature = "webp"),
            _ => cfg!(feature = "legacy-images"),
        };
        Some((name, fs::read(path).unwrap(), is_supported))
    };
    let mut files: Vec<_> =
        folder.flatten().filter_map(|it| read(it.file_name().into_string().unwrap(), it.path())).collect();
    files.sort();
    assert_eq!(files.len(), 19);
    files
}

#[test]
fn every_variant_decodes_or_names_its_feature() {
    for (name, bytes, is_supported) in files() {
        let image = Image::from_encoded(&name, &bytes[..]);
        if !is_supported {
            let error = image.unwrap_err();
            assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("feature"), "{name}: {error}");
            continue;
        }
        let image = image.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!((image.width(), image.height(), image.encoded().unwrap().1), (32, 32, &bytes[..]), "{name}");
        let expected =
            [("colour", COLOUR), ("alpha", ALPHA), ("grey", GREY)].into_iter().find(|it| name.starts_with(it.0));
        let tolerance = if name.ends_with(".jpg") || name == "colour.webp" { 6 } else { 0 };
        let pixels = image.pixels().unwrap_or_else(|error| panic!("{name}: {error}")).rgba().as_chunks::<4>().0;
        for ([x, y], expected) in [[8, 8], [24, 8], [8, 24], [24, 24]].into_iter().zip(expected.unwrap().1) {
            let pixel = pixels[32 * y + x];
            assert!(
                pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance),
                "{name} at {x},{y}: {pixel:?}"
            );
        }
    }
}

#[test]
fn a_cut_jpeg_is_found_without_decoding_it() {
    for (name, bytes, _) in
        files().into_iter().filter(|(name, _, is_supported)| name.ends_with(".jpg") && *is_supported)
    {
        let error = Image::from_encoded("", &bytes[..bytes.len() - 4]).unwrap_err();
        assert!(error.message().contains("truncated"), "{name}: {error}");
    }
}

#[cfg(feature = "legacy-images")]
#[test]
fn a_huge_size_is_refused_from_the_header() {
    let (_, mut bytes, _) = files().into_iter().find(|(name, ..)| name == "alpha-dxt5.dds").unwrap();
    bytes[12..20].fill(0xFF);
    assert_eq!(Image::from_encoded("", bytes).unwrap_err().kind(), ErrorKind::Limit);
}
