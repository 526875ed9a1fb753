//! Ray casts against the whole scene or one model, as they are posed.

use glam::Vec3;
use mlua::{Error, Lua, Result, Table};
use rigwork_anim::Ray;

use super::bone::Bone;
use super::material::Material;
use super::math::Vector3;
use super::model::Model;
use super::with_world;

/// An origin, a direction, and how far to look.
pub type Arguments = (Vector3, Vector3, Option<f32>);

/// The nearest hit as a table. `only` is the one actor that it can meet.
pub fn cast(lua: &Lua, only: Option<usize>, (origin, direction, reach): Arguments) -> Result<Option<Table>> {
    let [origin, direction] = [origin, direction].map(Vec3::from);
    let reach = reach.unwrap_or(f32::INFINITY);
    if !origin.is_finite() || direction.try_normalize().is_none() || reach.is_nan() {
        return Err(Error::runtime("a ray needs a finite origin, a direction that is not zero, and a distance"));
    }
    let found = with_world(lua, |world| {
        let Some(hit) = world.raycast(only, Ray::new(origin, direction).with_max_distance(reach))? else {
            return Ok(None);
        };
        let actor = world.actor_of(hit.instance)?;
        let instance = &world.scene[hit.instance];
        let mut parts = instance.nodes().layout().parts(0).iter();
        let part = parts.find(|part| part.node == hit.node && part.part == hit.part).ok_or("the part is gone")?;
        Ok(Some((hit, Model(actor), Material { asset: world.asset_of(actor)?, id: instance.material_of(part) })))
    })?;
    let Some((hit, model, material)) = found else { return Ok(None) };

    let table = lua.create_table()?;
    table.set("model", model)?;
    table.set("bone", Bone { instance: hit.instance, node: hit.node })?;
    table.set("material", material)?;
    table.set("point", Vector3::from(hit.point))?;
    table.set("normal", Vector3::from(hit.normal))?;
    table.set("distance", hit.distance)?;
    table.set("triangle", hit.triangle)?;
    Ok(Some(table))
}
