//! The Animation tab: clips, how they play, and morph weights.

use std::mem;

use egui::{Key, ScrollArea, TextEdit, Ui};

use crate::viewer::state::{Playback, Viewer, current_clip};
use crate::viewer::ui::Action;
use crate::viewer::ui::kit::{self, ROW_HEIGHT, Scale};

/// So few clips are all in view, and get a search only when the key for it is pressed.
const FEW_CLIPS: usize = 8;
const MORPH_HEIGHT: f32 = 26.0;
/// What the Playback section and the next heading take.
const FIXED_HEIGHT: f32 = 172.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    Rest,
    Mixed,
    Clip(usize),
}

#[derive(Default)]
pub struct AnimationTab {
    revealed: Option<Entry>,
    /// `None` while there is no field for it.
    search: Option<String>,
    /// The search is to take the keyboard.
    pub wants_search: bool,
}

impl AnimationTab {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer, pending: &mut Vec<Action>) {
        let clips = viewer.world.animator().map_or(0, |animator| animator.clip_count());
        let morphs = viewer.world.animator().map_or(0, |animator| animator.rig().morph_names().len());
        if kit::heading(ui, "Clips", viewer.document().map(|_| "Add from a file")) {
            pending.push(Action::AddClips);
        }
        if clips == 0 {
            kit::note(ui, "This model has no clips.");
        } else {
            self.search_field(ui, viewer, clips);
            let room = (ui.available_height() - FIXED_HEIGHT).max(3.0 * ROW_HEIGHT);
            self.clips(ui, viewer, clips, room - (morphs as f32 * MORPH_HEIGHT + 20.0).min(room / 2.0));
            playback(ui, viewer, pending);
        }
        if kit::heading(ui, "Morphs", (!viewer.playback.held_morphs.is_empty()).then_some("Reset")) {
            viewer.edit(|playback, world| playback.release_morphs(world));
        }
        if morphs == 0 {
            kit::note(ui, "This model has no morph targets.");
        }
        let area = ScrollArea::vertical().id_salt("morphs");
        kit::list_rows(ui, area, (morphs, MORPH_HEIGHT), None, |ui, index| morph(ui, viewer, index));
    }

    /// Enter plays the first clip that it finds.
    fn search_field(&mut self, ui: &mut Ui, viewer: &mut Viewer, count: usize) {
        if self.search.is_none() && count <= FEW_CLIPS && !self.wants_search {
            return;
        }
        let text = self.search.get_or_insert_default();
        let field = ui.add(TextEdit::singleline(text).hint_text("Search").desired_width(f32::INFINITY).margin(5));
        if !ui.is_sizing_pass() && mem::take(&mut self.wants_search) {
            field.request_focus();
        }
        if field.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && let Some(Entry::Clip(first)) = self.found(viewer, count).unwrap_or_default().first().copied()
        {
            viewer.edit(|playback, world| playback.play(world, Some(first)));
        }
    }

    /// The clips whose names hold every word of the search, unless it has none.
    fn found(&self, viewer: &Viewer, count: usize) -> Option<Vec<Entry>> {
        let search = self.search.as_ref().filter(|text| !text.trim().is_empty())?.to_lowercase();
        let matches = |entry: &Entry| {
            let name = describe(*entry, viewer).0.to_lowercase();
            search.split_whitespace().all(|word| name.contains(word))
        };
        Some((0..count).map(Entry::Clip).filter(matches).collect())
    }

    fn clips(&mut self, ui: &mut Ui, viewer: &mut Viewer, count: usize, height: f32) {
        let can_mix = count > 1 && viewer.world.scene.len() > 1 && viewer.files.is_some();
        let entries = self.found(viewer, count).unwrap_or_else(|| {
            [Entry::Rest]
                .into_iter()
                .chain(can_mix.then_some(Entry::Mixed))
                .chain((0..count).map(Entry::Clip))
                .collect()
        });
        if entries.is_empty() {
            kit::note(ui, "No clip has such a name.");
        }
        let chosen = match viewer.world.animator().and_then(current_clip) {
            _ if can_mix && viewer.playback.is_mixed => Entry::Mixed,
            clip => clip.map_or(Entry::Rest, |clip| Entry::Clip(clip.id().index())),
        };
        let is_new = self.revealed.replace(chosen) != Some(chosen);
        let reveal = entries.iter().position(|&entry| is_new && entry == chosen);
        let area = ScrollArea::vertical().id_salt("clips").max_height(height);
        kit::list_rows(ui, area, (entries.len(), ROW_HEIGHT), reveal, |ui, index| {
            let entry = entries[index];
            let (row, response) = kit::list_row(ui, ROW_HEIGHT, entry == chosen);
            let (name, detail) = describe(entry, viewer);
            kit::paint_entry(ui, row, &name, &detail);
            if response.clicked() {
                viewer.edit(|playback, world| match entry {
                    Entry::Rest => playback.play(world, None),
                    Entry::Mixed => playback.mix(world),
                    Entry::Clip(clip) => playback.play(world, Some(clip)),
                });
            }
        });
    }
}

fn describe(entry: Entry, viewer: &Viewer) -> (String, String) {
    match entry {
        Entry::Rest => ("Rest pose".to_owned(), String::new()),
        Entry::Mixed => ("A mix of all clips".to_owned(), String::new()),
        Entry::Clip(index) => {
            let clip = viewer.world.animator().and_then(|animator| animator.clip(index).ok());
            clip.map(|clip| (kit::name_or(clip.name(), "Clip", index), format!("{:.2} s", clip.duration())))
                .unwrap_or_default()
        }
    }
}

fn playback(ui: &mut Ui, viewer: &mut Viewer, pending: &mut Vec<Action>) {
    if kit::heading(ui, "Playback", viewer.document().map(|_| "Run a graph")) {
        pending.push(Action::RunGraph);
    }
    let playback = &mut viewer.playback;
    speed(ui, playback);
    kit::slider(ui, "Crossfade", &mut playback.fade, Scale::Linear(0.0, 2.0, 0.05), |fade| format!("{fade:.2} s"));
    if kit::switch(ui, "Loop", &mut playback.is_looping) {
        viewer.edit(|playback, world| playback.apply_looping(world));
    }
}

pub fn speed(ui: &mut Ui, playback: &mut Playback) {
    kit::slider(ui, "Speed", &mut playback.speed, Scale::Logarithmic(0.1, 4.0, 0.05), |speed| format!("{speed:.2}×"));
}

fn morph(ui: &mut Ui, viewer: &mut Viewer, index: usize) {
    let Some((animator, instance)) = viewer.world.animator().zip(viewer.world.instance()) else { return };
    let name = animator.rig().morph_names()[index].clone();
    let mut weight = animator.morph_weight(index, instance).unwrap_or(0.0);
    let label = kit::name_or(&name, "Morph", index);
    if kit::slider(ui, &label, &mut weight, Scale::Linear(0.0, 1.0, 0.01), |weight| format!("{weight:.2}")) {
        viewer.edit(|playback, world| playback.hold_morph(world, &name, weight));
    }
}
