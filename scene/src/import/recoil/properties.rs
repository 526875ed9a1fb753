//! A unit's ten properties, from the scene's extras and the Lua file beside the model.

use std::error::Error as _;
use std::io;

use glam::Vec3;
use rigwork_json::Value;

use super::lexer;
use super::lua::{self, Datum};
use crate::import::Context;
use crate::import::gltf::json_tree;
use crate::{Aabb, Error, Extras, RecoilProperties, Result, Warning, WarningKind};

/// The properties as given, before the model can be measured.
#[derive(Debug, Default)]
pub(in crate::import) struct Settings {
    /// Its texture names and switches are final.
    pub(super) given: RecoilProperties,
    mid_position: Option<Vec3>,
    mins: Option<Vec3>,
    maxs: Option<Vec3>,
    height: Option<f32>,
    radius: Option<f32>,
}

impl Settings {
    pub(super) fn read(extras: &Extras, scene: usize, context: &mut Context<'_>) -> Result<Self> {
        let mut settings = Self::default();
        let extras = extras.json().map(json_tree).unwrap_or_default();
        for (key, value) in extras.as_object().unwrap_or_default() {
            if let Err(message) = settings.set(key, &to_datum(value)) {
                let warning = Warning::new(WarningKind::Skipped, format!("{message}; it is ignored"));
                context.warn(warning.at(format_args!("/scenes/{scene}/extras")));
            }
        }
        settings.read_lua_file(context)?;
        Ok(settings)
    }

    /// For `tank.glb` that is `tank.glb.lua`, or else `tank.lua`.
    fn read_lua_file(&mut self, context: &Context<'_>) -> Result<()> {
        for name in [context.path.file_name(), context.path.file_stem()].into_iter().flatten() {
            let file = match context.read_side_file(context.folder(), &format!("{}.lua", name.display())) {
                Ok(file) => file,
                Err(error) if is_not_found(&error) => continue,
                Err(error) => return Err(error),
            };
            let set_all = |fields: Vec<lua::Field>| {
                for field in fields {
                    self.set(&field.key, &field.value).map_err(|message| lexer::error(field.line, message))?;
                }
                Ok(())
            };
            let outcome = lua::parse(&file.data, context.limits().max_depth).and_then(set_all);
            return outcome.map_err(|error| error.in_file(file.path.display()));
        }
        Ok(())
    }

    fn set(&mut self, key: &str, value: &Datum) -> Result<(), String> {
        let needs = |what: &str| format!("{key} must be {what}");
        let text = || if let Datum::Text(text) = value { Ok(text.to_string()) } else { Err(needs("a string")) };
        let number = || match *value {
            Datum::Number(number) if (number as f32).is_finite() => Ok(Some(number as f32)),
            _ => Err(needs("a number")),
        };
        let vector = || match value {
            Datum::Vector(numbers) => Some(Vec3::from(numbers.map(|number| number as f32))),
            _ => None,
        };
        let vector = || vector().filter(|vector| vector.is_finite()).map(Some).ok_or_else(|| needs("three numbers"));
        let switch = || match value {
            Datum::Boolean(false) | Datum::Number(0.0) => Ok(false),
            Datum::Boolean(true) | Datum::Number(1.0) => Ok(true),
            _ => Err(needs("true, false, 0 or 1")),
        };
        match key.to_ascii_lowercase().as_str() {
            _ if *value == Datum::Nil => {}
            "tex1" => self.given.tex1 = text()?,
            "tex2" => self.given.tex2 = text()?,
            "midpos" => self.mid_position = vector()?,
            "mins" => self.mins = vector()?,
            "maxs" => self.maxs = vector()?,
            "height" => self.height = number()?,
            "radius" => self.radius = number()?,
            "fliptextures" => self.given.flip_textures = switch()?,
            "invertteamcolor" => self.given.invert_team_color = switch()?,
            "s3ocompat" => self.given.s3o_compat = switch()?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn complete(self, measure: impl FnOnce() -> Result<Aabb>) -> Result<RecoilProperties> {
        let rest = self.mins.zip(self.maxs).map_or_else(measure, |(min, max)| Ok(Aabb { min, max }))?;
        let mins = self.mins.unwrap_or(rest.min);
        let maxs = self.maxs.unwrap_or(rest.max);
        Ok(RecoilProperties {
            mins,
            maxs,
            mid_position: self.mid_position.unwrap_or(mins.midpoint(maxs)),
            height: self.height.unwrap_or(maxs.y - mins.y),
            radius: self.radius.unwrap_or(mins.distance(maxs) / 2.0),
            ..self.given
        })
    }
}

fn is_not_found(error: &Error) -> bool {
    let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound)
}

fn to_datum(value: &Value) -> Datum {
    match value {
        Value::Null => Datum::Nil,
        Value::Bool(boolean) => Datum::Boolean(*boolean),
        Value::String(text) => Datum::Text(text.as_str().into()),
        Value::Array(items) => {
            let numbers: Option<Vec<f64>> = items.iter().map(Value::as_f64).collect();
            numbers.and_then(|numbers| numbers.try_into().ok()).map_or(Datum::Other, Datum::Vector)
        }
        _ => value.as_f64().map_or(Datum::Other, Datum::Number),
    }
}
