//! `Model`: a place in the scene, what is loaded there, and its animator.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};
use mlua::{Function, Lua, Result, Table, UserData, UserDataMethods};
use rigwork_anim::{Animator, AnimatorError, BlendSpace, LayerId, RootMotion};
use rigwork_scene::{ClipId, InstanceId, ModelInstance, NodeId, Transform};

use super::animation::Animation;
use super::arguments::{Choice, Options, Switch, Whole, add_equality, pass_by_value};
use super::bone::Bone;
use super::layer::Layer;
use super::math::{Quaternion, Vector3, as_written};
use super::scene::Scene;
use super::{feet, graph, material, meshes, rays, springs, with_animator, with_world};
use crate::lua::library::{Format, Source};
use crate::lua::world::World;
use crate::output;

/// The index of one of the world's actors.
#[derive(Clone, Copy, PartialEq)]
pub struct Model(pub usize);

pass_by_value!(Model);

pub fn create(lua: &Lua, _: Scene) -> Result<Model> {
    with_world(lua, |world| Ok(Model(world.add_actor())))
}

impl Model {
    pub fn instance(&self, lua: &Lua) -> Result<InstanceId> {
        with_world(lua, |world| world.instance_of(self.0))
    }

    pub fn drive<T>(
        &self,
        lua: &Lua,
        work: impl FnOnce(&mut Animator) -> std::result::Result<T, AnimatorError>,
    ) -> Result<T> {
        with_animator(lua, self.instance(lua)?, work)
    }

    pub fn node(&self, lua: &Lua, bone: &Choice) -> Result<NodeId> {
        self.drive(lua, |animator| animator.rig().bone(bone.selector()))
    }

    /// Gives nothing when nothing is loaded, as for anything else that is not found.
    pub fn look_up<T>(
        &self,
        lua: &Lua,
        find: impl FnOnce(InstanceId, &Animator, &ModelInstance) -> Option<T>,
    ) -> Result<Option<T>> {
        with_world(lua, |world| {
            let Some(id) = world.actors[self.0].instance else { return Ok(None) };
            world.character(id).map(|(animator, instance)| find(id, animator, instance))
        })
    }

    pub fn edit_instance(&self, lua: &Lua, edit: impl FnOnce(&mut ModelInstance) -> crate::Result<()>) -> Result<()> {
        let id = self.instance(lua)?;
        with_world(lua, |world| edit(&mut world.scene[id]))
    }

    /// A change that cannot fail.
    pub fn change(&self, lua: &Lua, change: impl FnOnce(&mut World, usize)) -> Result<()> {
        with_world(lua, |world| {
            change(world, self.0);
            Ok(())
        })
    }

    /// Says whether it worked, and logs why not.
    fn load(&self, lua: &Lua, source: impl FnOnce(&World) -> Source) -> Result<bool> {
        let loaded = with_world(lua, |world| Ok(world.load(self.0, &source(world))))?;
        Ok(loaded.map_err(|failure| output::note(format_args!("error: {failure}"))).is_ok())
    }

    fn transform(&self, lua: &Lua) -> Result<Transform> {
        with_world(lua, |world| Ok(world.transform(self.0)))
    }

    fn set_transform(&self, lua: &Lua, change: impl FnOnce(Transform) -> Transform) -> Result<()> {
        with_world(lua, |world| world.set_transform(self.0, change(world.transform(self.0))))
    }

    fn add_animations_from(&self, lua: &Lua, path: &str, options: Option<Table>) -> Result<Vec<Animation>> {
        let pairs: Option<BTreeMap<String, String>> = Options::new(options, &["bones"])?.get("bones")?;
        let instance = self.instance(lua)?;
        let clips = with_world(lua, |world| {
            let path = world.path(path);
            world.add_clips(self.0, |asset, flags| {
                asset.borrow_clips(&path, pairs.into_iter().flatten().collect(), flags)
            })
        });
        Ok(clips?.map(|index| Animation::of_clip(instance, ClipId::new(index))).collect())
    }

    fn add_blend_space(&self, lua: &Lua, name: String, entries: Vec<Table>) -> Result<Animation> {
        let read =
            |entry: &Table| Ok((entry.get(1)?, Vec2::new(entry.get(2)?, entry.get::<Option<f32>>(3)?.unwrap_or(0.0))));
        let clips: Vec<(Choice, Vec2)> = entries.iter().map(read).collect::<Result<_>>()?;
        let space = BlendSpace::plane(clips.iter().map(|(clip, position)| (clip.selector(), *position)));
        let instance = self.instance(lua)?;
        self.drive(lua, |animator| {
            let id = animator.add_blend_space(name, &space)?;
            Ok(Animation::new(instance, animator, id))
        })
    }

    fn set_root_motion(&self, lua: &Lua, bone: Option<Choice>, options: Option<Table>) -> Result<()> {
        let Some(bone) = bone else { return self.drive(lua, |animator| animator.set_root_motion(None)) };
        let options = Options::new(options, &["turning", "vertical"])?;
        let motion = RootMotion::new(self.node(lua, &bone)?).moving_instance();
        let motion = options.switch("turning", motion, RootMotion::with_turning)?;
        let motion = options.switch("vertical", motion, RootMotion::with_vertical)?;
        self.drive(lua, |animator| animator.set_root_motion(Some(motion)))
    }
}

impl UserData for Model {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_loading(methods);
        add_placing(methods);
        add_playback(methods);
        add_bones_and_morphs(methods);
        add_state(methods);
        feet::add_to_model(methods);
        graph::add_to_model(methods);
        springs::add_to_model(methods);
        material::add_to_model(methods);
        meshes::add_to_model(methods);
        methods.add_method("raycast", |lua, this, ray| rays::cast(lua, Some(this.0), ray));
        add_equality(methods);
    }
}

fn add_loading(methods: &mut impl UserDataMethods<Model>) {
    for (name, format) in [("loadModel", Format::Any), ("loadOBJ", Format::Obj), ("loadGLTF", Format::Gltf)] {
        methods.add_method(name, move |lua, this, path: String| {
            this.load(lua, |world| Source::File(world.path(&path), format))
        });
    }
    methods.add_method("loadCharacter", |lua, this, ()| this.load(lua, |_| Source::Character));
    methods.add_method("loadBox", |lua, this, size: Vector3| this.load(lua, |_| Source::Box(size.into())));
    methods.add_method("loadShared", |lua, this, other: Model| {
        with_world(lua, |world| world.put(this.0, world.asset_of(other.0)?)).map(|()| true)
    });
    methods.add_method("save", |lua, this, (path, options): (String, _)| {
        let compresses = Options::new(options, &["compress"])?.get("compress")?.is_some_and(|Switch(on)| on);
        with_world(lua, |world| world.save(this.0, &path, compresses))
    });
    methods.add_method("remove", |lua, this, ()| this.change(lua, World::unload));
}

fn add_placing(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("getPosition", |lua, this, ()| Ok(Vector3::from(this.transform(lua)?.translation)));
    methods.add_method("getRotation", |lua, this, ()| Ok(Quaternion::from(this.transform(lua)?.rotation)));
    methods.add_method("getScale", |lua, this, ()| Ok(Vector3::from(this.transform(lua)?.scale)));
    methods.add_method("setPosition", |lua, this, position: Vector3| {
        this.set_transform(lua, |old| Transform { translation: position.into(), ..old })
    });
    methods.add_method("setRotation", |lua, this, rotation: Quaternion| {
        this.set_transform(lua, |old| Transform { rotation: Quat::from(rotation).normalize(), ..old })
    });
    methods.add_method("setScale", |lua, this, scale: Vector3| {
        this.set_transform(lua, |old| Transform { scale: Vec3::from(scale), ..old })
    });
    methods.add_method("setTint", |lua, this, (red, green, blue): (f32, f32, f32)| {
        if !Vec3::new(red, green, blue).is_finite() {
            return Err(mlua::Error::runtime("a tint must be finite"));
        }
        this.change(lua, |world, actor| world.set_tint(actor, [red, green, blue, 1.0]))
    });
    methods.add_method("setCastShadows", |lua, this, Switch(on)| {
        this.edit_instance(lua, |instance| {
            instance.set_casts_shadow(on);
            Ok(())
        })
    });
    methods.add_method("attachTo", |lua, this, bone: Bone| {
        with_world(lua, |world| world.attach(this.0, bone.instance, bone.node))
    });
    methods.add_method("detach", |lua, this, ()| this.change(lua, World::detach));
    methods.add_method("followSkeleton", |lua, this, leader: Option<Model>| {
        let follower = this.instance(lua)?;
        let leader = leader.map(|leader| leader.instance(lua)).transpose()?;
        with_world(lua, |world| {
            match leader {
                Some(leader) => world.animators.follow_skeleton(follower, leader)?,
                None => _ = world.animators.stop_following(follower),
            }
            world.settle()
        })
    });
}

fn add_playback(methods: &mut impl UserDataMethods<Model>) {
    for name in ["getAnimation", "findAnimation"] {
        methods.add_method(name, |lua, this, clip: Choice| {
            this.look_up(lua, |instance, animator, _| {
                Some(Animation::new(instance, animator, animator.clip(clip.selector()).ok()?.id()))
            })
        });
    }
    methods.add_method("getAnimationCount", |lua, this, ()| {
        Ok(this.look_up(lua, |_, animator, _| Some(animator.clip_count()))?.unwrap_or(0))
    });
    methods.add_method("playAnimation", |lua, this, cue| {
        Layer { instance: this.instance(lua)?, id: LayerId::BASE }.play(lua, cue)
    });
    methods.add_method("stopAnimations", |lua, this, fade: Option<f32>| {
        this.drive(lua, |animator| animator.stop_all(fade.unwrap_or(0.0)))
    });
    methods.add_method("addAnimationsFrom", |lua, this, (path, options): (String, _)| {
        this.add_animations_from(lua, &path, options)
    });
    methods.add_method("getLayer", |lua, this, Whole(index)| {
        this.look_up(lua, |instance, animator, _| {
            (index < animator.layer_count()).then(|| Layer { instance, id: LayerId::new(index) })
        })
    });
    methods.add_method("addLayer", |lua, this, options| Layer::add(lua, this.instance(lua)?, options));
    methods.add_method("addBlendSpace", |lua, this, (name, entries)| this.add_blend_space(lua, name, entries));
    methods.add_method("setRootMotion", |lua, this, (bone, options)| this.set_root_motion(lua, bone, options));
    methods.add_method("onEvent", |lua, this, handler: Option<Function>| {
        this.change(lua, |world, actor| world.actors[actor].on_event = handler)
    });
}

fn add_state(methods: &mut impl UserDataMethods<Model>) {
    methods
        .add_method("saveState", |lua, this, ()| lua.create_string(this.drive(lua, |animator| Ok(animator.save()))?));
    methods
        .add_method("loadState", |lua, this, state: mlua::BString| this.drive(lua, |animator| animator.load(&state)));
}

fn add_bones_and_morphs(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("getBone", |lua, this, bone: Choice| {
        this.look_up(lua, |instance, animator, _| {
            Some(Bone { instance, node: animator.rig().bone(bone.selector()).ok()? })
        })
    });
    methods.add_method("getMorphWeight", |lua, this, morph: Choice| {
        this.look_up(lua, |_, animator, instance| {
            animator.morph_weight(morph.selector(), instance).ok().map(as_written)
        })
    });
    methods.add_method("setMorphWeight", |lua, this, (morph, weight): (Choice, f32)| {
        this.drive(lua, |animator| animator.set_morph_weight(morph.selector(), weight))
    });
    methods.add_method("clearMorphWeight", |lua, this, morph: Choice| {
        this.drive(lua, |animator| animator.clear_morph_weight(morph.selector()))
    });
    methods.add_method("setExpressions", |lua, this, weights: BTreeMap<String, f32>| {
        let weights: Vec<_> = weights.iter().map(|(name, &weight)| (name.as_str(), weight)).collect();
        let asset = with_world(lua, |world| world.asset_of(this.0))?;
        this.edit_instance(lua, |instance| Ok(asset.borrow().avatar()?.express(instance, &weights)?))
    });
    methods.add_method("resetToBindPose", |lua, this, ()| {
        this.drive(lua, |animator| {
            animator.reset_to_rest_pose();
            Ok(())
        })
    });
}
