use std::sync::Arc;

use rigwork_scene::{ChannelTarget, Interpolation, Model, NodeId, Property, Result};

use crate::fixture::{Fixture, assert_warns};

/// A clip of one channel, where node 0 has two morph targets and node 1 has no mesh.
fn clip(target: &str, interpolation: &str, times: &[f32], shape: &str, values: &[f32]) -> Result<Model> {
    Fixture::triangle().floats("SCALAR", times).floats(shape, values).try_load(&format!(
        r#""nodes": [{{"mesh": 0}}, {{}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "targets": [{{"POSITION": 0}}, {{"POSITION": 0}}]}}]}}],
        "animations": [{{"samplers": [{{"input": 1, "output": 2, "interpolation": "{interpolation}"}}],
            "channels": [{{"sampler": 0, "target": {{{target}}}}}]}}]"#
    ))
}

const WEIGHTS: &str = r#""node": 0, "path": "weights""#;

#[test]
fn keys_are_kept_as_authored() {
    let opposite = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -1.0];
    let model = clip(r#""node": 1, "path": "rotation""#, "LINEAR", &[0.5, 2.0], "VEC4", &opposite).unwrap();
    let clip = &model.assets().clips()[0];
    assert_eq!((&*clip.name, clip.duration()), ("Animation 0", 2.0));
    assert_eq!((&*clip.channels[0].times, &*clip.channels[0].values), (&[0.5, 2.0][..], &opposite[..]));
    assert_eq!(clip.channels[0].target, ChannelTarget::Node { node: NodeId::new(1), property: Property::Rotation });
}

#[test]
fn values_that_the_next_clip_repeats_bit_for_bit_are_held_once() {
    let values = [[0.0, 1.0, 2.0], [0.0, 1.0, 2.0], [-0.0, 1.0, 2.0], [f32::NAN, 1.0, 2.0], [f32::NAN, 1.0, 2.0]];
    let fixture = values.iter().fold(Fixture::triangle().floats("SCALAR", &[0.0]), |all, one| all.floats("VEC3", one));
    let clip = |output| {
        format!(
            r#"{{"samplers": [{{"input": 1, "output": {output}}}],
            "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "scale"}}}}]}}"#
        )
    };
    let clips = [2, 3, 4, 5, 6].map(clip).join(",");
    let model = fixture.try_load(&format!(r#""nodes": [{{}}], "animations": [{clips}]"#)).unwrap();
    let assets = model.assets();
    let kept: Vec<_> = assets.clips().iter().flat_map(|clip| &clip.channels).map(|channel| &channel.values).collect();
    assert_eq!(kept.len(), 3, "keys that are not finite are passed over in each clip");
    assert!(Arc::ptr_eq(kept[0], kept[1]));
    assert!(kept[2][0].is_sign_negative());
}

#[test]
fn a_single_cubic_key_holds_three_groups_of_weights() {
    let model = clip(WEIGHTS, "CUBICSPLINE", &[0.0], "SCALAR", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let channel = &model.assets().clips()[0].channels[0];
    assert_eq!((channel.interpolation, channel.width(), channel.values.len()), (Interpolation::CubicSpline, 2, 6));
    assert_warns(&model, &[]);
}

#[test]
fn channels_with_nothing_to_drive_are_skipped() {
    for (target, warnings) in [
        (r#""path": "weights""#, &[][..]),
        (r#""node": 0, "path": "colour""#, &["/animations/0/channels/0/target/path"]),
        (r#""node": 1, "path": "weights""#, &["no morph targets"]),
    ] {
        let model = clip(target, "STEP", &[0.0], "SCALAR", &[1.0]).unwrap();
        assert!(model.assets().clips()[0].channels.is_empty());
        assert_warns(&model, warnings);
    }
}

#[test]
fn pointers_are_kept_and_those_to_transforms_are_played() {
    let target = |pointer: &str| {
        let target =
            format!(r#""path": "pointer", "extensions": {{"KHR_animation_pointer": {{"pointer": "{pointer}"}}}}"#);
        clip(&target, "LINEAR", &[0.0], "VEC3", &[1.0; 3]).unwrap().assets().clips()[0].channels[0].target.clone()
    };
    assert_eq!(target("/nodes/1/scale"), ChannelTarget::Node { node: NodeId::new(1), property: Property::Scale });
    assert_eq!(target("/materials/0/emissiveFactor"), ChannelTarget::Pointer("/materials/0/emissiveFactor".into()));
}

#[test]
fn times_and_weight_counts_are_repaired_but_values_are_not_guessed() {
    let model = clip(WEIGHTS, "LINEAR", &[0.0, 2.0, 1.5], "SCALAR", &[1.0, 2.0, 3.0]).unwrap();
    let channel = &model.assets().clips()[0].channels[0];
    assert_eq!((&*channel.times, &*channel.values), (&[0.0, 2.0, 2.0][..], &[1.0, 0.0, 2.0, 0.0, 3.0, 0.0][..]));
    assert_warns(&model, &["earlier", "fewer weights"]);
    let error = clip(WEIGHTS, "LINEAR", &[0.0, 1.0], "SCALAR", &[1.0, 2.0, 3.0]).unwrap_err();
    assert_eq!(error.place(), Some("/animations/0/channels/0"));
}

#[test]
fn keys_that_are_not_finite_are_passed_over() {
    const BAD: f32 = f32::NAN;
    let mended = |interpolation: &str, times: &[f32], values: &[f32]| {
        let model = clip(WEIGHTS, interpolation, times, "SCALAR", values).unwrap();
        assert_warns(&model, &["/animations/0/channels/0: a key that is not finite"]);
        model.assets().clips()[0].channels.first().map(|channel| (channel.times.to_vec(), channel.values.to_vec()))
    };
    let outer_keys = Some((vec![0.0, 2.0], vec![1.0, 2.0, 5.0, 6.0]));
    assert_eq!(mended("LINEAR", &[0.0, 1.0, 2.0], &[1.0, 2.0, 3.0, BAD, 5.0, 6.0]), outer_keys);
    assert_eq!(mended("STEP", &[0.0, f32::INFINITY, 2.0], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), outer_keys);
    assert_eq!(mended("LINEAR", &[0.0], &[BAD, 1.0]), None);

    // A bad tangent is flattened, and a bad last key leaves the clip its length.
    let keys = [[BAD, 9.0, 1.0, 2.0, 9.0, 9.0], [9.0, 9.0, BAD, 4.0, 9.0, 9.0]];
    let held = [[0.0, 9.0, 1.0, 2.0, 0.0, 0.0], [0.0, 0.0, 1.0, 2.0, 0.0, 0.0]];
    assert_eq!(mended("CUBICSPLINE", &[0.0, 3.0], keys.as_flattened()), Some((vec![0.0, 3.0], held.concat())));
}
