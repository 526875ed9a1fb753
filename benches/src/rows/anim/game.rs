//! A crowd of characters as games ship them, from the clocks to the palettes.

use std::hint::black_box;

use glam::Affine3A;
use rigwork_anim::{Rig, RigOptions};
use rigwork_scene::{ClipId, Mat3x4, Scene};

use super::plain::{self, pose::numbers};
use super::recipe::{Cast, Crowd, Palettes, Uses};
use super::{assert_close, at_load};
use crate::{Case, Side, Skipped, Work, simd};

const CHARACTERS: usize = 1000;
/// Both sides are compared after this many, so that some clips have looped.
pub const FRAMES_BEFORE_COMPARING: usize = 5;

pub(super) fn generated() -> Result<Vec<Case>, Skipped> {
    let cast = Cast::generated();
    let (rig, remark) = at_load("rig", || simd::rig(&cast.model));
    Ok(vec![Case { remark, ..case("64 joints", &cast, &rig, Uses::GAME) }])
}

pub(super) fn real() -> Result<Vec<Case>, Skipped> {
    let cast = Cast::knight()?;
    let (rig, prepared) = at_load("rig", || simd::rig(&cast.model));
    let at_one_millimetre = RigOptions::new().with_clip_error(1.0).prepare(&cast.model);
    let sizes = format!("a clip takes {}, and at 1 mm {}", clip_sizes(&rig), clip_sizes(&at_one_millimetre));
    let remark = prepared.map(|prepared| format!("{prepared}; {sizes}"));
    Ok(vec![Case {
        remark,
        ..case("KayKitKnight", &cast, &rig, Uses { weapon: true, hidden_node: true, ..Uses::GAME })
    }])
}

fn clip_sizes(rig: &Rig) -> String {
    let clips = (0..rig.clip_count()).filter_map(|clip| rig.clip(ClipId::new(clip)));
    let sizes: Vec<f64> = clips.map(|clip| clip.size_in_bytes() as f64 / 1e3).collect();
    let mean = sizes.iter().sum::<f64>() / sizes.len() as f64;
    format!("{mean:.1} kB on average and {:.1} at most", sizes.iter().copied().fold(0.0, f64::max))
}

fn case(input: &str, cast: &Cast, rig: &Rig, uses: Uses) -> Case {
    let mut scene = Scene::new();
    let mut crowd = Crowd::new(cast, rig, uses, CHARACTERS, &mut scene);
    #[cfg(feature = "vulkan")]
    crowd.animators.set_parallel(false);
    let mut palettes = Palettes::new(&crowd, &scene);
    let ours = |crowd: &mut Crowd, scene: &mut Scene, palettes: &mut Palettes| {
        crowd.advance(scene);
        palettes.fill(crowd, scene);
    };

    let mut peer = plain::game::Crowd::new(cast, uses, &crowd.starts);
    let mut peer_palettes = vec![Affine3A::IDENTITY; palettes.matrices.len()];
    let plain = |peer: &mut plain::game::Crowd, palettes: &mut [Affine3A]| {
        peer.advance();
        let palette_len = palettes.len() / CHARACTERS;
        for (index, palette) in palettes.chunks_exact_mut(palette_len).enumerate() {
            peer.pose(index, palette);
        }
    };

    for _ in 0..FRAMES_BEFORE_COMPARING {
        ours(&mut crowd, &mut scene, &mut palettes);
        plain(&mut peer, &mut peer_palettes);
    }
    assert_same_poses(input, &palettes.matrices, &peer_palettes);
    let placements = |ids: &[_]| ids.iter().map(|&id| *scene[id].placement()).collect::<Vec<Mat3x4>>();
    assert_close(
        "placements",
        &numbers(&placements(&crowd.ids)),
        &numbers(&peer.placements().collect::<Vec<_>>()),
        1e-3,
    );
    if uses.weapon {
        assert_same_poses("weapons", &placements(&crowd.weapons), &peer.weapons);
    }
    Case {
        input: input.into(),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("rigwork", move || ours(&mut crowd, &mut scene, black_box(&mut palettes))),
        peers: vec![Side::new("plain loop", move || plain(&mut peer, black_box(&mut peer_palettes)))],
        remark: None,
    }
}

/// The plain loop's nlerp strays from slerp, and IK magnifies that in a limb that is nearly straight. So a few numbers
/// may be further off than in the rows that only blend, but the mean may not.
pub fn assert_same_poses(what: &str, ours: &[Mat3x4], plain: &[Affine3A]) {
    let [ours, plain] = [numbers(ours), numbers(plain)];
    assert_close(what, &ours, &plain, 0.1);
    let mean = ours.iter().zip(&plain).map(|(a, b)| f64::from((a - b).abs())).sum::<f64>() / ours.len() as f64;
    assert!(mean < 5e-4, "{what}: the numbers differ by {mean} on average");
}
