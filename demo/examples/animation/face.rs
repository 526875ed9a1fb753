//! Expressions, mixed from morph targets while a clip plays.

use glam::Vec3;
use rigwork_anim::{Animator, Rig};

use crate::{Result, Studio};

const EXPRESSIONS: [&[(&str, f32)]; 4] =
    [&[("Smile", 1.0)], &[("Smile", 0.6), ("Wink", 1.0)], &[("Surprise", 1.0)], &[("Frown", 1.0), ("Blink", 0.4)]];

pub fn run(studio: &mut Studio) -> Result {
    let model = rigwork::character();
    let hero = studio.scene.add(model.instance());
    let mut animator = Animator::new(&Rig::new(&model));
    animator.play("Idle")?;
    for weights in EXPRESSIONS {
        for &(name, weight) in weights.iter() {
            animator.set_morph_weight(name, weight)?;
        }
        animator.update(0.2, &mut studio.scene[hero])?;
        studio.shoot(Vec3::new(0.2, 1.25, 1.6), Vec3::Y * 1.2)?;
        for &(name, _) in weights.iter() {
            animator.clear_morph_weight(name)?;
        }
    }
    Ok(())
}
