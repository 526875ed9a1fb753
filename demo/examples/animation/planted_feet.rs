//! One foot on the floor and one on a step, where they stay while the body sinks.

use glam::Vec3;
use rigwork_anim::{Animator, Rig, TwoBoneIk};

use crate::{Result, Studio};

pub fn run(studio: &mut Studio) -> Result {
    let model = rigwork::character();
    let rig = Rig::new(&model);
    let hero = studio.scene.add(model.instance());
    let mut animator = Animator::new(&rig);
    animator.play("Idle")?;
    studio.add_box(Vec3::new(0.3, 0.15, 0.4), Vec3::new(0.18, 0.075, 0.2))?;

    let mut spots = Vec::new();
    for (name, offset) in [("LeftFoot", Vec3::new(0.05, 0.15, 0.15)), ("RightFoot", Vec3::ZERO)] {
        let foot = rig.bone(name)?;
        let spot = animator.world_transform(foot, &studio.scene[hero])?.translation() + offset;
        let knee_ahead = spot + Vec3::new(0.0, 0.5, 2.0);
        animator.set_two_bone_ik(TwoBoneIk::new(foot, spot).with_pole(knee_ahead).keeping_tip_rotation())?;
        spots.push((foot, spot));
    }

    for depth in [0.02, 0.07, 0.12] {
        studio.scene[hero].set_position(Vec3::NEG_Y * depth);
        animator.update(0.3, &mut studio.scene[hero])?;
        for &(foot, spot) in &spots {
            assert!(animator.world_transform(foot, &studio.scene[hero])?.translation().distance(spot) < 0.001);
        }
        studio.shoot(Vec3::new(-2.2, 1.0, 3.0), Vec3::Y * 0.75)?;
    }
    Ok(())
}
