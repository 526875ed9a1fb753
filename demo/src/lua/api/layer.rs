//! One layer of one model.

use mlua::{Lua, Result, Table, UserData, UserDataMethods};
use rigwork_anim::{BoneMask, LayerBlend, LayerId};
use rigwork_scene::InstanceId;

use super::animation::fade_or_default;
use super::arguments::{Choice, Options, add_equality, one_of};
use super::with_animator;

#[derive(Clone, Copy, PartialEq)]
pub struct Layer {
    pub instance: InstanceId,
    pub id: LayerId,
}

const MODES: [(&str, LayerBlend); 3] = [
    ("override", LayerBlend::Override),
    ("additive", LayerBlend::Additive),
    ("additiveFromRest", LayerBlend::AdditiveFromRest),
];

/// How one animation gives way to the next.
#[derive(Clone, Copy)]
enum Change {
    Crossfade,
    InStep,
    Inertial,
}

const CHANGES: [(&str, Change); 3] =
    [("crossfade", Change::Crossfade), ("inStep", Change::InStep), ("inertial", Change::Inertial)];

/// An animation, its fade time, and the name of a [`Change`].
type Cue = (Choice, Option<f32>, Option<String>);

impl Layer {
    pub fn add(lua: &Lua, instance: InstanceId, options: Option<Table>) -> Result<Self> {
        let options = Options::new(options, &["mode", "bones", "except"])?;
        let blend =
            options.get::<String>("mode")?.map_or(Ok(LayerBlend::Override), |mode| one_of("mode", &mode, &MODES))?;
        let bones = options.get::<Vec<Choice>>("bones")?;
        let except = options.get::<Vec<Choice>>("except")?;
        with_animator(lua, instance, |animator| {
            let roots = animator.rig().nodes().iter().filter(|node| node.parent().is_none());
            let bones = bones.unwrap_or_else(|| roots.map(|root| Choice::Index(root.id().index())).collect());
            let mut branches =
                bones.iter().map(|bone| (bone, 1.0)).chain(except.iter().flatten().map(|bone| (bone, 0.0)));
            let empty = BoneMask::new(animator.rig());
            let mask = branches.try_fold(empty, |mask, (bone, weight)| mask.with_branch(bone.selector(), weight))?;
            Ok(Self { instance, id: animator.add_layer(blend, Some(&mask))? })
        })
    }

    pub fn play(&self, lua: &Lua, (clip, fade, change): Cue) -> Result<()> {
        let change = change.map_or(Ok(Change::Crossfade), |name| one_of("blend", &name, &CHANGES))?;
        with_animator(lua, self.instance, |animator| {
            let clip = animator.clip(clip.selector())?.id();
            let fade = fade_or_default(animator, clip, fade)?;
            let mut layer = animator.layer_mut(self.id)?;
            match change {
                Change::Crossfade => layer.crossfade(clip, fade),
                Change::InStep => layer.crossfade_in_step(clip, fade),
                Change::Inertial => layer.inertialize(clip, fade),
            }
        })
    }
}

impl UserData for Layer {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("playAnimation", |lua, this, cue| this.play(lua, cue));
        methods.add_method("playOnce", |lua, this, (clip, fade_in, fade_out): (Choice, Option<f32>, Option<f32>)| {
            with_animator(lua, this.instance, |animator| {
                let clip = animator.clip(clip.selector())?.id();
                let fade_in = fade_or_default(animator, clip, fade_in)?;
                animator.layer_mut(this.id)?.play_once(clip, fade_in, fade_out.unwrap_or(fade_in))
            })
        });
        methods.add_method("getTime", |lua, this, clip: Choice| {
            with_animator(lua, this.instance, |animator| Ok(animator.layer_mut(this.id)?.time(clip.selector()).ok()))
        });
        methods.add_method("setTime", |lua, this, (clip, time): (Choice, f32)| {
            with_animator(lua, this.instance, |animator| animator.layer_mut(this.id)?.seek(clip.selector(), time))
        });
        methods.add_method("stopAnimations", |lua, this, fade: Option<f32>| {
            with_animator(lua, this.instance, |animator| animator.layer_mut(this.id)?.stop_all(fade.unwrap_or(0.0)))
        });
        methods.add_method("getWeight", |lua, this, ()| {
            with_animator(lua, this.instance, |animator| Ok(animator.layer_mut(this.id)?.weight()))
        });
        methods.add_method("setWeight", |lua, this, (weight, fade): (f32, Option<f32>)| {
            with_animator(lua, this.instance, |animator| {
                animator.layer_mut(this.id)?.set_weight(weight, fade.unwrap_or(0.0))
            })
        });
        add_equality(methods);
    }
}
