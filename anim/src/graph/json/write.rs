//! Writes a description, without what is at its default.

use rigwork_json::{ArrayWriter, ObjectWriter, Style, write_object};

use super::{BLENDS, INTERRUPTIONS, LAYER_BLENDS, LOOP_MODES, VERSION, Words};
use crate::graph::{Condition, Description, Layer, Motion, State, Transition, Value};

impl Description {
    /// The text of a graph file, which [`from_json`](Self::from_json) reads back as the same graph.
    pub fn to_json(&self) -> String {
        write_object(Style::Pretty, |root| {
            root.member("rigwork_graph", VERSION);
            list(root, "parameters", &self.parameters, |out, parameter| {
                out.member("name", &parameter.name).member("type", parameter.initial.type_name());
                match parameter.initial {
                    unset if unset.number() == 0.0 => out,
                    Value::Float(number) => out.member("value", number),
                    Value::Int(number) => out.member("value", number),
                    Value::Bool(is_on) | Value::Trigger(is_on) => out.member("value", is_on),
                };
            });
            list(root, "markers", &self.markers, |out, marker| {
                out.member("clip", &marker.clip).member("time", marker.time).member("name", &marker.name);
                out.optional("sync", unless(marker.is_sync, false));
            });
            list(root, "layers", &self.layers, layer);
        })
    }
}

fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

/// `None` for the default.
fn word<T: PartialEq + Default>(words: Words<T>, meaning: T) -> Option<&'static str> {
    let meaning = unless(meaning, T::default())?;
    words.iter().find(|(_, other)| *other == meaning).map(|&(word, _)| word)
}

fn list<T>(out: &mut ObjectWriter, key: &str, items: &[T], members: impl Fn(&mut ObjectWriter, &T)) {
    if !items.is_empty() {
        out.objects(key, items, members);
    }
}

fn layer(out: &mut ObjectWriter, layer: &Layer) {
    out.member("name", &layer.name).optional("blend", word(LAYER_BLENDS, layer.blend));
    list(out, "mask", &layer.mask, |out, (bone, weight)| {
        out.member("bone", bone).optional("weight", unless(*weight, 1.0));
    });
    out.optional("weight", unless(layer.weight, 1.0)).optional("weight_parameter", layer.weight_parameter.as_ref());
    list(out, "states", &layer.states, state);
    list(out, "transitions", &layer.transitions, transition);
}

fn state(out: &mut ObjectWriter, state: &State) {
    out.member("name", &state.name).optional("in", state.parent.as_ref());
    match &state.motion {
        Motion::Nothing => {}
        Motion::Clip(clip) => out.member("clip", clip).end(),
        Motion::Machine { entry } => out.member("entry", entry).end(),
        Motion::BlendSpace { parameters, clips, glide } => out.object("blend_space", |out| {
            out.member("parameters", parameters).optional("glide", unless(*glide, 0.0));
            list(out, "clips", clips, |out, (clip, position)| {
                out.member("clip", clip);
                match parameters.len() == 1 && position.y == 0.0 {
                    true => out.member("at", position.x),
                    false => out.member("at", position.to_array()),
                };
            });
        }),
    }
    out.optional("loop", word(LOOP_MODES, state.loop_mode))
        .optional("speed", unless(state.speed, 1.0))
        .optional("speed_parameter", state.speed_parameter.as_ref());
}

fn transition(out: &mut ObjectWriter, transition: &Transition) {
    out.optional("from", transition.from.as_ref()).member("to", &transition.to);
    if !transition.conditions.is_empty() {
        out.array("when", |out| {
            for test in &transition.conditions {
                condition(out, test);
            }
        });
    }
    out.optional("exit_time", transition.exit_time)
        .optional("fade", unless(transition.fade, 0.0))
        .optional("blend", word(BLENDS, transition.blend))
        .optional("in_step", unless(transition.in_step, false))
        .optional("start", transition.start)
        .optional("priority", unless(transition.priority, 0))
        .optional("interruption", word(INTERRUPTIONS, transition.interruption))
        .optional("travel_only", unless(transition.travel_only, false));
}

fn condition(out: &mut ArrayWriter, condition: &Condition) {
    if *condition == Condition::on(&condition.parameter) {
        return out.item(&condition.parameter);
    }
    out.array(|out| {
        out.item(&condition.parameter);
        out.item(condition.comparison.symbol());
        match condition.value {
            Value::Float(number) => out.item(number),
            Value::Int(number) => out.item(number),
            Value::Bool(is_on) | Value::Trigger(is_on) => out.item(is_on),
        }
    });
}
