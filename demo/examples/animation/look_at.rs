//! Walks, waves with one arm, and keeps an eye on a box that flies past.

use glam::Vec3;
use rigwork_anim::{Animator, BoneMask, LayerBlend, LookAt, Rig};

use crate::{Result, Studio};

pub fn run(studio: &mut Studio) -> Result {
    let model = rigwork::character();
    let rig = Rig::new(&model);
    let hero = studio.scene.add(model.instance());
    let mut animator = Animator::new(&rig);
    animator.play("Walk")?;
    let arm = BoneMask::new(&rig).with_branch("RightShoulder", 1.0)?;
    let waving = animator.add_layer(LayerBlend::Override, Some(&arm))?;
    animator.layer_mut(waving)?.crossfade("Wave", 0.3)?;

    let flyer = studio.add_box(Vec3::splat(0.1), Vec3::ZERO)?;
    for spot in [Vec3::new(-0.75, 1.6, 0.7), Vec3::new(0.25, 0.7, 1.0), Vec3::new(0.8, 1.3, 0.3)] {
        studio.scene[flyer].set_position(spot);
        animator.set_look_at(LookAt::new(rig.bone("Head")?, spot).with_limit(60_f32.to_radians()))?;
        animator.update(0.45, &mut studio.scene[hero])?;
        studio.shoot(Vec3::new(0.0, 1.2, 4.4), Vec3::Y * 0.85)?;
    }
    Ok(())
}
