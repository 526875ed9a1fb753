//! The dialog that chooses a file to open or to write. It is drawn here, since a system's own needs libraries that not
//! every one has.

use std::path::{Path, PathBuf};

use egui::{Align2, Context, Id, Key, Modal, ScrollArea, TextEdit, Ui, Vec2, vec2};

use super::kit::{self, Icon, theme};
use crate::output;
use crate::viewer::state::{SaveOrder, Viewer};

const READ_ENDINGS: [&str; 7] = ["bvh", "fbx", "glb", "gltf", "obj", "vrm", "vrma"];
const WRITTEN_ENDINGS: [&str; 3] = ["glb", "vrm", "vrma"];
const ENTRY_HEIGHT: f32 = 28.0;

/// What the file is chosen for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Errand {
    Open,
    AddClips,
    RunGraph,
    Save,
}

struct Entry {
    path: PathBuf,
    name: String,
    /// `None` for a folder.
    bytes: Option<u64>,
}

pub struct Browser {
    errand: Errand,
    folder: PathBuf,
    /// The path as the user has typed it. For saving, it starts as a name within the folder.
    typed: String,
    wants_focus: bool,
    entries: Vec<Entry>,
    /// Why there are no entries.
    excuse: String,
    keeps_hidden: bool,
    compresses: bool,
}

impl Browser {
    /// Starts in the folder of the shown model, or else in the working folder.
    pub fn new(errand: Errand, viewer: &Viewer) -> Self {
        let shown = viewer.document().and_then(|document| document.request.path.as_deref()?.canonicalize().ok());
        let folder = shown.as_deref().and_then(Path::parent).unwrap_or(Path::new("."));
        let mut browser = Self {
            errand,
            folder: PathBuf::new(),
            typed: if errand == Errand::Save { free_name(folder, shown.as_deref()) } else { String::new() },
            wants_focus: true,
            entries: Vec::new(),
            excuse: String::new(),
            keeps_hidden: false,
            compresses: false,
        };
        browser.enter(folder);
        browser
    }

    fn enter(&mut self, folder: &Path) {
        let was_typed = self.folder.join(self.typed.trim()) == folder;
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        self.wants_focus = true;
        if self.errand != Errand::Save {
            // An empty last part ends it in a separator, ready for a name.
            self.typed = self.folder.join("").display().to_string();
        } else if was_typed {
            self.typed.clear();
        }

        let endings: &[&str] = match self.errand {
            Errand::Open | Errand::AddClips => &READ_ENDINGS,
            Errand::RunGraph => &["json"],
            Errand::Save => &WRITTEN_ENDINGS,
        };
        self.entries.clear();
        self.excuse = "No such files here".to_owned();
        match self.folder.read_dir() {
            Ok(entries) => self.entries.extend(entries.flatten().filter_map(|entry| listed(entry.path(), endings))),
            Err(error) => self.excuse = error.to_string(),
        }
        self.entries.sort_by_cached_key(|entry| (entry.bytes.is_some(), entry.name.to_lowercase()));
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, viewer: &mut Viewer) -> bool {
        let size = (context.content_rect().size() - vec2(80.0, 260.0)).clamp(vec2(100.0, 60.0), vec2(560.0, 364.0));
        let mut chosen = None;
        let dialog = Modal::new(Id::new("browser")).frame(theme::floating(18)).show(context, |ui| {
            ui.set_width(size.x);
            let is_closed = kit::dialog_title(ui, self.title());
            chosen =
                if self.errand == Errand::Save { self.saving(ui, viewer, size.y) } else { self.opening(ui, size.y) };
            is_closed
        });
        match chosen {
            Some(folder) if folder.is_dir() => {
                self.enter(&folder);
                true
            }
            Some(file) => {
                self.finish(file, viewer);
                false
            }
            None => !(dialog.inner || dialog.should_close()),
        }
    }

    fn title(&self) -> &'static str {
        match self.errand {
            Errand::Open => "Open a model",
            Errand::AddClips => "Add the clips of a file",
            Errand::RunGraph => "Run a graph",
            Errand::Save => "Save as a GLB",
        }
    }

    fn finish(&self, mut path: PathBuf, viewer: &mut Viewer) {
        match (self.errand, &mut viewer.files) {
            (_, None) => {}
            (Errand::Open, Some(files)) => files.open_later(&[path]),
            (Errand::AddClips, _) => viewer.add_clips(&[path]),
            (Errand::RunGraph, _) => viewer.run_graph(path),
            (Errand::Save, _) => {
                if path.extension().is_none() {
                    path.set_extension("glb");
                }
                viewer.save(SaveOrder { path, keeps_hidden: self.keeps_hidden, compresses: self.compresses });
            }
        }
    }

    /// The path above the list. Gives the folder or file that was chosen.
    fn opening(&mut self, ui: &mut Ui, height: f32) -> Option<PathBuf> {
        let typed = ui.horizontal(|ui| self.up_button(ui).or(self.field(ui, f32::INFINITY))).inner;
        let clicked = ui.scope(|ui| self.list(ui, height)).inner;
        kit::note(ui, "You can also drop a file on the window.");
        typed.or(clicked)
    }

    /// The folder above the list, and the name below it. Gives the folder or file that was chosen.
    fn saving(&mut self, ui: &mut Ui, viewer: &Viewer, height: f32) -> Option<PathBuf> {
        const BUTTON_WIDTH: f32 = 84.0;
        let above = ui.horizontal(|ui| {
            let above = self.up_button(ui);
            let folder = output::printable(&self.folder.display().to_string());
            kit::paint_text(
                ui,
                ui.available_rect_before_wrap(),
                Align2::LEFT_CENTER,
                &folder,
                theme::BODY,
                theme::TEXT,
            );
            above
        });
        let mut clicked = ui.scope(|ui| self.list(ui, height)).inner;
        // A click on a file only offers its name.
        if let Some(file) = clicked.take_if(|path| !path.is_dir()) {
            self.typed = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            self.wants_focus = true;
        }
        let typed = ui.horizontal(|ui| {
            let entered = self.field(ui, ui.available_width() - BUTTON_WIDTH);
            entered.or(ui.button("Save").clicked().then(|| self.typed_path()))
        });
        kit::switch(ui, "Compress", &mut self.compresses);
        if viewer.instance_to_save().is_some_and(|id| viewer.world.hidden_in(id).next().is_some()) {
            kit::switch(ui, "Save the hidden nodes as hidden", &mut self.keeps_hidden);
        }
        kit::note(ui, "It holds the paint, levels of detail, merges and added clips.");
        above.inner.or(clicked).or(typed.inner)
    }

    fn up_button(&self, ui: &mut Ui) -> Option<PathBuf> {
        let is_clicked = kit::icon_button(ui, Icon::UP, "", false).on_hover_text("The folder above").clicked();
        self.folder.parent().filter(|_| is_clicked).map(Path::to_owned)
    }

    /// Gives the path once Enter is pressed.
    fn field(&mut self, ui: &mut Ui, width: f32) -> Option<PathBuf> {
        // Each folder gets a field of its own, whose cursor starts at the end.
        let field = ui.add(TextEdit::singleline(&mut self.typed).id_salt(&self.folder).desired_width(width).margin(6));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        is_entered.then(|| self.typed_path())
    }

    fn typed_path(&self) -> PathBuf {
        self.folder.join(self.typed.trim())
    }

    fn list(&self, ui: &mut Ui, height: f32) -> Option<PathBuf> {
        ui.set_height(height);
        if self.entries.is_empty() {
            kit::paint_text(ui, ui.max_rect(), Align2::CENTER_CENTER, &self.excuse, theme::BODY, theme::MUTED);
        }
        let mut clicked = None;
        let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
        kit::list_rows(ui, area, (self.entries.len(), ENTRY_HEIGHT), None, |ui, index| {
            let entry = &self.entries[index];
            let (row, response) = kit::list_row(ui, ENTRY_HEIGHT, false);
            let (icon, color) =
                if entry.bytes.is_some() { (Icon::CUBE, theme::ACCENT) } else { (Icon::FOLDER, theme::MUTED) };
            icon.paint(ui.painter(), row.left_center() + Vec2::X * 8.0, 15.0, color);
            let size = entry.bytes.map(kit::megabytes).unwrap_or_default();
            kit::paint_entry(ui, row.with_min_x(row.left() + 26.0), &entry.name, &size);
            if response.clicked() {
                clicked = Some(entry.path.clone());
            }
        });
        clicked
    }
}

/// Folders, and files with one of the `endings`, unless they are hidden.
fn listed(path: PathBuf, endings: &[&str]) -> Option<Entry> {
    let name = output::printable(&path.file_name()?.to_string_lossy());
    let metadata = path.metadata().ok()?;
    let is_model = path.extension().is_some_and(|found| endings.iter().any(|known| found.eq_ignore_ascii_case(known)));
    let bytes = metadata.is_file().then_some(metadata.len());
    (!name.starts_with('.') && (is_model || metadata.is_dir())).then_some(Entry { path, name, bytes })
}

/// The first of `hero.glb`, `hero-2.glb` and so on that `folder` does not have.
fn free_name(folder: &Path, shown: Option<&Path>) -> String {
    let stem = shown.and_then(Path::file_stem).map_or("character".into(), |stem| stem.to_string_lossy());
    let numbered = (2..u32::MAX).map(|number| format!("{stem}-{number}.glb"));
    let mut names = std::iter::once(format!("{stem}.glb")).chain(numbered);
    names.find(|name| folder.join(name).symlink_metadata().is_err()).unwrap_or_default()
}
