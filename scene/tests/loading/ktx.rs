//! KTX2 files, written here by hand: 8x4 pixels, with a second level.

use rigwork_scene::{Image, TexelFormat};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

const RGBA8: u32 = 37;
const COLOURS: [[u8; 4]; 2] = [[200, 100, 50, 255], [10, 20, 30, 255]];

fn ktx2(format: u32, colour_model: u8, is_zstandard: bool, levels: [Vec<u8>; 2]) -> Vec<u8> {
    const DESCRIPTOR_AT: u32 = 80 + 2 * 24;
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let descriptor =
        words(&[44, 0, 40 << 16 | 2, 0x0002_0100 | u32::from(colour_model), 0x0303, 16, 0, 127 << 16, 0, 0, !0]);
    let mut file = b"\xABKTX 20\xBB\r\n\x1A\n".to_vec();
    file.extend(words(&[
        format,
        1,
        8,
        4,
        0,
        0,
        1,
        2,
        2 * u32::from(is_zstandard),
        DESCRIPTOR_AT,
        44,
        0,
        0,
        0,
        0,
        0,
        0,
    ]));
    let mut data = descriptor;
    for level in levels {
        let stored = if is_zstandard { compress_to_vec(&level[..], CompressionLevel::Fastest) } else { level.clone() };
        file.extend(words(&[DESCRIPTOR_AT + data.len() as u32, 0, stored.len() as u32, 0, level.len() as u32, 0]));
        data.extend(stored);
    }
    [file, data].concat()
}

fn rgba_levels() -> [Vec<u8>; 2] {
    [COLOURS[0].repeat(32), COLOURS[1].repeat(8)]
}

fn levels(image: &Image, format: TexelFormat) -> Option<Vec<(u32, u32, Vec<u8>)>> {
    Some(image.mip_levels(format).unwrap()?.iter().map(|it| (it.width(), it.height(), it.bytes().to_vec())).collect())
}

#[track_caller]
fn assert_has_the_colours(image: &Image) {
    let [large, small] = rgba_levels();
    assert_eq!(image.pixels().unwrap().rgba(), large);
    assert_eq!(levels(image, TexelFormat::Rgba8).unwrap(), [(8, 4, large), (4, 2, small)]);
}

#[test]
fn plain_and_zstandard_levels() {
    for is_zstandard in [false, true] {
        let image = Image::from_encoded("", ktx2(RGBA8, 1, is_zstandard, rgba_levels())).unwrap();
        assert_has_the_colours(&image);
        assert_eq!((image.is_basis(), levels(&image, TexelFormat::Bc7)), (false, None));
    }
}

#[test]
fn a_level_of_the_wrong_length_is_an_error() {
    let image = Image::from_encoded("", ktx2(RGBA8, 1, true, [vec![0; 100], vec![0; 32]])).unwrap();
    assert!(image.pixels().unwrap_err().message().contains("needs 128"));
}

/// The file with one key and value, at its end.
fn with_key(mut file: Vec<u8>, key: &str, value: &str) -> Vec<u8> {
    let entry = format!("{key}\0{value}\0");
    let start = file.len() as u32;
    let length = 4 + entry.len().next_multiple_of(4);
    file[56..64].copy_from_slice([start, length as u32].map(u32::to_le_bytes).as_flattened());
    file.extend((entry.len() as u32).to_le_bytes().iter().chain(entry.as_bytes()));
    file.resize(start as usize + length + 4, 0);
    file
}

#[test]
fn orientation_and_swizzle_are_undone_at_every_level() {
    let numbered = [32, 8].map(|count| (0..count).flat_map(|texel| [texel, 100, 150, 200]).collect::<Vec<u8>>());
    for (key, value, first_texels) in [
        ("KTXorientation", "rd", [[0, 100, 150, 200], [0, 100, 150, 200]]),
        ("KTXorientation", "ru", [[24, 100, 150, 200], [4, 100, 150, 200]]),
        ("KTXorientation", "ld", [[7, 100, 150, 200], [3, 100, 150, 200]]),
        ("KTXorientation", "lu", [[31, 100, 150, 200], [7, 100, 150, 200]]),
        ("KTXswizzle", "ab01", [[200, 150, 0, 255]; 2]),
    ] {
        let image = Image::from_encoded("", with_key(ktx2(RGBA8, 1, false, numbered.clone()), key, value)).unwrap();
        let levels = levels(&image, TexelFormat::Rgba8).unwrap();
        assert_eq!([&levels[0].2[..4], &levels[1].2[..4]], first_texels, "{value}");
        assert_eq!(image.pixels().unwrap().rgba(), levels[0].2, "{value}");
    }
}

#[test]
fn blocks_that_need_turning_over_are_not_handed_on_as_they_are() {
    const BC7: u32 = 145;
    let file = with_key(ktx2(BC7, 134, false, [vec![1; 32], vec![1; 16]]), "KTXorientation", "ru");
    assert_eq!(levels(&Image::from_encoded("", file).unwrap(), TexelFormat::Bc7), None);
}

#[cfg(feature = "basisu")]
#[test]
fn basis_becomes_rgba_or_bc7() {
    const UASTC: u8 = 166;
    const BC7: u32 = 145;
    // UASTC's mode for a block of one colour: a code of five bits, then RGBA.
    let [large, small] = COLOURS.map(|colour| (0x17 | u128::from(u32::from_le_bytes(colour)) << 5).to_le_bytes());
    let image = Image::from_encoded("", ktx2(0, UASTC, true, [large.repeat(2), small.to_vec()])).unwrap();
    assert!(image.is_basis());
    assert_has_the_colours(&image);

    let blocks = levels(&image, TexelFormat::Bc7).unwrap();
    let as_bc7 = Image::from_encoded("", ktx2(BC7, 134, false, [0, 1].map(|level| blocks[level].2.clone()))).unwrap();
    assert_eq!(levels(&as_bc7, TexelFormat::Bc7).unwrap(), blocks);
    assert!(as_bc7.pixels().unwrap().rgba().iter().zip(&rgba_levels()[0]).all(|(a, b)| a.abs_diff(*b) <= 1));
}
