//! From idle to a run, to a wave that plays once, and back to idle.

use glam::Vec3;
use rigwork_anim::{Animator, EventKind, LoopMode, Rig};

use crate::{Result, Studio};

pub fn run(studio: &mut Studio) -> Result {
    let model = rigwork::character();
    let hero = studio.scene.add(model.instance());
    let mut animator = Animator::new(&Rig::new(&model));
    animator.set_loop_mode("Wave", LoopMode::Once)?;
    animator.play("Idle")?;

    let wave_frames = (animator.clip("Wave")?.duration() * 60.0) as u32;
    for frame in 0..=100 + wave_frames {
        match frame {
            30 => animator.crossfade("Run", 0.3)?,
            75 => animator.crossfade("Wave", 0.25)?,
            _ => {}
        }
        animator.update(1.0 / 60.0, &mut studio.scene[hero])?;
        if animator.events().any(|event| event.kind == EventKind::End) {
            animator.crossfade("Idle", 0.3)?;
        }
        if [29, 39, 72, 75 + wave_frames / 2, 100 + wave_frames].contains(&frame) {
            studio.shoot(Vec3::new(2.2, 1.2, 3.0), Vec3::Y * 0.78)?;
        }
    }
    assert_eq!(animator.clip("Idle")?.weight(), 1.0);
    Ok(())
}
