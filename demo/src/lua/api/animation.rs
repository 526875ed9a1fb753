//! One clip or blend space of one model.

use glam::Vec2;
use mlua::{Error, FromLua, IntoLua, Lua, Result, Table, UserData, UserDataFields, UserDataMethods};
use rigwork_anim::{Animator, AnimatorError, ClipEditor, ClipState, LoopMode, RootMotion};
use rigwork_scene::{Clip, ClipId, InstanceId};

use super::arguments::{Choice, Switch, add_equality};
use super::math::as_written;
use super::{with_animator, with_world};

#[derive(Clone, Copy, PartialEq)]
pub struct Animation {
    instance: InstanceId,
    source: Source,
}

/// Blend spaces follow the clips, so their ids rise when clips are added. Their order among themselves does not change.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Clip(ClipId),
    BlendSpace(usize),
}

type Outcome<T = ()> = std::result::Result<T, AnimatorError>;

impl Animation {
    pub fn new(instance: InstanceId, animator: &Animator, id: ClipId) -> Self {
        let space = id.index().checked_sub(animator.rig().clip_count());
        Self { instance, source: space.map_or(Source::Clip(id), Source::BlendSpace) }
    }

    /// For one of the model's own clips, as opposed to a blend space.
    pub fn of_clip(instance: InstanceId, id: ClipId) -> Self {
        Self { instance, source: Source::Clip(id) }
    }

    pub fn index(&self, lua: &Lua) -> Result<usize> {
        match self.source {
            Source::Clip(id) => Ok(id.index()),
            Source::BlendSpace(_) => self.drive(lua, |_, id| Ok(id.index())),
        }
    }

    fn drive<T>(&self, lua: &Lua, work: impl FnOnce(&mut Animator, ClipId) -> Outcome<T>) -> Result<T> {
        with_animator(lua, self.instance, |animator| {
            let id = match self.source {
                Source::Clip(id) => id,
                Source::BlendSpace(space) => ClipId::new(animator.rig().clip_count() + space),
            };
            work(animator, id)
        })
    }

    /// Adds what `edit` makes of its clip to the model, under `name`.
    fn derive(&self, lua: &Lua, name: String, edit: impl FnOnce(&ClipEditor, &Clip) -> Outcome<Clip>) -> Result<Self> {
        let Source::Clip(id) = self.source else { return Err(Error::runtime("a blend space has no keys of its own")) };
        let added = with_world(lua, |world| {
            world.add_clips(world.actor_of(self.instance)?, |asset, _| {
                let mut clip = edit(&ClipEditor::new(&asset.model), &asset.model.assets().clips()[id.index()])?;
                clip.name = name;
                Ok(asset.model.add_clip(clip)?)
            })
        });
        Ok(Self::of_clip(self.instance, added?))
    }
}

fn add_getter<T: IntoLua + 'static>(fields: &mut impl UserDataFields<Animation>, name: &str, get: fn(ClipState) -> T) {
    fields.add_field_method_get(name, move |lua, this| this.drive(lua, |animator, clip| animator.clip(clip).map(get)));
}

fn add_setter<T: FromLua + 'static>(
    fields: &mut impl UserDataFields<Animation>,
    name: &str,
    set: fn(&mut Animator, ClipId, T) -> Outcome,
) {
    fields.add_field_method_set(name, move |lua, this, value| {
        this.drive(lua, |animator, clip| set(animator, clip, value))
    });
}

fn set_loop(animator: &mut Animator, clip: ClipId, Switch(on): Switch) -> Outcome {
    animator.set_loop_mode(clip, if on { LoopMode::Loop } else { LoopMode::Once })
}

fn set_ping_pong(animator: &mut Animator, clip: ClipId, Switch(on): Switch) -> Outcome {
    match animator.clip(clip)?.loop_mode() {
        _ if on => animator.set_loop_mode(clip, LoopMode::PingPong),
        LoopMode::PingPong => animator.set_loop_mode(clip, LoopMode::Loop),
        _ => Ok(()),
    }
}

/// What the script gave, or else the clip's own fade time.
pub fn fade_or_default(animator: &Animator, clip: ClipId, fade: Option<f32>) -> Outcome<f32> {
    fade.map_or_else(|| animator.clip(clip).map(|clip| clip.fade_time()), Ok)
}

impl UserData for Animation {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        add_getter(fields, "index", |clip| clip.id().index());
        add_getter(fields, "duration", |clip| clip.duration());
        add_getter(fields, "weight", |clip| clip.weight());
        add_getter(fields, "playing", |clip| clip.is_playing());
        add_getter(fields, "name", |clip| clip.name().to_owned());
        add_setter(fields, "name", |animator, clip, name: String| animator.rename_clip(clip, name));
        add_getter(fields, "loop", |clip| clip.loop_mode() != LoopMode::Once);
        add_setter(fields, "loop", set_loop);
        add_getter(fields, "pingPong", |clip| clip.loop_mode() == LoopMode::PingPong);
        add_setter(fields, "pingPong", set_ping_pong);
        add_getter(fields, "defaultFadeTime", |clip| as_written(clip.fade_time()));
        add_setter(fields, "defaultFadeTime", Animator::set_fade_time);
        add_getter(fields, "speed", |clip| as_written(clip.speed()));
        add_setter(fields, "speed", Animator::set_clip_speed);
        add_getter(fields, "time", |clip| clip.time());
        add_setter(fields, "time", Animator::seek);
        add_getter(fields, "paused", |clip| clip.is_paused());
        add_setter(fields, "paused", |animator, clip, Switch(paused)| animator.set_clip_paused(clip, paused));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("start", |lua, this, (fade, weight): (Option<f32>, Option<f32>)| {
            this.drive(lua, |animator, clip| {
                animator.start(clip, weight.unwrap_or(1.0), fade_or_default(animator, clip, fade)?)
            })
        });
        methods.add_method("stop", |lua, this, fade: Option<f32>| {
            this.drive(lua, |animator, clip| animator.stop(clip, fade_or_default(animator, clip, fade)?))
        });
        methods.add_method("setLoop", |lua, this, on| this.drive(lua, |animator, clip| set_loop(animator, clip, on)));
        methods.add_method("addMarker", |lua, this, (time, name): (f32, String)| {
            this.drive(lua, |animator, clip| animator.add_marker(clip, time, &name))
        });
        methods.add_method("setBlendPosition", |lua, this, (x, y, fade): (f32, Option<f32>, Option<f32>)| {
            let position = Vec2::new(x, y.unwrap_or(0.0));
            this.drive(lua, |animator, clip| animator.set_blend_position(clip, position, fade.unwrap_or(0.0)))
        });
        methods.add_method("setSyncMarkers", |lua, this, markers: Vec<Table>| {
            let read = |marker: &Table| Ok((marker.get(1)?, marker.get(2)?));
            let markers: Vec<(f32, String)> = markers.iter().map(read).collect::<Result<_>>()?;
            let markers: Vec<_> = markers.iter().map(|(time, name)| (*time, name.as_str())).collect();
            this.drive(lua, |animator, clip| animator.set_sync_markers(clip, &markers))
        });
        methods.add_method("setLoopRange", |lua, this, (from, to): (Option<f32>, Option<f32>)| {
            this.drive(lua, |animator, clip| {
                let end = to.unwrap_or(animator.clip(clip)?.duration());
                animator.set_loop_range(clip, from.map(|from| from..end))
            })
        });
        methods.add_method("mirrored", |lua, this, name| this.derive(lua, name, ClipEditor::mirrored));
        methods.add_method("trimmed", |lua, this, (name, from, to): (String, f32, f32)| {
            this.derive(lua, name, |editor, clip| editor.trimmed(clip, from..to))
        });
        methods.add_method("inPlace", |lua, this, (name, bone): (String, Choice)| {
            let bone = this.drive(lua, |animator, _| animator.rig().bone(bone.selector()))?;
            this.derive(lua, name, |editor, clip| editor.in_place(clip, RootMotion::new(bone)))
        });
        methods.add_meta_method("__tostring", |lua, this, ()| {
            this.drive(lua, |animator, clip| Ok(format!("Animation {:?}", animator.clip(clip)?.name())))
        });
        add_equality(methods);
    }
}
