//! Feet that follow the ground, which is another model or a function of the script's.

use glam::Vec3;
use mlua::{Error, FromLua, Function, Lua, Result, Table, UserDataMethods, Value};
use rigwork_anim::{FootPlacement, Ground, Ray};
use rigwork_scene::InstanceId;

use super::arguments::{Choice, Options, expected, object};
use super::math::Vector3;
use super::model::Model;
use super::{with_animator, with_world};
use crate::lua::world::Terrain;

impl FromLua for Terrain {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let model = object(&value).map(|Model(actor)| Self::Actor(actor));
        let terrain = model.or_else(|| value.as_function().cloned().map(Self::Function));
        terrain.ok_or_else(|| expected("Model or function", &value))
    }
}

pub fn add_to_model(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("setFootPlacement", |lua, this, options: Option<Table>| {
        let (placement, terrain) = options.map(|options| read_placement(lua, this, options)).transpose()?.unzip();
        this.drive(lua, |animator| animator.set_foot_placement(placement))?;
        this.change(lua, |world, actor| world.actors[actor].terrain = terrain)
    });
}

fn read_placement(lua: &Lua, model: &Model, options: Table) -> Result<(FootPlacement, Terrain)> {
    let known = ["pelvis", "feet", "ground", "maxStep", "maxTilt", "smoothing", "weight"];
    let options = Options::new(Some(options), &known)?;
    let pelvis = model.node(lua, &options.require("pelvis")?)?;
    let feet: Vec<Choice> = options.require("feet")?;
    let feet: Vec<_> = feet.iter().map(|foot| model.node(lua, foot)).collect::<Result<_>>()?;
    let placement = options.apply("maxStep", FootPlacement::new(pelvis, feet), FootPlacement::with_max_step)?;
    let placement = options.apply("maxTilt", placement, FootPlacement::with_max_tilt)?;
    let placement = options.apply("smoothing", placement, FootPlacement::with_smoothing)?;
    let placement = options.apply("weight", placement, FootPlacement::with_weight)?;
    Ok((placement, options.require("ground")?))
}

/// Puts the feet of every model that asks for it on its ground.
pub fn place_all(lua: &Lua) -> Result<()> {
    let walkers: Vec<_> = with_world(lua, |world| {
        Ok(world.actors.iter().filter_map(|actor| actor.instance.zip(actor.terrain.clone())).collect())
    })?;
    for (id, terrain) in walkers {
        place(lua, id, &terrain)?;
    }
    Ok(())
}

/// A script's function cannot run while the world is lent. So a copy of the animator is asked where the feet are, then
/// the ground is found under each, and then the real one is given those answers.
fn place(lua: &Lua, id: InstanceId, terrain: &Terrain) -> Result<()> {
    let mut feet = Vec::new();
    let mut rehearsal = with_animator(lua, id, |animator| Ok(animator.clone()))?;
    let lift = with_world(lua, |world| {
        let instance = &world.scene[id];
        // It fails, and names no foot, if a reset or a loaded state has ended the placement.
        _ = rehearsal.place_feet(instance, |foot| {
            feet.push(foot);
            None
        });
        // From half the model's height, a ray is above any step that a leg can take, and below a roof.
        Ok(instance.placement().transform_vector(Vec3::Y) * instance.model_bounds().size().y / 2.0)
    })?;

    if feet.is_empty() {
        return Ok(());
    }

    let find = |foot: Vec3| match terrain {
        Terrain::Function(function) => ask(function, foot),
        &Terrain::Actor(actor) => with_world(lua, |world| {
            let hit = world.raycast(Some(actor), Ray::new(foot + lift, -lift))?;
            // The ray may have met the back of a triangle.
            Ok(hit.map(|hit| Ground::new(hit.point, hit.normal * hit.normal.dot(lift).signum())))
        }),
    };
    let mut grounds = feet.into_iter().map(find).collect::<Result<Vec<_>>>()?.into_iter();
    with_world(lua, |world| {
        let (animator, instance) = world.character(id)?;
        Ok(animator.place_feet(instance, |_| grounds.next().flatten())?)
    })
}

/// The function answers with a hit, any table with a point and perhaps a normal, or nothing.
fn ask(function: &Function, foot: Vec3) -> Result<Option<Ground>> {
    let answer: Value = function.call(Vector3::from(foot))?;
    let field = |name: &str| answer.as_table().and_then(|hit| object::<Vector3>(&hit.get(name).ok()?)).map(Vec3::from);
    match field("point") {
        Some(point) => Ok(Some(Ground::new(point, field("normal").unwrap_or(Vec3::Y)))),
        None if answer.is_nil() => Ok(None),
        None => Err(Error::runtime("a ground function must return nil, or a table whose point is a Vector3")),
    }
}
