//! Putting a loaded model on show, and setting it out again as another crowd.

use rigwork_scene::Model;

use super::{Camera, Viewer, World, current_clip};
use crate::flags::DrawingFlags;
use crate::viewer::files::{Loaded, News};
use crate::{Result, about, output};

impl Viewer {
    /// Takes any model that has finished loading and that `upload` accepts. Returns whether anything has changed.
    /// A failure comes back only when the viewer cannot go on.
    pub fn poll_files(&mut self, upload: impl FnOnce(&Model) -> Result<()>) -> Result<bool> {
        let Some(files) = &mut self.files else { return Ok(false) };
        let outcome = match files.poll() {
            None => return Ok(false),
            Some(News::Changed) => {
                self.reload(|_| {});
                return Ok(true);
            }
            Some(News::Finished(outcome)) => outcome,
        };
        let uploaded = outcome.and_then(|loaded| match upload(&loaded.document.model) {
            Ok(()) => Ok(loaded),
            Err(failure) => Err(about(loaded.document.request.path.as_deref(), failure)),
        });
        match uploaded {
            Ok(loaded) => self.present(*loaded),
            Err(failure) if files.recover() => self.notices.fail("The file could not be loaded", &failure),
            Err(failure) => return Err(failure),
        }
        Ok(true)
    }

    fn present(&mut self, Loaded { document, stage, files_read, is_reload }: Loaded) {
        output::warn(document.model.warnings());
        // The failure of an earlier file on the command line has not been seen yet.
        if self.is_ready() {
            self.notices.dismiss_failures();
        }
        self.title = document.request.name();
        let previous = std::mem::replace(&mut self.world, World::on_stage(stage));
        let flags = &document.request.flags;
        if is_reload {
            self.world.keep_choices_of(&previous);
            self.notices.tell(format!("Reloaded {}", self.title));
        } else {
            self.camera = Camera::new(&flags.camera);
            self.playback.start_from(flags);
        }
        self.edit(|playback, world| playback.apply_looping(world));
        if let Some(files) = &mut self.files {
            files.accept(document, files_read);
        }
    }

    /// Loads the shown file again, with `change` made to its flags.
    pub fn reload(&mut self, change: impl FnOnce(&mut DrawingFlags)) {
        self.write_choices_to_flags();
        if let Some(files) = &mut self.files {
            files.reload(change);
        }
    }

    pub fn set_crowd_size(&mut self, count: u32) {
        self.write_choices_to_flags();
        let Some(document) = self.files.as_mut().and_then(|files| files.shown.as_mut()) else { return };
        document.request.flags.crowd.instances = Some(count);
        let staged = document.stage();
        self.camera.keep_everything_in_view();
        self.edit(|playback, world| {
            let previous = std::mem::replace(world, World::on_stage(staged?));
            world.keep_choices_of(&previous);
            playback.apply_looping(world)
        });
    }

    fn write_choices_to_flags(&mut self) {
        let Some(document) = self.files.as_mut().and_then(|files| files.shown.as_mut()) else { return };
        let Some((first, instance)) = self.world.scene.iter().next() else { return };
        let (assets, flags) = (document.model.assets(), &mut document.request.flags);
        let clip = self.world.animators.get(first).and_then(current_clip);
        // A name outlasts a change in the order of clips, but need not be unique, and may read as an index.
        flags.posing.clip = clip.as_ref().map(|clip| match assets.find_clip(clip.name()) {
            Some(found) if found == clip.id() && clip.name().parse::<usize>().is_err() => clip.name().to_owned(),
            _ => clip.id().index().to_string(),
        });
        flags.posing.time = clip.map_or(0.0, |clip| clip.time());
        flags.posing.morph = self.playback.held_morphs.clone().into_iter().collect();
        flags.crowd.all_clips = self.playback.is_mixed;
        flags.loading.variant = instance.variant().map(|variant| assets.variants()[variant.index()].clone());
    }
}
