//! A game's own lights, beside the sun and by the thousand.

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{Lamp, Light, LightKind, ModelBuilder, Node, Projection, Sphere, Transform};
use rigwork_vulkan::{Ground, Lighting};

use crate::support::*;

fn bulb(intensity: f32, range: Option<f32>) -> Light {
    let mut light = Light::new(LightKind::Point);
    light.intensity = intensity;
    light.range = range;
    light
}

fn spot() -> Light {
    let mut light = Light::new(LightKind::Spot { inner_angle: 0.7, outer_angle: 0.8 });
    light.intensity = 16.0;
    light
}

/// With no environment, and a sun of this many lux from behind the camera.
fn under_sun(lux: f32) -> Bench {
    let mut bench = untonemapped();
    let settings = bench.settings_mut();
    settings.environment_intensity = 0.0;
    settings.sun.direction = Vec3::NEG_Z;
    settings.sun.illuminance = lux;
    settings.sun.color = [1.0; 3];
    bench
}

#[test]
fn lamps_shine_beside_the_sun_and_can_be_moved_edited_and_removed() {
    let mut bench = under_sun(1.0);
    let mut scene = scene_of([model(square(4.0), colored(WHITE)).instance()]);
    let id = scene.lamps_mut().add(Lamp::new(bulb(4.0, None)).at(Vec3::Z * 2.0));
    bench.picture(&scene).assert_at(0.0, 0.0, grey(2.0 * matte(1.0)));
    scene.lamps_mut().get_mut(id).unwrap().position.z = 4.0;
    bench.picture(&scene).assert_at(0.0, 0.0, grey(1.25 * matte(1.0)));
    scene.lamps_mut().get_mut(id).unwrap().light.intensity = 8.0;
    scene.lamps_mut().add(Lamp::new(bulb(1.0, Some(1.0))).at(Vec3::NAN));
    bench.picture(&scene).assert_at(0.0, 0.0, grey(1.5 * matte(1.0)));
    scene.lamps_mut().remove(id).unwrap();
    bench.picture(&scene).assert_at(0.0, 0.0, grey(matte(1.0)));
}

#[test]
fn a_models_lights_replace_or_join_the_sun_and_light_the_ground() {
    let mut builder = ModelBuilder::new();
    let mut torch = Node::new("torch").with_transform(Transform::from_translation(Vec3::new(0.0, 0.0, 2.0)));
    torch.light = Some(builder.add_light(bulb(2.0, None)));
    builder.add_node(torch);
    let wall = finish(builder, square(1.0), colored(WHITE));
    let mut bench = under_sun(1.0);
    for (lighting, lux) in [(Lighting::Studio, 1.0), (Lighting::File, 0.5), (Lighting::Mixed, 1.5)] {
        bench.settings_mut().lighting = lighting;
        bench.picture_of(&wall).assert_at(0.0, 0.0, grey(lux * matte(1.0)));
    }

    bench.settings_mut().lighting = Lighting::File;
    bench.settings_mut().ground = Some(Ground::default());
    bench.view.look_at(Vec3::Y * 10.0, Vec3::ZERO);
    let picture = bench.picture_of(&wall);
    assert!(picture.at(0.0, -1.5)[0] > 2.0 * picture.at(0.0, 1.5)[0] && picture.at(0.0, 1.5)[3] > 0.0);
}

#[test]
fn of_a_thousand_lights_none_is_dropped() {
    let mut bench = under_sun(0.0);
    let mut scene = scene_of([model(rigwork_scene::shapes::plane(Vec2::splat(40.0), 1), colored(WHITE)).instance()]);
    let spread = |index: usize, step: f64| (index as f64 * step).fract() as f32;
    let lamps: Vec<(Vec3, f32)> = (0..1000)
        .map(|index| {
            let place = Vec3::new(spread(index, 0.754_877_7) - 0.5, 0.0, spread(index, 0.569_840_3) - 0.5) * 30.0;
            (place.with_y(0.5), 0.8 + 2.0 * spread(index, 0.618_034).powi(4))
        })
        .collect();
    for &(position, range) in &lamps {
        scene.lamps_mut().add(Lamp::new(bulb(0.25, Some(range))).at(position));
    }

    let light_along = |(start, ray): (Vec3, Vec3)| {
        let point = start - ray * (start.y / ray.y);
        let mut sum = 0.0;
        for &(position, range) in &lamps {
            if (position.x - point.x).abs() < range && position.distance(point) < range {
                let (toward, distance) = (position - point).normalize_and_length();
                sum +=
                    0.25 * (1.0 - (distance / range).powi(4)) / distance.powi(2) * matte_between(Vec3::Y, toward, -ray);
            }
        }
        sum
    };

    // The camera stands among them, so some lie behind it and some around it.
    bench.view.look_at(Vec3::new(1.0, 2.5, 6.0), Vec3::new(0.0, 0.0, 2.0));
    let orthographic = bench.view.projection;
    for projection in [Projection::perspective(0.8), orthographic] {
        bench.view.projection = projection;
        let picture = bench.picture(&scene);
        let mut lit = 0;
        for (index, pixel) in picture.pixels().iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            // A device may put a vertex a sixteenth of a pixel out, which far away is centimetres of the floor.
            let around = [Vec2::NEG_ONE, Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)].map(|corner| {
                let place = Vec2::new((index % 64) as f32, (index / 64) as f32) + 0.5 + corner / 16.0;
                srgb(light_along(bench.view.ray_through(place / 64.0, 1.0)).min(1.0)) * 255.0
            });
            let [least, most] = [f32::min, f32::max].map(|pick| around.into_iter().fold(around[0], pick));
            assert!(
                (least - 3.0..most + 3.0).contains(&f32::from(pixel[0])),
                "pixel {index} is {pixel:?}, for {around:?}"
            );
            lit += usize::from(pixel[0] > 64);
        }
        assert!(lit > 1500, "{lit}");
    }
}

#[test]
fn spot_lights_cast_shadows_when_asked() {
    let mut bench = under_sun(0.0);
    let [wall, blocker] = [4.0, 0.5].map(|side| model(square(side), colored(WHITE)).instance());
    let mut scene = scene_of([wall, blocker.at(Vec3::Z * 2.0)]);
    let lamps = [-1.0, 1.0].map(|x| Lamp::new(spot()).at(Vec3::new(x, 0.0, 4.0)).facing(Vec3::ZERO));
    let ids = lamps.map(|lamp| scene.lamps_mut().add(lamp));
    let open = bench.picture(&scene);
    for id in ids {
        scene.lamps_mut().get_mut(id).unwrap().casts_shadow = true;
    }
    let shadowed = bench.picture(&scene);
    assert_eq!(bench.stats().shadow_maps, 2);
    // Where one lamp is blocked, the one straight above still gives one lux.
    for x in [-1.0, 1.0] {
        shadowed.assert_at(x, 0.0, grey(matte(1.0)));
        assert!(open.at(x, 0.0)[0] > shadowed.at(x, 0.0)[0] + 0.1);
        shadowed.assert_at(x, 1.0, open.at(x, 1.0));
    }
    bench.settings_mut().shadows.as_mut().unwrap().spot_lights = 1;
    bench.picture(&scene);
    assert_eq!(bench.stats().shadow_maps, 1);
}

#[test]
fn a_light_on_an_animated_node_and_its_shadow_go_where_the_animator_says() {
    let mut bench = under_sun(0.0);
    bench.settings_mut().lighting = Lighting::Mixed;
    let mut builder = ModelBuilder::new();
    // At rest it shines at nothing.
    let mut torch = Node::new("torch").with_transform(Transform::from_translation(Vec3::NEG_Z));
    torch.light = Some(builder.add_light(spot()));
    builder.add_node(torch);
    let mut carrier = builder.build().unwrap().instance().at(Vec3::X);
    carrier.set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 4.0 }));
    let [wall, blocker] = [4.0, 0.5].map(|side| model(square(side), colored(WHITE)).instance());
    let scene = scene_of([wall, blocker.at(Vec3::Z * 2.0), carrier]);

    let mut view = bench.view.clone();
    let mut frame = bench.begin(&scene, &mut view).unwrap();
    frame.poses().nodes[0].global = Transform::from_translation(Vec3::Z * 4.0).into();
    frame.draw().unwrap();
    let picture = Picture(bench.read_picture().unwrap());
    picture.assert_at(1.0, 0.0, grey(matte(1.0)));
    picture.assert_at(-1.0, 0.0, grey(0.0));
    assert!(picture.at(-1.0, 1.0)[0] > 0.3);
}
