//! The Animation tab: clips, how they play, and morph weights.

use egui::{ScrollArea, Ui};

use crate::viewer::state::{Viewer, current_clip};
use crate::viewer::ui::kit::{self, ROW_HEIGHT, Scale};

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
}

impl AnimationTab {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer) {
        let counts =
            viewer.world.animator().map(|animator| (animator.clip_count(), animator.rig().morph_names().len()));
        let (clips, morphs) = counts.unwrap_or_default();
        kit::heading(ui, "Clips", None);
        if clips == 0 {
            kit::note(ui, "This model has no clips.");
        } else {
            let room = (ui.available_height() - FIXED_HEIGHT).max(3.0 * ROW_HEIGHT);
            self.clips(ui, viewer, clips, room - (morphs as f32 * MORPH_HEIGHT + 20.0).min(room / 2.0));
            playback(ui, viewer);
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

    fn clips(&mut self, ui: &mut Ui, viewer: &mut Viewer, count: usize, height: f32) {
        let can_mix = count > 1 && viewer.world.scene.len() > 1 && viewer.files.is_some();
        let entries: Vec<_> = [Entry::Rest]
            .into_iter()
            .chain(can_mix.then_some(Entry::Mixed))
            .chain((0..count).map(Entry::Clip))
            .collect();
        let chosen = match viewer.world.animator().and_then(current_clip) {
            _ if can_mix && viewer.playback.is_mixed => Entry::Mixed,
            clip => clip.map_or(Entry::Rest, |clip| Entry::Clip(clip.id().index())),
        };
        let is_new = self.revealed.replace(chosen) != Some(chosen);
        let reveal = entries.iter().position(|&entry| is_new && entry == chosen);
        let area = ScrollArea::vertical().id_salt("clips").max_height(height);
        kit::list_rows(ui, area, (entries.len(), ROW_HEIGHT), reveal, |ui, index| {
            let (entry, (row, response)) = (entries[index], kit::list_row(ui, ROW_HEIGHT, entries[index] == chosen));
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

fn playback(ui: &mut Ui, viewer: &mut Viewer) {
    let playback = &mut viewer.playback;
    kit::heading(ui, "Playback", None);
    kit::slider(ui, "Speed", &mut playback.speed, Scale::Logarithmic(0.1, 4.0, 0.05), |speed| format!("{speed:.2}×"));
    kit::slider(ui, "Crossfade", &mut playback.fade, Scale::Linear(0.0, 2.0, 0.05), |fade| format!("{fade:.2} s"));
    if kit::switch(ui, "Loop", &mut playback.is_looping) {
        viewer.edit(|playback, world| playback.apply_looping(world));
    }
}

fn morph(ui: &mut Ui, viewer: &mut Viewer, index: usize) {
    let Some((animator, instance)) = viewer.world.animator().zip(viewer.world.instance()) else { return };
    let (name, mut weight) =
        (animator.rig().morph_names()[index].clone(), animator.morph_weight(index, instance).unwrap_or(0.0));
    let label = kit::name_or(&name, "Morph", index);
    if kit::slider(ui, &label, &mut weight, Scale::Linear(0.0, 1.0, 0.01), |weight| format!("{weight:.2}")) {
        viewer.edit(|playback, world| playback.hold_morph(world, &name, weight));
    }
}
