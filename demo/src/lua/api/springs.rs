//! The calls of `Model` that make its bones swing.

use glam::Vec3;
use mlua::{Lua, Result, Table, UserDataMethods};
use rigwork_anim::{Collider, Spring, SpringChain, Springs};

use super::arguments::{Choice, Options};
use super::math::Vector3;
use super::model::Model;
use super::with_world;

pub fn add_to_model(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("setSprings", |lua, this, chains: Option<Vec<Table>>| {
        let Some(chains) = chains else { return this.drive(lua, |animator| animator.set_springs(None)) };
        let chains: Vec<_> = chains.into_iter().map(|chain| read_chain(lua, this, chain)).collect::<Result<_>>()?;
        this.drive(lua, |animator| {
            let springs = Springs::new(animator.rig(), &chains)?;
            animator.set_springs(Some(&springs))
        })
    });
    methods.add_method("useAvatarSprings", |lua, this, ()| {
        with_world(lua, |world| {
            let asset = world.asset_of(this.0)?;
            let asset = asset.borrow();
            let springs = Springs::of_avatar(&asset.rig, asset.avatar()?)?;
            Ok(world.character(world.instance_of(this.0)?)?.0.set_springs(Some(&springs))?)
        })
    });
    methods.add_method("resetSprings", |lua, this, ()| {
        this.drive(lua, |animator| {
            animator.reset_springs();
            Ok(())
        })
    });
}

fn read_chain(lua: &Lua, model: &Model, options: Table) -> Result<SpringChain> {
    let known = ["first", "last", "stiffness", "drag", "gravity", "radius", "center", "colliders"];
    let options = Options::new(Some(options), &known)?;
    let spring = options.apply("stiffness", Spring::default(), Spring::with_stiffness)?;
    let spring = options.apply("drag", spring, Spring::with_drag)?;
    let spring = options.apply("gravity", spring, |spring, pull: Vector3| spring.with_gravity(pull.into()))?;
    let spring = options.apply("radius", spring, Spring::with_radius)?;

    let first: Choice = options.require("first")?;
    let last: Choice = options.require("last")?;
    let mut chain =
        model.drive(lua, |animator| SpringChain::between(animator.rig(), first.selector(), last.selector(), spring))?;
    if let Some(center) = options.get("center")? {
        chain = chain.with_center(model.node(lua, &center)?);
    }
    let colliders = options.get::<Vec<Table>>("colliders")?.into_iter().flatten();
    let colliders: Vec<_> = colliders.map(|collider| read_collider(lua, model, collider)).collect::<Result<_>>()?;
    Ok(chain.with_colliders(&colliders))
}

fn read_collider(lua: &Lua, model: &Model, options: Table) -> Result<Collider> {
    let options = Options::new(Some(options), &["bone", "radius", "center", "tail"])?;
    let bone = model.node(lua, &options.require("bone")?)?;
    let radius = options.require("radius")?;
    let center = options.get::<Vector3>("center")?.map_or(Vec3::ZERO, Vec3::from);
    Ok(match options.get::<Vector3>("tail")? {
        Some(tail) => Collider::capsule(bone, [center, tail.into()], radius),
        None => Collider::sphere(bone, center, radius),
    })
}
