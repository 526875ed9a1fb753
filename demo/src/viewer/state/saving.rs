//! Writing the shown model as a GLB.

use std::io::Write;
use std::path::PathBuf;

use rigwork_scene::{Compression, Glb, InstanceId};

use super::{Question, Viewer};
use crate::Result;
use crate::output::{self, Format, OutputFile};

#[derive(Clone)]
pub struct SaveOrder {
    pub path: PathBuf,
    /// Whether the nodes that the user has hidden are hidden in the file too.
    pub keeps_hidden: bool,
    /// As `convert --compress` does.
    pub compresses: bool,
}

impl Viewer {
    /// Saves at once if there is no such file, and otherwise asks.
    pub fn save(&mut self, order: SaveOrder) {
        self.save_or_ask(order, false);
    }

    /// Saves over a file, as the user has agreed to.
    pub fn replace(&mut self, order: SaveOrder) {
        self.save_or_ask(order, true);
    }

    fn save_or_ask(&mut self, order: SaveOrder, may_replace: bool) {
        let saved = self.to_glb(&order).and_then(|glb| {
            // Exporting may take seconds, so the file is looked for only now.
            if !may_replace && order.path.symlink_metadata().is_ok() {
                self.question = Some(Question::Replace(order));
                return Ok(());
            }
            self.write(&glb, &order)
        });
        if let Err(failure) = saved {
            self.notices.fail("The model could not be saved", &failure);
        }
    }

    /// The instance whose paint is saved: the focused one, unless only others are painted.
    pub fn instance_to_save(&self) -> Option<InstanceId> {
        let painted_focus = self.world.focus.filter(|&id| self.world.scene[id].is_painted());
        painted_focus.or_else(|| self.world.painted_instances().next()).or(self.world.focus)
    }

    fn to_glb(&self, order: &SaveOrder) -> Result<Glb> {
        let (document, id) = self.document().zip(self.instance_to_save()).ok_or("there is no model")?;
        let unwritable = |cause| format!("cannot write {}: {cause}", order.path.display());
        Format::Glb.check_name(&order.path).map_err(unwritable)?;
        if self.files.as_ref().is_some_and(|files| files.is_side_file(&order.path)) {
            return Err(unwritable("the model is made from it".into()).into());
        }
        let mut model = document.model.with_paint(&self.world.scene[id])?;
        if order.keeps_hidden {
            let mut nodes = model.nodes_mut();
            for node in self.world.hidden_in(id) {
                nodes.set_visible(node, false)?;
            }
        }
        Ok(if order.compresses { model.to_compressed_glb(&Compression::default())? } else { model.to_glb()? })
    }

    fn write(&mut self, glb: &Glb, order: &SaveOrder) -> Result<()> {
        let file = OutputFile::replacing_an_input(&order.path, Format::Glb)?;
        file.file().write_all(glb.bytes()).map_err(|error| file.failure(error))?;
        file.finish()?;

        self.world.has_unsaved_paint = false;
        if let Some(files) = &mut self.files {
            files.note_saved(&order.path);
        }
        output::warn(glb.warnings());
        let remark = if glb.warnings().is_empty() { "" } else { ", with warnings on the terminal" };
        self.notices.tell(format!("Saved {}{remark}", order.path.display()));
        Ok(())
    }
}
