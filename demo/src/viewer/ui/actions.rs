//! The commands that both keys and buttons give, described once for the buttons, the keys and the help.

use egui::{Context, Event, Key, Modifiers};
use rigwork_scene::VariantId;

use super::Interface;
use super::browser::{Browser, Errand};
use super::tabs::CHANNELS;
use crate::viewer::state::{Departure, Direction, Viewer, current_clip};

/// In seconds.
const ONE_FRAME: f32 = 1.0 / 30.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Open,
    Save,
    AddClips,
    RunGraph,
    SearchClips,
    Undo,
    Redo,
    Reload,
    PreviousFile,
    NextFile,
    Screenshot,
    Frame,
    ResetCamera,
    Turntable,
    Play,
    PreviousClip,
    NextClip,
    StepBack,
    StepForward,
    Loop,
    Wireframe,
    Skeleton,
    Bounds,
    Ground,
    NextChannel,
    NextVariant,
    Hide,
    ShowHidden,
    Paint,
    Cancel,
    Sidebar,
    Timings,
    Bare,
    Fullscreen,
    Help,
    Quit,
}

/// An action, its keys, and what it does.
pub type Binding = (Action, &'static [Key], &'static str);

pub const GROUPS: [(&str, &[Binding]); 6] = [
    (
        "Camera",
        &[
            (Action::Frame, &[Key::F], "Frame the selection, or all"),
            (Action::ResetCamera, &[Key::Home], "Reset the camera"),
            (Action::Turntable, &[Key::T], "Turntable"),
        ],
    ),
    (
        "Editing",
        &[
            (Action::Hide, &[Key::H], "Hide or show the selection"),
            (Action::ShowHidden, &[Key::U], "Show what was hidden"),
            (Action::Paint, &[Key::P], "Paint vertices"),
            (Action::Undo, &[Key::Z], "Undo"),
            (Action::Redo, &[Key::Y], "Redo"),
            (Action::Cancel, &[Key::Escape], "Dismiss or deselect"),
        ],
    ),
    (
        "Animation",
        &[
            (Action::Play, &[Key::Space], "Play or pause"),
            (Action::PreviousClip, &[Key::ArrowUp], "Previous clip"),
            (Action::NextClip, &[Key::ArrowDown], "Next clip"),
            (Action::StepBack, &[Key::Comma], "One frame back"),
            (Action::StepForward, &[Key::Period], "One frame on"),
            (Action::Loop, &[Key::L], "Loop"),
            (Action::SearchClips, &[Key::Slash], "Search the clips"),
        ],
    ),
    (
        "Display",
        &[
            (Action::Wireframe, &[Key::W], "Wireframe"),
            (Action::Skeleton, &[Key::K], "Skeleton"),
            (Action::Bounds, &[Key::B], "Bounds"),
            (Action::Ground, &[Key::G], "Ground"),
            (Action::NextChannel, &[Key::C], "Next channel"),
            (Action::NextVariant, &[Key::V], "Next material variant"),
        ],
    ),
    (
        "Files",
        &[
            (Action::Open, &[Key::O], "Open a model"),
            (Action::AddClips, &[Key::A], "Add the clips of a file"),
            (Action::RunGraph, &[Key::J], "Run a graph file"),
            (Action::Save, &[Key::S], "Save as a GLB"),
            (Action::Reload, &[Key::R], "Reload"),
            (Action::PreviousFile, &[Key::ArrowLeft], "Previous file"),
            (Action::NextFile, &[Key::ArrowRight], "Next file"),
            (Action::Screenshot, &[Key::S, Key::F12], "Save a screenshot"),
        ],
    ),
    (
        "Window",
        &[
            (Action::Sidebar, &[Key::N], "Side panel"),
            (Action::Timings, &[Key::I], "Frame timings"),
            (Action::Bare, &[Key::Z], "Only the picture"),
            (Action::Fullscreen, &[Key::F11], "Full screen"),
            (Action::Help, &[Key::F1, Key::Questionmark], "Help"),
            (Action::Quit, &[Key::Q], "Quit"),
        ],
    ),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

impl Action {
    fn for_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        // Opening and quitting work with Ctrl too, as they do elsewhere.
        let fits = |action: Self| match action {
            Self::Open | Self::Quit => true,
            _ => action.needs_command() == modifiers.command && !modifiers.alt,
        };
        let &(action, ..) = bindings().find(|(action, keys, _)| keys.contains(&key) && fits(*action))?;
        Some(if action == Self::Undo && modifiers.shift { Self::Redo } else { action })
    }

    /// Whether its key is pressed with Ctrl, or on a Mac with Command.
    fn needs_command(self) -> bool {
        matches!(self, Self::Save | Self::Undo | Self::Redo)
    }

    /// One of its keys, as the user reads it.
    pub fn key_name(self, key: Key) -> String {
        let command = if cfg!(target_vendor = "apple") { "Cmd" } else { "Ctrl" };
        match key {
            _ if self.needs_command() => format!("{command}+{}", key.name()),
            Key::Escape => "Esc".to_owned(),
            Key::Questionmark => "?".to_owned(),
            Key::Slash => "/".to_owned(),
            _ => key.name().to_owned(),
        }
    }

    /// What it does, and its key.
    pub fn hint(self) -> String {
        let binding = bindings().find(|(action, ..)| *action == self);
        binding.map_or_else(String::new, |(_, keys, text)| format!("{text}  ({})", self.key_name(keys[0])))
    }

    /// Whether holding its key does it again and again.
    fn repeats(self) -> bool {
        matches!(
            self,
            Self::StepBack | Self::StepForward | Self::PreviousClip | Self::NextClip | Self::Undo | Self::Redo
        )
    }
}

impl Interface {
    /// Keys go to a text field or a dialog first.
    pub(super) fn take_keys(&mut self, context: &Context, viewer: &Viewer) {
        if context.text_edit_focused() || self.has_dialog(viewer) {
            return;
        }
        let action_of = |event: &Event| {
            let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { return None };
            let action = Action::for_key(key, modifiers)?;
            let is_wanted = !self.shows_help || matches!(action, Action::Help | Action::Quit);
            (is_wanted && (!repeat || action.repeats())).then_some(action)
        };
        let actions: Vec<_> = context.input(|input| input.events.iter().filter_map(action_of).collect());
        self.pending.extend(actions);
    }

    pub(super) fn perform_pending(&mut self, context: &Context, viewer: &mut Viewer) {
        for action in std::mem::take(&mut self.pending) {
            self.perform(action, context, viewer);
            context.request_repaint();
        }
    }

    fn perform(&mut self, action: Action, context: &Context, viewer: &mut Viewer) {
        match action {
            Action::Open => self.browse(Errand::Open, viewer),
            Action::AddClips => self.browse(Errand::AddClips, viewer),
            Action::RunGraph => self.browse(Errand::RunGraph, viewer),
            Action::Save => self.browse(Errand::Save, viewer),
            Action::Undo => viewer.edit(|_, world| world.retrace(Direction::Undo)),
            Action::Redo => viewer.edit(|_, world| world.retrace(Direction::Redo)),
            Action::SearchClips => {
                self.shows_sidebar = Some(true);
                self.sidebar.search_clips();
            }
            Action::Reload => viewer.reload(|_| {}),
            Action::PreviousFile => step_files(viewer, -1),
            Action::NextFile => step_files(viewer, 1),
            Action::Screenshot => viewer.wants_screenshot = true,
            Action::Frame => frame(viewer),
            Action::ResetCamera => viewer.camera.go_home(),
            Action::Turntable => viewer.camera.is_turning ^= true,
            // Pausing a script stops its time, whatever its models play.
            Action::Play if viewer.files.is_none() => viewer.playback.is_paused ^= true,
            Action::Play => viewer.edit(|playback, world| playback.toggle(world)),
            Action::PreviousClip => viewer.edit(|playback, world| playback.step_clip(world, -1)),
            Action::NextClip => viewer.edit(|playback, world| playback.step_clip(world, 1)),
            Action::StepBack => step_time(viewer, -ONE_FRAME),
            Action::StepForward => step_time(viewer, ONE_FRAME),
            Action::Loop => viewer.edit(|playback, world| playback.toggle_looping(world)),
            Action::Wireframe => viewer.settings.wireframe ^= true,
            Action::Skeleton => viewer.shows_skeleton ^= true,
            Action::Bounds => viewer.shows_bounds ^= true,
            Action::Ground => viewer.toggle_ground(),
            Action::NextChannel => {
                let next = CHANNELS.iter().skip_while(|(channel, _)| *channel != viewer.settings.channel).nth(1);
                viewer.settings.channel = next.unwrap_or(&CHANNELS[0]).0;
            }
            Action::NextVariant => next_variant(viewer),
            Action::Hide => viewer.edit(|_, world| world.selected.map_or(Ok(()), |node| world.toggle_visible(node))),
            Action::ShowHidden => viewer.edit(|_, world| world.show_hidden_nodes()),
            Action::Paint => viewer.brush.is_active ^= true,
            Action::Cancel => self.cancel(viewer),
            Action::Sidebar => self.shows_sidebar = Some(!self.sidebar_is_open(context)),
            Action::Timings => self.shows_timings ^= true,
            Action::Bare => self.is_bare ^= true,
            Action::Fullscreen => viewer.wants_fullscreen_toggled = true,
            Action::Help => self.shows_help ^= true,
            Action::Quit => viewer.leave(Departure::Quit),
        }
    }

    /// A script's scene has no files, and only opening needs no model.
    fn browse(&mut self, errand: Errand, viewer: &Viewer) {
        if viewer.files.is_some() && (errand == Errand::Open || viewer.is_ready()) {
            self.browser = Some(Browser::new(errand, viewer));
        }
    }

    /// Ends one thing, the most intrusive first.
    fn cancel(&mut self, viewer: &mut Viewer) {
        use std::mem::take;
        if !(viewer.notices.dismiss_failures() || take(&mut viewer.brush.is_active) || take(&mut self.is_bare)) {
            viewer.world.selected = None;
        }
    }
}

fn frame(viewer: &mut Viewer) {
    let bounds = viewer.world.selection_bounds().unwrap_or_else(|| viewer.world.measure());
    viewer.camera.frame(&bounds);
}

fn step_files(viewer: &mut Viewer, by: isize) {
    if let Some(files) = &mut viewer.files {
        files.step(by);
    }
}

fn step_time(viewer: &mut Viewer, by: f32) {
    if viewer.world.graph().is_some() {
        // A graph cannot go back.
        viewer.playback.is_paused = true;
        viewer.edit(|_, world| Ok(world.animators.advance(by.max(0.0), &mut world.scene)?));
    } else if let Some(time) = viewer.world.animator().and_then(current_clip).map(|clip| clip.time()) {
        viewer.edit(|playback, world| playback.seek(world, time + by));
    }
}

fn next_variant(viewer: &mut Viewer) {
    let Some(instance) = viewer.world.instance() else { return };
    let next = instance.variant().map_or(0, |variant| variant.index() + 1);
    let variant = (next < instance.assets().variants().len()).then(|| VariantId::new(next));
    viewer.edit(|_, world| world.set_variant(variant));
}
