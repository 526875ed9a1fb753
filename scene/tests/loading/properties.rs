//! Seeded property tests. Each model that loads goes through the invariant checker.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rigwork_scene::{Image, Limits, Loader};

use crate::{geometry, images, load_obj, load_with, png};

const OBJ: &str = "mtllib a.mtl\no thing\nv 0 0 0 1 0 0\nv 2.5 0 0\nv 2 2 0\nv 1 0.5 1\nv 0 2 0\nvt 0.5 1\nvt 0 0\nvn 0 0 1\n\
    g side\nusemtl red\ns 1\nf 1/1 2/2 3/1 4/2 5/1\ns off\nf -1//1 -2//1 -3\nl 1 2 3\nusemtl blue\np 4\n";
const MTL: &str = "newmtl red\nKd 1 0 0\nd 0.5\nKe 3 0 0\nNs 9\nmap_Kd -o 1 2 -s 3 4 a.png\nbump -bm 2 a.png\nmap_d a.png\n\
    newmtl blue\nTr 1\nmap_Pr a.png\n";

fn loads(obj: &[u8], mtl: &[u8]) -> bool {
    let image = png(2, &[[9, 9, 9, 255], [99, 99, 99, 3]]);
    load_with(Loader::new(), &[("a.obj", obj), ("a.mtl", mtl), ("a.png", &image)]).is_ok()
}

fn damaged(bytes: &[u8], damage: &[(Index, u8)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (place, byte) in damage.iter() {
        *place.get_mut(&mut bytes) = *byte;
    }
    bytes
}

#[test]
fn files_cut_at_every_length() {
    let loaded = (0..=OBJ.len()).filter(|&length| loads(&OBJ.as_bytes()[..length], MTL.as_bytes())).count();
    assert!(loaded > OBJ.len() / 2);
    assert!((0..=MTL.len()).all(|length| loads(OBJ.as_bytes(), &MTL.as_bytes()[..length])));
}

#[test]
fn images_cut_short_never_decode_to_another_size() {
    for (name, bytes, _) in images::files() {
        for length in (0..bytes.len()).step_by(1 + bytes.len() / 100) {
            let Ok(image) = Image::from_encoded("", &bytes[..length]) else { continue };
            assert!(image.pixels().map_or(true, |pixels| pixels.rgba().len() == 32 * 32 * 4), "{name} cut at {length}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text(damage in prop::collection::vec((any::<Index>(), prop::sample::select(&b"-/\\\n #0129.evf\xE9\0"[..])), 1..4)) {
        loads(&damaged(OBJ.as_bytes(), &damage), MTL.as_bytes());
        prop_assert!(loads(OBJ.as_bytes(), &damaged(MTL.as_bytes(), &damage)));
    }

    #[test]
    fn damaged_images_cost_at_most_a_warning_or_a_limit(file: Index, damage in prop::collection::vec(any::<(Index, u8)>(), 1..6)) {
        let image = damaged(&file.get(&images::files()).1, &damage);
        let mut limits = Limits::default();
        limits.max_image_side = 256;
        let files = [("a.obj", OBJ.as_bytes()), ("a.mtl", MTL.as_bytes()), ("a.png", &image)];
        let error = load_with(Loader::new().limits(limits).decode_images(true), &files).err();
        prop_assert!(error.is_none_or(|error| error.message().contains("max_image_side")));
    }

    #[test]
    fn triangles_survive_writing_and_loading(
        positions in prop::collection::vec([-1e6f32..1e6, -1.0f32..1.0, -1e-6f32..1e-6], 6),
        faces in prop::collection::vec(([0..6usize, 0..6usize, 0..6usize], 0..3u8), 1..12),
    ) {
        let mut text = String::new();
for [x, y, z] in positions.iter() { writeln!(text, "v {x} {y} {z}").unwrap(); }
for ([a, b, c], group) in faces.iter() { writeln!(text, "s {group}\nf {} {} {}", a + 1, b + 1, c + 1).unwrap(); }
        let model = load_obj(&text);
        let geometry = geometry(&model, 0);
        let read = geometry.triangles().map(|triangle| triangle.map(|vertex| geometry.positions[vertex as usize]));
        prop_assert!(read.eq(faces.iter().map(|(face, _)| face.map(|vertex| positions[vertex]))));
        prop_assert!(geometry.normals.iter().all(|[x, y, z]| (x * x + y * y + z * z - 1.0).abs() < 1e-5));
    }
}
