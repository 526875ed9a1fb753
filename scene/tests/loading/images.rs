//! Every codec, on the files that `images/make` writes with another program.

use std::fs;
use std::path::Path;

use rigwork_scene::{ErrorKind, Image, Pixels};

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
            "ktx2" if name.contains("zstandard") => cfg!(feature = "ktx2"),
            "ktx2" => cfg!(feature = "basisu"),
            "webp" => cfg!(feature = "webp"),
            _ => cfg!(feature = "legacy-images"),
        };
        Some((name, fs::read(path).unwrap(), is_supported))
    };
    let mut files: Vec<_> =
        folder.flatten().filter_map(|it| read(it.file_name().into_string().unwrap(), it.path())).collect();
    files.sort();
    assert_eq!(files.len(), 24);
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
        let tolerance = if name.ends_with(".jpg") || name == "colour.webp" || name.contains("etc1s") { 6 } else { 0 };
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
fn an_image_of_several_huge_pages_decodes_whole() {
    let (width, height) = (1031, 1030);
    let texels: Vec<[u8; 4]> = (0..width * height).map(|index: u32| (index | 0xFF00_0000).to_le_bytes()).collect();
    let expected = Pixels::new(width, height, texels.as_flattened().to_vec()).unwrap();
    for color in [png::ColorType::Rgb, png::ColorType::Rgba] {
        let samples: Vec<u8> = texels.iter().flat_map(|texel| &texel[..color.samples()]).copied().collect();
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(color);
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();

        let image = Image::from_encoded("", bytes).unwrap();
        assert_eq!(image.pixels().unwrap(), &expected, "{color:?}");
        let copy = image.pixels().unwrap().clone();
        drop(image);
        assert_eq!(copy, expected, "{color:?}");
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
    let mut bytes = file("alpha-dxt5.dds");
    bytes[12..20].fill(0xFF);
    assert_eq!(Image::from_encoded("", bytes).unwrap_err().kind(), ErrorKind::Limit);
}

#[cfg(any(feature = "webp", feature = "ktx2", feature = "legacy-images"))]
fn file(name: &str) -> Vec<u8> {
    files().into_iter().find(|file| file.0 == name).unwrap().1
}

/// The decoder would allocate by the picture's size, 16383 squared, where the limits had been shown the header's.
#[cfg(feature = "webp")]
#[test]
fn a_webp_whose_picture_is_not_the_size_of_its_header_is_refused() {
    let chunk = |kind: &[u8], content: &[u8]| [kind, &(content.len() as u32).to_le_bytes(), content].concat();
    let extended = |flags: u8, chunks: &[u8]| {
        let canvas = chunk(b"VP8X", &[flags, 0, 0, 0, 31, 0, 0, 31, 0, 0]);
        chunk(b"RIFF", &[b"WEBP", &canvas[..], chunks].concat())
    };
    let animated = |chunks: &[u8]| {
        let frame = [&[0, 0, 0, 0, 0, 0, 31, 0, 0, 31, 0, 0, 0, 0, 0, 0], chunks].concat();
        extended(2, &[chunk(b"ANIM", &[0; 6]), chunk(b"ANMF", &frame)].concat())
    };
    let picture = file("colour.webp").split_off(12);
    let mut huge = picture.clone();
    huge[14..18].copy_from_slice(&[0xFF, 0x3F, 0xFF, 0x3F]);
    let alpha = chunk(b"ALPH", &[0; 2 + 32 * 32]);

    for good in [extended(0, &picture), animated(&picture), animated(&[&alpha[..], &picture].concat())] {
        assert_eq!(Image::from_encoded("", good).unwrap().pixels().unwrap().width(), 32);
    }
    for (bad, cause) in [
        (extended(0, &huge), "size"),
        (animated(&huge), "size"),
        (animated(&[&alpha[..], &huge].concat()), "size"),
        (animated(&[&alpha[..], b"JUNK", &huge[4..]].concat()), "no picture"),
    ] {
        let error = Image::from_encoded("", bad).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[cfg(feature = "ktx2")]
#[test]
fn a_ktx2_descriptor_that_claims_blocks_of_256_texels_does_no_harm() {
    const BLOCK_WIDTH_AT: usize = 104 + 16;
    let mut bytes = file("alpha-zstandard.ktx2");
    bytes[BLOCK_WIDTH_AT] = u8::MAX;
    assert_eq!(Image::from_encoded("", bytes).unwrap().pixels().unwrap().rgba()[..4], ALPHA[0]);
}
