//! The global `scene`.

use std::f32::consts::PI;

use glam::Vec3;
use mlua::{Error, Lua, Result, Table, UserData, UserDataMethods};

use super::arguments::{Finite, NotNegative, Options, pass_by_value};
use super::clock::update;
use super::math::Vector3;
use super::{rays, with_world};
use crate::lua::scenery::Scenery;

#[derive(Clone, Copy)]
pub struct Scene;

pass_by_value!(Scene);

impl UserData for Scene {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("update", |lua, _, seconds| update(lua, seconds));
        methods.add_method("raycast", |lua, _, ray| rays::cast(lua, None, ray));
        methods.add_method("screenshot", |lua, _, path: String| with_world(lua, |world| world.screenshot(&path)));
        #[cfg(feature = "viewer")]
        methods.add_method("show", |lua, _, on_frame| super::show::show(lua, on_frame));
        #[cfg(not(feature = "viewer"))]
        methods.add_method("show", |_, _, ()| Err::<(), _>(Error::runtime("this build of rigwork has no viewer")));
        add_scenery(methods);
    }
}

fn add_scenery(methods: &mut impl UserDataMethods<Scene>) {
    methods.add_method("setCamera", |lua, _, (eye, target): (Vector3, Vector3)| {
        let [eye, target] = [eye, target].map(Vec3::from);
        if (eye - target).try_normalize().is_none() {
            return Err(Error::runtime("a camera's eye and target must be finite, and apart"));
        }
        change(lua, |scenery| scenery.eye_and_target = Some((eye, target)))
    });
    methods.add_method("setFieldOfView", |lua, _, Finite(radians)| {
        if radians <= 0.0 || radians >= PI {
            return Err(Error::runtime(format!("a field of view is in radians, between 0 and pi, not {radians}")));
        }
        change(lua, |scenery| scenery.field_of_view = Some(radians))
    });
    methods.add_method("setLodBias", |lua, _, Finite(bias)| change(lua, |scenery| scenery.lod_bias = Some(bias)));
    methods.add_method("setSun", |lua, _, options| set_sun(lua, options));
    methods.add_method("setEnvironmentIntensity", |lua, _, NotNegative(factor)| {
        change(lua, |scenery| scenery.environment_intensity = Some(factor))
    });
    methods.add_method("setGroundHeight", |lua, _, Finite(height)| {
        change(lua, |scenery| scenery.ground_height = Some(height))
    });
}

fn set_sun(lua: &Lua, options: Table) -> Result<()> {
    let options = Options::new(Some(options), &["direction", "color", "intensity"])?;
    let direction = options.get::<Vector3>("direction")?.map(Vector3::direction).transpose()?;
    let color = options.get::<[NotNegative; 3]>("color")?.map(|color| color.map(|NotNegative(value)| value));
    let illuminance = options.get("intensity")?.map(|NotNegative(lux)| lux);
    change(lua, |scenery| {
        scenery.sun_direction = direction.or(scenery.sun_direction);
        scenery.sun_color = color.or(scenery.sun_color);
        scenery.sun_illuminance = illuminance.or(scenery.sun_illuminance);
    })
}

fn change(lua: &Lua, change: impl FnOnce(&mut Scenery)) -> Result<()> {
    with_world(lua, |world| {
        change(&mut world.scenery);
        Ok(())
    })
}
