//! The transport under the picture: play, change clip, scrub and loop.

use egui::{Align, Align2, Layout, Panel, Ui, vec2};
use rigwork_anim::LayerId;

use super::Action;
use super::bars::action_button;
use super::kit::{self, Icon, theme};
use crate::viewer::state::{Viewer, current_clip};

pub fn show(ui: &mut Ui, viewer: &mut Viewer, pending: &mut Vec<Action>) {
    let has_clips = viewer.world.animator().is_some_and(|animator| animator.clip_count() > 0);
    let is_scripted = viewer.files.is_none();
    if !has_clips && !is_scripted && viewer.world.graph().is_none() {
        return;
    }
    let is_running = if is_scripted { !viewer.playback.is_paused } else { viewer.playback.is_running(&viewer.world) };
    Panel::bottom("timeline").frame(theme::docked(theme::PANEL, 8, 0)).exact_size(44.0).resizable(false).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.horizontal_centered(|ui| {
                action_button(
                    ui,
                    pending,
                    Action::Play,
                    (if is_running { Icon::PAUSE } else { Icon::PLAY }, ""),
                    false,
                );
                if viewer.world.graph().is_some() {
                    states(ui, viewer);
                } else if has_clips {
                    action_button(ui, pending, Action::PreviousClip, (Icon::PREVIOUS, ""), false);
                    action_button(ui, pending, Action::NextClip, (Icon::NEXT, ""), false);
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        action_button(ui, pending, Action::Loop, (Icon::LOOP, ""), viewer.playback.is_looping);
                        progress(ui, viewer);
                    });
                }
            });
        },
    );
}

/// The state that each layer of the graph is in.
fn states(ui: &Ui, viewer: &Viewer) {
    let Some((animator, graph)) = viewer.world.animator().zip(viewer.world.graph()) else { return };
    let names = graph.description().layers.iter().enumerate().filter_map(|(index, layer)| {
        let state = animator.graph_status(LayerId::new(index))?.state;
        Some(kit::name_or(&layer.states[state].name, "State", state))
    });
    let room = ui.available_rect_before_wrap().shrink2(vec2(8.0, 0.0));
    kit::paint_text(ui, room, Align2::LEFT_CENTER, &names.collect::<Vec<_>>().join("  ·  "), theme::BODY, theme::TEXT);
}

/// From right to left: the time, the rail and the clip's name.
fn progress(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(clip) = viewer.world.animator().and_then(current_clip) else {
        let room = ui.available_rect_before_wrap().shrink2(vec2(8.0, 0.0));
        let count = kit::counted(viewer.world.animator().map_or(0, |animator| animator.clip_count() as u64), "clip");
        let text = format!("Rest pose  ·  {count}  ·  Space to play");
        kit::paint_text(ui, room, Align2::LEFT_CENTER, &text, theme::BODY, theme::MUTED);
        return;
    };
    let time = clip.time();
    let duration = clip.duration();
    let (_, room) = ui.allocate_space(vec2(104.0, kit::ROW_HEIGHT));
    kit::paint_text(
        ui,
        room,
        Align2::CENTER_CENTER,
        &format!("{time:.2} / {duration:.2} s"),
        theme::SMALL,
        theme::MUTED,
    );

    let name_width = (ui.available_width() * 0.25).min(200.0);
    let held = kit::track(ui, ui.available_width() - name_width, time / duration);
    let name = kit::name_or(clip.name(), "Clip", clip.id().index());
    let room = ui.available_rect_before_wrap().shrink2(vec2(8.0, 0.0));
    kit::paint_text(ui, room, Align2::LEFT_CENTER, &name, theme::BODY, theme::TEXT);
    if let Some(share) = held {
        viewer.edit(|playback, world| playback.seek(world, share * duration));
    }
}
