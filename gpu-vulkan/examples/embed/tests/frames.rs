//! Further attachments, warming, and frames that are given up.

use rigwork_scene::{MaterialId, Picked};

use super::*;

const MIDDLE: usize = (SIZE.height / 2 * SIZE.width + SIZE.width / 2) as usize;

#[test]
fn motion_and_ids_are_written_beside_the_colour() -> Result<()> {
    with_engine(|engine| {
        let mut veil = Material::new("veil").with_base_color([1.0, 1.0, 1.0, 0.5]);
        veil.alpha_mode = rigwork_scene::AlphaMode::Blend;
        let mut scene = slabs(&[&Material::new("wall"), &veil])?;
        let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
        let mut view = View::looking_at(Vec3::Z * 5.0, Vec3::ZERO);
        view.projection =
            rigwork_scene::Projection::Orthographic { half_width: 1.0, half_height: 1.0, near: 0.0, far: 9.0 };
        let both = plain_target(engine)?.with_motion()?.with_ids()?;
        let only_ids = plain_target(engine)?.with_ids()?;
        let mut renderer = renderer_on(engine)?;
        let refusal = finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &both).unwrap_err();
        assert!(refusal.to_string().contains("Settings::motion"));

        renderer.settings_mut().motion = true;
        renderer.settings_mut().ids = true;
        finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &only_ids)?;
        scene[ids[0]].set_position(Vec3::Y * 0.5);
        finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &both)?;
        // The wall has risen by a quarter of the picture behind the veil, which has the id.
        assert_eq!(both.read_motion()?[MIDDLE], [0.0, -0.25]);
        for target in [&both, &only_ids] {
            assert_eq!(Picked::from_id(&scene, target.read_ids()?[MIDDLE]).map(|picked| picked.instance), Some(ids[1]));
        }
        Ok(())
    })
}

#[test]
fn only_the_reeds_move_in_the_example() -> Result<()> {
    with_engine(|engine| {
        let motion =
            draw(engine, vk::SampleCountFlags::TYPE_1, DepthDirection::Reversed, Tonemap::None)?.read_motion()?;
        let moving = motion.iter().filter(|[x, _]| x.abs() > 1e-4).count() as f32 / motion.len() as f32;
        assert!(
            (0.03..0.2).contains(&moving) && motion.as_flattened().iter().all(|share| share.abs() < 0.02),
            "{moving}"
        );
        Ok(())
    })
}

fn ball() -> Result<rigwork_scene::Model> {
    let mut builder = ModelBuilder::new();
    let part = NodePart::new(
        builder.add_mesh(Mesh::new(shapes::sphere(1.0, 8))?),
        builder.add_material(Material::new("plain")),
    );
    builder.add_node(Node::new("ball").with_part(part));
    Ok(builder.build()?)
}

#[test]
fn a_model_is_warmed_for_the_engines_passes() -> Result<()> {
    with_engine(|engine| {
        let target = plain_target(engine)?;
        let model = ball()?;
        let mut renderer = renderer_on(engine)?;
        renderer.warm(&model, &[Pass::color(target.color_attachments(), SIZE.into())])?;
        let mut scene = Scene::new();
        let mut view = View::looking_at(Vec3::Z * 5.0, Vec3::ZERO);
        finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &target)?;
        let warmed = renderer.stats().pipelines;
        scene.add(model.instance());
        finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &target)?;
        assert_eq!((renderer.stats().draw_calls, renderer.stats().pipelines), (1, warmed));
        Ok(())
    })
}

#[test]
fn a_dropped_frame_lets_go_of_its_models() -> Result<()> {
    with_engine(|engine| {
        let mut model = ball()?;
        let mut scene = Scene::new();
        let id = scene.add(model.instance());
        let mut renderer = renderer_on(engine)?;
        let holders = |scene: &Scene| std::sync::Arc::strong_count(&scene[id].assets());
        let before = holders(&scene);
        let frame = renderer.begin(&scene, &mut View::looking_at(Vec3::Z * 5.0, Vec3::ZERO), ASPECT)?;
        assert!(holders(&scene) > before);
        drop(frame);
        assert_eq!(holders(&scene), before);

        // This compiles only while a frame that is left unused does not keep its renderer borrowed.
        let _unused = renderer.begin(&scene, &mut View::looking_at(Vec3::Z * 5.0, Vec3::ZERO), ASPECT)?;
        assert_eq!(renderer.stats().draw_calls, 0);
        Ok(model.edit_material(MaterialId::new(0), |material| material.roughness = 0.5)?)
    })
}
