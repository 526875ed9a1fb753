//! A control for each parameter of a graph. A graph states no ranges, so a slider's is guessed from what it is used for.

use egui::Ui;
use rigwork_anim::graph::{Description, Motion, Value};

use crate::viewer::state::Viewer;
use crate::viewer::ui::kit::{self, Scale};

/// A slider goes this much further than a condition asks, so that the condition can be met.
const OVERSHOOT: f32 = 1.5;
/// The end of the slider for a factor on a clip's speed.
const FASTEST: f32 = 2.0;

pub fn control(ui: &mut Ui, viewer: &mut Viewer, description: &Description, index: usize) {
    let name = &description.parameters[index].name;
    let Some(value) = viewer.world.animator().and_then(|animator| animator.parameter(index).ok()) else { return };
    let label = kit::name_or(name, "Parameter", index);
    let changed = match value {
        Value::Float(mut number) => {
            let [low, high] = range(description, index);
            // A power of ten that gives between a hundred and a thousand steps.
            let step = 10f32.powf((high - low).log10().floor() - 2.0);
            let text = |number| format!("{number:.2}");
            kit::slider(ui, &label, &mut number, Scale::Linear(low, high, step), text).then_some(Value::Float(number))
        }
        Value::Int(whole) => {
            let [low, high] = range(description, index);
            let mut number = whole as f32;
            let scale = Scale::Linear(low.floor(), high.ceil(), 1.0);
            kit::slider(ui, &label, &mut number, scale, |number| number.to_string())
                .then_some(Value::Int(number as i32))
        }
        Value::Bool(mut is_on) => kit::switch(ui, &label, &mut is_on).then_some(Value::Bool(is_on)),
        Value::Trigger(is_on) => {
            // One that no transition has taken yet can be taken back.
            let text = if is_on { "Waiting" } else { "Trigger" };
            let button = kit::labelled(ui, &label, |ui| ui.add(egui::Button::new(text).selected(is_on)));
            button.clicked().then_some(Value::Trigger(!is_on))
        }
        _ => None,
    };
    if let Some(value) = changed {
        viewer.edit(|playback, world| playback.set_parameter(world, name, value));
    }
}

/// The lowest and the highest number that matter for a parameter. It holds zero, and is never empty.
fn range(description: &Description, index: usize) -> [f32; 2] {
    let parameter = &description.parameters[index];
    let is_it = |name: &String| *name == parameter.name;
    let mut numbers = vec![number(parameter.initial)];
    for layer in &description.layers {
        numbers.extend(layer.weight_parameter.iter().filter(|name| is_it(name)).map(|_| 1.0));
        for state in &layer.states {
            numbers.extend(state.speed_parameter.iter().filter(|name| is_it(name)).map(|_| FASTEST));
            if let Motion::BlendSpace { parameters, clips, .. } = &state.motion
                && let Some(axis) = parameters.iter().position(is_it)
            {
                numbers.extend(clips.iter().map(|(_, position)| position[axis]));
            }
        }
        let conditions = layer.transitions.iter().flat_map(|transition| &transition.conditions);
        for condition in conditions.filter(|condition| is_it(&condition.parameter)) {
            // A test against zero gives no size, but may be met on either side.
            let threshold = number(condition.value);
            numbers.extend(if threshold == 0.0 { [-1.0, 1.0] } else { [0.0, threshold * OVERSHOOT] });
        }
    }
    let low = numbers.iter().copied().fold(0.0, f32::min);
    let high = numbers.iter().copied().fold(0.0, f32::max);
    if low == high { [0.0, 1.0] } else { [low, high] }
}

fn number(value: Value) -> f32 {
    match value {
        Value::Float(number) => number,
        Value::Int(whole) => whole as f32,
        _ => 0.0,
    }
}
