//! Seeded property tests.

use std::fmt::Write;

use proptest::prelude::*;
use rigwork_obj::{Error, Mtl, Obj, Parser};

use crate::{check_invariants, parse, seeded};

const SAMPLE: &str = "mtllib a.mtl\r\no thing\nv 0 0 0 1 0 0\nv 2.5 0 0\nv 2 2 0\nv 1 0.5 -0\nv 0 2e0 \\\r\n 0\nvt 0.5 1\n\
    vn 0 0 1\rg side\nusemtl red\ns 1\nf 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1\nf -1//1 -2//1 -3//1\nl 1 2 3\np 4\n\
    #MRGB ffff0000\n# A comment that is long enough for the lines above to be read many bytes at a time.\n";
const SAMPLE_MTL: &str =
    "newmtl red\nKd 1 0 0\nd -halo 0.5\nmap_Kd -o 1 2 -clamp on a b.png -bm 2\nbump \\\n\"c.png\"\n";

fn in_blocks(bytes: &[u8], size: usize, helpers: usize) -> Result<Obj, Error> {
    let mut parser = Parser::new();
    for block in bytes.chunks(size) {
        parser.feed_parallel(block, |work| {
            std::thread::scope(|scope| {
                for _ in 0..helpers {
                    scope.spawn(work);
                }
            });
        })?;
    }
    parser.finish()
}

fn survives(bytes: &[u8]) {
    if let Ok(obj) = Obj::parse(bytes) {
        check_invariants(&obj);
        check_invariants(&obj.into_single_index());
    }
    let mtl = Mtl::parse(bytes);
    assert!(mtl.materials().iter().flat_map(|material| &material.maps).all(|map| !map.path.as_bytes().is_empty()));
}

#[test]
fn files_cut_at_every_length() {
    for sample in [SAMPLE, SAMPLE_MTL] {
        for length in 0..=sample.len() {
            survives(&sample.as_bytes()[..length]);
        }
    }
}

#[test]
fn blocks_of_any_size_give_the_same_result() {
    let wide: Vec<u8> = SAMPLE.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for size in 1..=SAMPLE.len() {
        assert_eq!(in_blocks(SAMPLE.as_bytes(), size, 0), Ok(parse(SAMPLE)), "blocks of {size}");
        assert_eq!(in_blocks(&wide, size, 0), Ok(parse(SAMPLE)), "UTF-16 in blocks of {size}");
    }
}

#[test]
fn threads_give_the_same_result_and_the_same_first_error() {
    let text = SAMPLE.repeat(4000);
    assert!(in_blocks(text.as_bytes(), 700_000, 3) == Ok(parse(&text)));
    let damaged = format!("{text}v one\n{text}v two\n");
    let error = in_blocks(damaged.as_bytes(), usize::MAX, 3).unwrap_err();
    assert_eq!(error.to_string(), r#"line 76001: "one" is not a number"#);
}

fn finite() -> impl Strategy<Value = f32> {
    prop_oneof![-100.0f32..100.0, prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL | prop::num::f32::ZERO]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn numbers_agree_with_std(words in prop::collection::vec(prop_oneof![
        "-?[0-9]{1,7}\\.[0-9]{0,8}",
        "-?[0-9]{1,3}\\.[0-9]{9,18}",
        "[-+]?[0-9]{1,22}(\\.[0-9]{0,22})?([eE][-+]?[0-9]{1,2})?",
    ], 20)) {
        let obj = parse(words.iter().map(|word| format!("v {word} 0 {word}\n")).collect::<String>());
        for (position, word) in obj.positions().iter().zip(&words) {
            let expected = word.parse::<f32>().unwrap().to_bits();
            prop_assert_eq!(position.map(f32::to_bits), [expected, 0, expected], "{}", word);
        }
    }

    #[test]
    fn values_survive_writing_and_reading(
        vertices in prop::collection::vec([finite(), finite(), finite()], 8),
        corners in prop::collection::vec([0..8u32, 0..8u32, 0..8u32], 30),
        is_relative: bool,
    ) {
        let mut text = String::new();
        for [x, y, z] in &vertices {
            writeln!(text, "v {x} {y} {z}\nvt {y:e} {z}\nvn {z} {y} {x}").unwrap();
        }
        for (index, corner) in corners.iter().enumerate() {
            let [position, texcoord, normal] = corner.map(|index| index as i32 + if is_relative { -8 } else { 1 });
            write!(text, "{} {position}/{texcoord}/{normal}", if index % 3 == 0 { "\nf" } else { "" }).unwrap();
        }
        let separate = parse(text);
        for obj in [&separate, &separate.clone().into_single_index()] {
            prop_assert_eq!(obj.triangles().len(), corners.len());
            for (read, written) in obj.triangles().corners(0..corners.len()).zip(&corners) {
                let [position, [_, u, v], [x, y, z]] = written.map(|index| vertices[index as usize]);
                prop_assert_eq!(obj.positions()[read.position as usize], position);
                prop_assert_eq!(obj.texcoords()[read.texcoord as usize], [u, v]);
                prop_assert_eq!(obj.normals()[read.normal as usize], [z, y, x]);
            }
        }
    }

    #[test]
    fn damaged_bytes(damage in prop::collection::vec(
        (any::<prop::sample::Index>(), prop_oneof![any::<u8>(), prop::sample::select(&b"-/\\\n\r #019.vf"[..])]),
        1..6,
    )) {
        for sample in [SAMPLE, SAMPLE_MTL] {
            let mut bytes = sample.as_bytes().to_vec();
            for (place, byte) in damage.iter() {
                *place.get_mut(&mut bytes) = *byte;
            }
            survives(&bytes);
        }
    }
}
