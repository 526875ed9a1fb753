use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{ErrorKind, Format, Limits, Loader, Model, Property, Result};

use crate::{assert_near, keys, load_with, survives_damage, warnings};

const WAVE: &str = include_str!("wave.bvh");

fn load(text: impl AsRef<[u8]>) -> Result<Model> {
    load_with(Loader::new(), &[("moves/wave.bvh", text.as_ref())])
}

#[test]
fn joints_become_nodes_and_frames_become_one_clip() {
    let model = load(WAVE).unwrap();
    let names: Vec<_> = model.nodes().iter().map(|node| node.name()).collect();
    assert_eq!(names, ["Hips", "Left Épaule", "Left Épaule_end"]);
    assert_eq!(model.nodes().globals()[2].translation(), Vec3::new(5.0, 12.0, 3.0));
    assert_eq!((model.assets().clips().len(), model.assets().clips()[0].name.as_str()), (1, "wave"));

    // A position replaces the offset, which stays along the axis that has none.
    assert_eq!(keys(&model, "Hips", Property::Translation), (&[0.0, 0.5][..], &[0.0, 2.0, 0.0, 7.0, 2.0, -8.0][..]));
    // X acts first and takes +Z to -Y, which Z then takes to +X.
    let turn = Quat::from_slice(&keys(&model, "Hips", Property::Rotation).1[4..]);
    assert_near((turn * Vec3::Z).as_ref(), &[1.0, 0.0, 0.0]);
    let (before, after) = keys(&model, "Left Épaule", Property::Rotation).1.split_at(4);
    assert!(Quat::from_slice(before).dot(Quat::from_slice(after)) > 0.9);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_model() {
    let clean = load(WAVE).unwrap();
    let utf16: Vec<u8> = "\u{FEFF}".encode_utf16().chain(WAVE.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let unmarked: Vec<u8> = WAVE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = WAVE.chars().map(|letter| letter as u8).collect();
    let texts = [
        WAVE.replace('\n', "\r\n"),
        WAVE.replace('\n', "\r"),
        WAVE.replace('\n', " \t\n\n"),
        WAVE.replace("  ", "\t").replace("Frames: ", "Frames :\t").replace("End Site", "End site"),
        format!("\u{FEFF}\n{WAVE}\u{1A}"),
        WAVE.trim_end().to_owned(),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16, unmarked, latin1]) {
        let model = load(&bytes).unwrap();
        assert_eq!(model.assets().clips(), clean.assets().clips());
        assert!(model.nodes().iter().map(|node| node.to_node()).eq(clean.nodes().iter().map(|node| node.to_node())));
        assert!(model.warnings().is_empty());
    }
}

#[test]
fn a_fault_is_reported_at_its_line() {
    let faults = [
        ("0 10 0", "0 10,5 0", "line 7: expected a finite number, not \"10,5\""),
        ("1 Yrotation", "1 Wrotation", "line 8: expected a channel"),
        ("1 Yrotation", "4000000000 Yrotation", "line 8: a joint has 4000000000 channels"),
        ("}\nMOTION", "MOTION", "line 14: expected OFFSET, CHANNELS, JOINT, End Site or `}`"),
        (".5", "0", "line 17: the frame time is 0"),
        ("0 170", "170", "line 19: frame 0 does not have the 6 numbers"),
        ("-8e0", "nan", "line 19: expected a finite number"),
        (" 0 -170", "", "line 19: expected a finite number, but the file ends"),
    ];
    for (right, wrong, expected) in faults {
        let message = load(WAVE.replace(right, wrong).replace('\n', "\r\n")).unwrap_err().to_string();
        assert!(message.starts_with(&format!("moves/wave.bvh {expected}")), "{message}");
    }
    survives_damage(WAVE.as_bytes(), 1);
}

#[test]
fn the_rows_decide_the_number_of_frames() {
    let model = load(WAVE.replace("Frames: 2", "Frames: 4000000000000")).unwrap();
    assert_eq!(model.assets().clips()[0].duration(), 0.5);
    assert_eq!(warnings(&model), ["moves/wave.bvh line 19: the file states 4000000000000 frames and has 2"]);
}

#[test]
fn limits_and_the_format_asked_for_apply() {
    let mut limits = Limits::default();
    limits.max_elements = 2;
    let refusal = |loader: Loader| loader.load_bytes(WAVE.as_bytes(), "wave").unwrap_err();
    assert_eq!(refusal(Loader::new().limits(limits)).kind(), ErrorKind::Limit);
    assert_eq!(refusal(Loader::new().format(Format::Obj)).message(), "this is a BVH file, not an OBJ file");

    let deep = format!(
        "HIERARCHY ROOT a {{{}{}MOTION Frames: 0 Frame Time: 1",
        "JOINT b {".repeat(50_000),
        "}".repeat(50_001)
    );
    assert_eq!(load(deep).unwrap().nodes().len(), 50_001);
}
