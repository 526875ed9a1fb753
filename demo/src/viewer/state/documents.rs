//! Putting a loaded model on show, and setting it out again as another crowd.

use std::mem;
use std::path::PathBuf;

use rigwork_scene::Model;

use super::{Camera, Departure, Question, Viewer, World, current_clip};
use crate::viewer::files::{Loaded, News, Purpose, Request};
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
            Ok(loaded) => self.receive(loaded),
            Err(failure) if files.recover() => self.notices.fail("The file could not be loaded", &failure),
            Err(failure) => return Err(failure),
        }
        Ok(true)
    }

    /// Shows a model, takes its clips, or asks which.
    fn receive(&mut self, loaded: Box<Loaded>) {
        let model = &loaded.document.model;
        let offers_clips = !model.assets().clips().is_empty();
        let draws = |model: &Model| !model.nodes().layout().parts(0).is_empty();
        let shown = self.document().map(|document| &document.model);
        match &loaded.purpose {
            Purpose::Reload => self.present_again(*loaded),
            Purpose::Drop(paths) if offers_clips && !draws(model) && shown.is_some_and(draws) => self.add_clips(paths),
            Purpose::Drop(_) if offers_clips && shown.is_some_and(|shown| !shown.assets().skins().is_empty()) => {
                self.question = Some(Question::OpenOrBorrow(loaded));
            }
            Purpose::Drop(_) | Purpose::Open => self.leave(Departure::Open(loaded)),
        }
    }

    /// Asks first if that would lose paint.
    pub fn leave(&mut self, departure: Departure) {
        let is_asking_to_quit = matches!(self.question, Some(Question::Discard(Departure::Quit)));
        let insists = is_asking_to_quit && matches!(departure, Departure::Quit);
        let loses_paint = self.world.has_unsaved_paint && self.world.painted_instances().next().is_some();
        if loses_paint && self.files.is_some() && !insists {
            self.question = Some(Question::Discard(departure));
        } else {
            self.leave_unasked(departure);
        }
    }

    pub fn leave_unasked(&mut self, departure: Departure) {
        match departure {
            Departure::Quit => self.is_done = true,
            Departure::Open(loaded) => self.present(*loaded),
        }
    }

    fn present(&mut self, Loaded { document, stage, files_read, purpose, .. }: Loaded) {
        output::warn(document.model.warnings());
        // The failure of an earlier file on the command line has not been seen yet.
        if self.is_ready() {
            self.notices.dismiss_failures();
        }
        self.title = document.request.name();
        self.world = World::on_stage(stage);
        self.camera = Camera::new(&document.request.flags.camera);
        self.playback.start_from(&document.request.flags);
        self.edit(|playback, world| playback.apply_looping(world));
        if let Some(files) = &mut self.files {
            files.accept(document, files_read, &purpose);
        }
    }

    /// Puts a new version in the place of the shown model, and keeps what the user has done to that.
    fn present_again(&mut self, Loaded { document, stage, files_read, purpose, borrowings }: Loaded) {
        output::warn(document.model.warnings());
        self.notices.dismiss_failures();
        let is_merged = document.request.flags.loading.merge_static;
        let Some(old) = self.files.as_mut().and_then(|files| files.accept(document, files_read, &purpose)) else {
            return;
        };
        let unmerged = (is_merged && !old.request.flags.loading.merge_static).then_some(&old.model);
        let new_borrowings = borrowings.get(old.request.added_clips.len()..).unwrap_or_default();
        self.edit(|playback, world| {
            let previous = mem::replace(world, World::on_stage(stage));
            world.take_edits_of(previous, unmerged)?;
            playback.restore_parameters(world);
            if let Some(first) = new_borrowings.first() {
                playback.play(world, Some(first.first_clip))?;
            }
            playback.apply_looping(world)
        });
        for borrowing in new_borrowings {
            self.notices.tell(borrowing.report.clone());
        }
        if new_borrowings.is_empty() {
            self.notices.tell(format!("Reloaded {}", self.title));
        }
    }

    /// Runs a graph file, or passes the files on to be opened or to give their clips.
    pub fn take_dropped(&mut self, paths: Vec<PathBuf>) {
        let is_graph = |path: &&PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        if let Some(graph) = paths.first().filter(is_graph) {
            self.run_graph(graph.clone());
        } else if let Some(files) = &mut self.files {
            files.take_dropped(paths);
        }
    }

    pub fn run_graph(&mut self, path: PathBuf) {
        self.playback.is_paused = false;
        self.reload(|request| request.graph = Some(path));
    }

    /// Retargets the clips of `paths` to the shown model, and plays the first.
    pub fn add_clips(&mut self, paths: &[PathBuf]) {
        self.reload(|request| {
            for path in paths {
                if !request.added_clips.contains(path) {
                    request.added_clips.push(path.clone());
                }
            }
        });
    }

    /// Loads the shown file again, with `change` made to the request for it.
    pub fn reload(&mut self, change: impl FnOnce(&mut Request)) {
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
            let previous = mem::replace(world, World::on_stage(staged?));
            world.take_edits_of(previous, None)?;
            playback.restore_parameters(world);
            playback.apply_looping(world)
        });
    }

    fn write_choices_to_flags(&mut self) {
        let Some(document) = self.files.as_mut().and_then(|files| files.shown.as_mut()) else { return };
        let Some((first, instance)) = self.world.scene.iter().next() else { return };
        let assets = document.model.assets();
        let flags = &mut document.request.flags;
        let clip = self.world.animators.get(first).filter(|animator| animator.graph().is_none()).and_then(current_clip);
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
