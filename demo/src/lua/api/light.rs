//! `Light`: a lamp in the scene, which shines beside the sun.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::Vec3;
use mlua::{Error, Lua, Result, UserData, UserDataFields, UserDataMethods};
use rigwork_scene::{Lamp, LampId, LightKind};

use super::arguments::{NotNegative, Switch, add_equality, one_of};
use super::math::{Vector3, as_written};
use super::scene::Scene;
use super::with_world;

/// A spot starts with glTF's default cone.
const KINDS: [(&str, LightKind); 3] = [
    ("point", LightKind::Point),
    ("spot", LightKind::Spot { inner_angle: 0.0, outer_angle: FRAC_PI_4 }),
    ("directional", LightKind::Directional),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Light(LampId);

pub fn create(lua: &Lua, (_, kind): (Scene, Option<String>)) -> Result<Light> {
    let kind = kind.map_or(Ok(LightKind::Point), |kind| one_of("light type", &kind, &KINDS))?;
    with_world(lua, |world| Ok(Light(world.scene.lamps_mut().add(Lamp::new(rigwork_scene::Light::new(kind))))))
}

impl Light {
    fn with_lamp<T>(&self, lua: &Lua, work: impl FnOnce(&mut Lamp) -> T) -> Result<T> {
        with_world(lua, |world| Ok(work(world.scene.lamps_mut().get_mut(self.0).ok_or("this light was removed")?)))
    }

    fn with_spot(&self, lua: &Lua, only_a_spot: &str, work: impl FnOnce(&mut Lamp)) -> Result<()> {
        if !self.with_lamp(lua, |lamp| matches!(lamp.light.kind, LightKind::Spot { .. }))? {
            return Err(Error::runtime(format!("only a spot light {only_a_spot}")));
        }
        self.with_lamp(lua, work)
    }
}

impl UserData for Light {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("intensity", |lua, this| {
            this.with_lamp(lua, |lamp| as_written(lamp.light.intensity))
        });
        fields.add_field_method_set("intensity", |lua, this, NotNegative(intensity)| {
            this.with_lamp(lua, |lamp| lamp.light.intensity = intensity)
        });
        fields.add_field_method_get("color", |lua, this| this.with_lamp(lua, |lamp| lamp.light.color.map(as_written)));
        fields.add_field_method_set("color", |lua, this, color: [NotNegative; 3]| {
            this.with_lamp(lua, |lamp| lamp.light.color = color.map(|NotNegative(value)| value))
        });
        fields.add_field_method_get("range", |lua, this| this.with_lamp(lua, |lamp| lamp.light.range.map(as_written)));
        fields.add_field_method_set("range", |lua, this, range: Option<NotNegative>| match range {
            Some(NotNegative(0.0)) => Err(Error::runtime("a range must be above zero, or nil for none")),
            _ => this.with_lamp(lua, |lamp| lamp.light.range = range.map(|NotNegative(metres)| metres)),
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("getPosition", |lua, this, ()| this.with_lamp(lua, |lamp| Vector3::from(lamp.position)));
        methods.add_method("setPosition", |lua, this, position: Vector3| {
            let position = Some(Vec3::from(position)).filter(|position| position.is_finite());
            let position = position.ok_or_else(|| Error::runtime("a light's position must be finite"))?;
            this.with_lamp(lua, |lamp| lamp.position = position)
        });
        methods.add_method("getDirection", |lua, this, ()| this.with_lamp(lua, |lamp| Vector3::from(lamp.direction)));
        methods.add_method("setDirection", |lua, this, direction: Vector3| {
            let direction = direction.direction()?;
            this.with_lamp(lua, |lamp| lamp.direction = direction)
        });
        methods.add_method("setCone", |lua, this, (NotNegative(inner_angle), NotNegative(outer_angle))| {
            if inner_angle >= outer_angle || outer_angle > FRAC_PI_2 {
                return Err(Error::runtime("a cone's angles are in radians, with inner < outer <= pi / 2"));
            }
            this.with_spot(lua, "has a cone", |lamp| lamp.light.kind = LightKind::Spot { inner_angle, outer_angle })
        });
        methods.add_method("setCastShadows", |lua, this, Switch(on)| {
            this.with_spot(lua, "casts shadows", |lamp| lamp.casts_shadow = on)
        });
        methods.add_method("remove", |lua, this, ()| {
            with_world(lua, |world| Ok(_ = world.scene.lamps_mut().remove(this.0)))
        });
        add_equality(methods);
    }
}
