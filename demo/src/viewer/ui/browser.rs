//! The dialog that opens a model. It is drawn here, since a system's own needs libraries that not every one has.

use std::path::{Path, PathBuf};

use egui::{Align2, Context, Id, Key, Modal, ScrollArea, TextEdit, Ui, Vec2, vec2};

use super::kit::{self, Icon, theme};
use crate::output;
use crate::viewer::files::Document;

const EXTENSIONS: [&str; 4] = ["glb", "gltf", "obj", "vrm"];
const ENTRY_HEIGHT: f32 = 28.0;

struct Entry {
    path: PathBuf,
    name: String,
    /// `None` for a folder.
    bytes: Option<u64>,
}

#[derive(Default)]
pub struct Browser {
    folder: PathBuf,
    /// The path as the user has typed it.
    typed: String,
    wants_focus: bool,
    entries: Vec<Entry>,
    /// Why there are no entries.
    excuse: String,
}

impl Browser {
    /// Starts in the folder of `document`, or else in the working folder.
    pub fn beside(document: Option<&Document>) -> Self {
        let file = document.and_then(|document| document.request.path.as_deref()?.canonicalize().ok());
        let mut browser = Self::default();
        browser.enter(file.as_deref().and_then(Path::parent).unwrap_or(Path::new(".")));
        browser
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        // An empty last part ends it in a separator, ready for a name.
        (self.typed, self.wants_focus) = (self.folder.join("").display().to_string(), true);
        (self.entries, self.excuse) = match self.folder.read_dir() {
            Ok(entries) => (
                entries.flatten().filter_map(|entry| listed(entry.path())).collect(),
                "No glTF, GLB or OBJ files here".into(),
            ),
            Err(error) => (Vec::new(), error.to_string()),
        };
        self.entries.sort_by_cached_key(|entry| (entry.bytes.is_some(), entry.name.to_lowercase()));
    }

    /// Gives `Some` when it closes, with the file if one was chosen.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        let size = (context.content_rect().size() - vec2(80.0, 180.0)).clamp(Vec2::splat(100.0), vec2(560.0, 364.0));
        let dialog = Modal::new(Id::new("browser")).frame(theme::floating(18)).show(context, |ui| {
            ui.set_width(size.x);
            let is_closed = kit::dialog_title(ui, "Open a model");
            let typed = ui.horizontal(|ui| self.path_row(ui)).inner;
            let clicked = ui.scope(|ui| self.list(ui, size.y)).inner;
            kit::note(ui, "You can also drop a file on the window.");
            (is_closed, typed.or(clicked))
        });
        let should_close = dialog.should_close();
        match dialog.inner {
            (_, Some(folder)) if folder.is_dir() => {
                self.enter(&folder);
                None
            }
            (is_closed, file) => (is_closed || should_close || file.is_some()).then_some(file),
        }
    }

    fn path_row(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let goes_up = kit::icon_button(ui, Icon::UP, "", false).on_hover_text("The folder above").clicked();
        // Each folder gets a field of its own, whose cursor starts at the end.
        let field =
            ui.add(TextEdit::singleline(&mut self.typed).id_salt(&self.folder).desired_width(f32::INFINITY).margin(6));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let above = self.folder.parent().filter(|_| goes_up).map(Path::to_owned);
        above.or_else(|| is_entered.then(|| self.folder.join(self.typed.trim())))
    }

    fn list(&self, ui: &mut Ui, height: f32) -> Option<PathBuf> {
        ui.set_height(height);
        if self.entries.is_empty() {
            kit::paint_text(ui, ui.max_rect(), Align2::CENTER_CENTER, &self.excuse, theme::BODY, theme::MUTED);
        }
        let (mut clicked, area) = (None, ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false));
        kit::list_rows(ui, area, (self.entries.len(), ENTRY_HEIGHT), None, |ui, index| {
            let (entry, (row, response)) = (&self.entries[index], kit::list_row(ui, ENTRY_HEIGHT, false));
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

/// Folders and models, unless they are hidden.
fn listed(path: PathBuf) -> Option<Entry> {
    let (name, metadata) = (output::printable(&path.file_name()?.to_string_lossy()), path.metadata().ok()?);
    let is_model =
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)));
    let bytes = metadata.is_file().then_some(metadata.len());
    (!name.starts_with('.') && (is_model || metadata.is_dir())).then_some(Entry { path, name, bytes })
}
