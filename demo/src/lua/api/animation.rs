//! One clip or blend space of one model.

use glam::Vec2;
use mlua::{FromLua, IntoLua, Lua, Result, UserData, UserDataFields, UserDataMethods};
use rigwork_anim::{Animator, AnimatorError, ClipState, LoopMode};
use rigwork_scene::{ClipId, InstanceId};

use super::arguments::{Switch, add_equality};
use super::math::as_written;
use super::with_animator;

#[derive(Clone, Copy, PartialEq)]
pub struct Animation {
    pub instance: InstanceId,
    pub clip: ClipId,
}

type Outcome = std::result::Result<(), AnimatorError>;

impl Animation {
    fn change(&self, lua: &Lua, change: impl FnOnce(&mut Animator, ClipId) -> Outcome) -> Result<()> {
        with_animator(lua, self.instance, |animator| change(animator, self.clip))
    }
}

fn add_getter<T: IntoLua + 'static>(fields: &mut impl UserDataFields<Animation>, name: &str, get: fn(ClipState) -> T) {
    fields.add_field_method_get(name, move |lua, this| {
        with_animator(lua, this.instance, |animator| animator.clip(this.clip).map(get))
    });
}

fn add_setter<T: FromLua + 'static>(
    fields: &mut impl UserDataFields<Animation>,
    name: &str,
    set: fn(&mut Animator, ClipId, T) -> Outcome,
) {
    fields.add_field_method_set(name, move |lua, this, value| {
        this.change(lua, |animator, clip| set(animator, clip, value))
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
pub fn fade_or_default(
    animator: &Animator,
    clip: ClipId,
    fade: Option<f32>,
) -> std::result::Result<f32, AnimatorError> {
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
            this.change(lua, |animator, clip| {
                animator.start(clip, weight.unwrap_or(1.0), fade_or_default(animator, clip, fade)?)
            })
        });
        methods.add_method("stop", |lua, this, fade: Option<f32>| {
            this.change(lua, |animator, clip| animator.stop(clip, fade_or_default(animator, clip, fade)?))
        });
        methods.add_method("setLoop", |lua, this, on| this.change(lua, |animator, clip| set_loop(animator, clip, on)));
        methods.add_method("addMarker", |lua, this, (time, name): (f32, String)| {
            this.change(lua, |animator, clip| animator.add_marker(clip, time, &name))
        });
        methods.add_method("setBlendPosition", |lua, this, (x, y, fade): (f32, Option<f32>, Option<f32>)| {
            let position = Vec2::new(x, y.unwrap_or(0.0));
            this.change(lua, |animator, clip| animator.set_blend_position(clip, position, fade.unwrap_or(0.0)))
        });
        methods.add_meta_method("__tostring", |lua, this, ()| {
            with_animator(lua, this.instance, |animator| {
                Ok(format!("Animation {:?}", animator.clip(this.clip)?.name()))
            })
        });
        add_equality(methods);
    }
}
