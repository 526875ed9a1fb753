//! One node of one model.

use glam::{Quat, Vec3};
use mlua::{Error, Lua, Result, Table, UserData, UserDataFields, UserDataMethods};
use rigwork_anim::{ChainIk, JointLimit, LookAt, TwoBoneIk};
use rigwork_scene::{InstanceId, Mat3x4, NodeId, NodeRef, Transform};

use super::arguments::{Choice, Options, Switch, add_equality, pass_by_value};
use super::math::{Quaternion, Vector3};
use super::{with_animator, with_world};

#[derive(Clone, Copy, PartialEq)]
pub struct Bone {
    pub instance: InstanceId,
    pub node: NodeId,
}

pass_by_value!(Bone);

impl Bone {
    fn describe<T>(&self, lua: &Lua, read: impl FnOnce(NodeRef) -> T) -> Result<T> {
        with_world(lua, |world| Ok(read(world.character(self.instance)?.1.nodes().get(self.node)?)))
    }

    fn local(&self, lua: &Lua) -> Result<Transform> {
        with_world(lua, |world| {
            let (animator, instance) = world.character(self.instance)?;
            Ok(animator.local_transform(self.node, instance)?)
        })
    }

    fn in_world(&self, lua: &Lua) -> Result<Mat3x4> {
        with_world(lua, |world| {
            let (animator, instance) = world.character(self.instance)?;
            Ok(animator.world_transform(self.node, instance)?)
        })
    }

    /// Another bone of the same model, which an option may name.
    fn relative(&self, lua: &Lua, options: &Options, name: &str) -> Result<Option<NodeId>> {
        let find = |bone: Choice| with_animator(lua, self.instance, |animator| animator.rig().bone(bone.selector()));
        options.get(name)?.map(find).transpose()
    }

    fn reach(&self, lua: &Lua, target: Vec3, options: Option<Table>) -> Result<()> {
        let options = Options::new(options, &["pole", "weight", "keepRotation", "from"])?;
        if let Some(top) = self.relative(lua, &options, "from")? {
            if options.get::<Vector3>("pole")?.is_some() {
                return Err(Error::runtime("a chain has no pole; give its bones limits instead"));
            }
            let ik = options.apply("weight", ChainIk::new(top, self.node, target), ChainIk::with_weight)?;
            let ik = options.switch("keepRotation", ik, ChainIk::keeping_tip_rotation)?;
            return with_animator(lua, self.instance, |animator| animator.set_chain_ik(ik));
        }
        let ik =
            options.apply("pole", TwoBoneIk::new(self.node, target), |ik, pole: Vector3| ik.with_pole(pole.into()))?;
        let ik = options.apply("weight", ik, TwoBoneIk::with_weight)?;
        let ik = options.switch("keepRotation", ik, TwoBoneIk::keeping_tip_rotation)?;
        with_animator(lua, self.instance, |animator| animator.set_two_bone_ik(ik))
    }

    fn look_at(&self, lua: &Lua, target: Vec3, options: Option<Table>) -> Result<()> {
        let options = Options::new(options, &["limit", "weight", "forward", "up", "from"])?;
        let goal = options.apply("limit", LookAt::new(self.node, target), LookAt::with_limit)?;
        let goal = options.apply("weight", goal, LookAt::with_weight)?;
        let goal = options.apply("forward", goal, |goal, forward: Vector3| goal.with_forward(forward.into()))?;
        let mut goal = options.apply("up", goal, |goal, up: Vector3| goal.with_up(up.into()))?;
        if let Some(top) = self.relative(lua, &options, "from")? {
            goal = goal.spread_from(top);
        }
        with_animator(lua, self.instance, |animator| animator.set_look_at(goal))
    }

    /// A hinge is a cone that cannot swing.
    fn set_limit(&self, lua: &Lua, options: Option<Table>) -> Result<()> {
        if options.is_none() {
            return with_animator(lua, self.instance, |animator| animator.clear_joint_limit(self.node));
        }
        let options = Options::new(options, &["axis", "swing", "twist"])?;
        let axis = options.require::<Vector3>("axis")?.into();
        let cone = JointLimit::cone(self.node, axis, options.get("swing")?.unwrap_or(0.0));
        let limit = options.apply("twist", cone, |cone, [least, most]: [f32; 2]| cone.with_twist(least..=most))?;
        with_animator(lua, self.instance, |animator| animator.set_joint_limit(limit))
    }
}

impl UserData for Bone {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("id", |_, this| Ok(this.node.index()));
        fields.add_field_method_get("name", |lua, this| this.describe(lua, |node| node.name().to_owned()));
        fields.add_field_method_get("parent", |lua, this| {
            this.describe(lua, |node| node.parent().map(|node| Self { node, ..*this }))
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("getPosition", |lua, this, ()| Ok(Vector3::from(this.local(lua)?.translation)));
        methods.add_method("getRotation", |lua, this, ()| Ok(Quaternion::from(this.local(lua)?.rotation)));
        methods.add_method("getScale", |lua, this, ()| Ok(Vector3::from(this.local(lua)?.scale)));
        methods.add_method("getWorldPosition", |lua, this, ()| Ok(Vector3::from(this.in_world(lua)?.translation())));
        methods.add_method("getWorldRotation", |lua, this, ()| {
            Ok(Quaternion::from(Transform::from_matrix_lossy(&this.in_world(lua)?).rotation))
        });
        methods.add_method("setPosition", |lua, this, (position, weight): (Vector3, Option<f32>)| {
            let weight = weight.unwrap_or(1.0);
            with_animator(lua, this.instance, |animator| {
                animator.override_translation(this.node, position.into(), weight)
            })
        });
        methods.add_method("setRotation", |lua, this, (rotation, weight): (Quaternion, Option<f32>)| {
            let rotation = Quat::from(rotation);
            let weight = weight.unwrap_or(1.0);
            with_animator(lua, this.instance, |animator| animator.override_rotation(this.node, rotation, weight))
        });
        methods.add_method("setScale", |lua, this, (scale, weight): (Vector3, Option<f32>)| {
            let weight = weight.unwrap_or(1.0);
            with_animator(lua, this.instance, |animator| animator.override_scale(this.node, scale.into(), weight))
        });
        methods.add_method("offsetPosition", |lua, this, (offset, weight): (Vector3, Option<f32>)| {
            let weight = weight.unwrap_or(1.0);
            with_animator(lua, this.instance, |animator| animator.offset_translation(this.node, offset.into(), weight))
        });
        methods.add_method("offsetRotation", |lua, this, (offset, weight): (Quaternion, Option<f32>)| {
            let weight = weight.unwrap_or(1.0);
            with_animator(lua, this.instance, |animator| animator.offset_rotation(this.node, offset.into(), weight))
        });
        methods.add_method("setLimit", |lua, this, options| this.set_limit(lua, options));
        methods.add_method("clearOverrides", |lua, this, ()| {
            with_animator(lua, this.instance, |animator| animator.clear_overrides(this.node))
        });
        methods
            .add_method("reach", |lua, this, (target, options): (Vector3, _)| this.reach(lua, target.into(), options));
        methods.add_method("lookAt", |lua, this, (target, options): (Vector3, _)| {
            this.look_at(lua, target.into(), options)
        });
        methods.add_method("clearIK", |lua, this, ()| {
            with_animator(lua, this.instance, |animator| animator.clear_ik(this.node))
        });
        methods.add_method("setVisible", |lua, this, Switch(visible)| {
            with_world(lua, |world| world.set_visible(this.instance, this.node, visible))
        });
        methods.add_meta_method("__tostring", |lua, this, ()| {
            this.describe(lua, |node| format!("Bone {:?}", node.name()))
        });
        add_equality(methods);
    }
}
