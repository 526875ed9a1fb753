//! A crowd's palettes: two clips sampled and blended for each character, then the hierarchy.

use std::hint::black_box;

use glam::Affine3A;
use rigwork_anim::{Poser, PreparedClip, Sample, Skeleton};
use rigwork_scene::{Clip, ClipId, Mat3x4, Model};

use super::{CESIUM_MAN, KNIGHT, assert_close, at_load, figure, load, plain};
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work, simd};

const CHARACTERS: usize = 1000;
const MANY_CLIPS: usize = 200;

/// The plain loop's nlerp strays this far from slerp, in metres or in a matrix's rotation part.
const TOLERANCE: f32 = 0.01;

pub(super) fn generated() -> Result<Vec<Case>, Skipped> {
    let model = figure::bare_skeleton();
    Ok(vec![case("64 joints", &model, [0, 1].map(|clip| &model.assets().clips()[clip]))])
}

pub(super) fn real() -> Result<Vec<Case>, Skipped> {
    let knight = load(KNIGHT)?;
    let man = load(CESIUM_MAN)?;
    let named = |name| &knight.assets().clips()[knight.assets().find_clip(name).expect("the clip exists").index()];
    Ok(vec![
        case("KayKitKnight", &knight, ["Walking_A", "Running_A"].map(named)),
        case("CesiumMan", &man, [&man.assets().clips()[0]; 2]),
    ])
}

/// Through a rig, so with its default error in the clips.
pub(super) fn many_clips() -> Result<Vec<Case>, Skipped> {
    let model = figure::skinned(MANY_CLIPS, 0.0);
    let (rig, remark) = at_load("rig", || simd::rig(&model));
    let prepared = (0..MANY_CLIPS).filter_map(|clip| rig.clip(ClipId::new(clip)).cloned()).collect();
    let clips: Vec<_> = model.assets().clips().iter().collect();
    let mut random = Random::new(200);
    let mut pick = || {
        let first = random.below(MANY_CLIPS);
        [first, (first + 1 + random.below(MANY_CLIPS - 1)) % MANY_CLIPS]
    };
    let crowd = crowd(&clips, &mut pick);
    Ok(vec![Case { remark, ..blend_crowd("64 joints, 200 clips", &model, &clips, prepared, crowd) }])
}

#[derive(Clone, Copy)]
struct Character {
    clips: [usize; 2],
    times: [f32; 2],
    /// The second clip's share.
    blend: f32,
}

fn crowd(clips: &[&Clip], mut pick: impl FnMut() -> [usize; 2]) -> Vec<Character> {
    let mut random = Random::new(7);
    let character = |_| {
        let picked = pick();
        let times = picked.map(|clip| random.between(0.0, clips[clip].duration()));
        Character { clips: picked, times, blend: random.between(0.05, 0.95) }
    };
    (0..CHARACTERS).map(character).collect()
}

fn case(input: &str, model: &Model, clips: [&Clip; 2]) -> Case {
    let (prepared, remark) = at_load("skeleton and clips", || {
        let skeleton = Skeleton::from_nodes(model.nodes());
        clips.map(|clip| PreparedClip::from_clip(&skeleton, clip).expect("a model's clip is valid"))
    });
    Case { remark, ..blend_crowd(input, model, &clips, prepared.into(), crowd(&clips, || [0, 1])) }
}

fn blend_crowd(
    input: &str,
    model: &Model,
    clips: &[&Clip],
    prepared: Vec<PreparedClip>,
    crowd: Vec<Character>,
) -> Case {
    let skeleton = prepared[0].skeleton().clone();
    let palette_len = skeleton.palette_len();
    let mut poser = Poser::with_path(simd::path());
    let our_crowd = crowd.clone();
    let mut ours = move |palettes: &mut [Mat3x4]| {
        let mut batch = poser.batch(&skeleton, palettes);
        for (index, &Character { clips, times, blend }) in our_crowd.iter().enumerate() {
            let first = Sample::new(&prepared[clips[0]], times[0], 1.0 - blend);
            let second = Sample::new(&prepared[clips[1]], times[1], blend);
            batch.push(index * palette_len, [first, second]).expect("the palette fits");
        }
    };

    let plain_clips: Vec<_> = clips.iter().map(|clip| plain::pose::Clip::new(clip, model.nodes())).collect();
    let mut plain_poser = plain::pose::Poser::new(model.nodes());
    let mut plain = move |palettes: &mut [Affine3A]| {
        for (character, palette) in crowd.iter().zip(palettes.chunks_exact_mut(palette_len)) {
            plain_poser.sample(&plain_clips[character.clips[0]], character.times[0]);
            plain_poser.blend(&plain_clips[character.clips[1]], character.times[1], character.blend);
            plain_poser.write_palette(palette);
        }
    };

    let mut our_palettes = vec![Mat3x4::IDENTITY; CHARACTERS * palette_len];
    let mut plain_palettes = vec![Affine3A::IDENTITY; CHARACTERS * palette_len];
    ours(&mut our_palettes);
    plain(&mut plain_palettes);
    assert_close(input, &plain::pose::numbers(&our_palettes), &plain::pose::numbers(&plain_palettes), TOLERANCE);
    Case {
        input: input.into(),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("rigwork", move || ours(black_box(&mut our_palettes))),
        peers: vec![Side::new("plain loop", move || plain(black_box(&mut plain_palettes)))],
        remark: None,
    }
}
