//! The files that the viewer was given: which one is shown, loading the next, and reloading one that changes.

mod document;
mod job;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use self::document::{Document, Request};
pub use self::job::{Job, Loaded, Purpose};
use self::watch::Watch;
use crate::flags::{DrawingFlags, from_words};
use crate::{Result, inputs};

/// A first file that fails within this time does so before any window has flashed up.
const HEAD_START: Duration = Duration::from_millis(200);
const LOADING_INTERVAL: Duration = Duration::from_millis(25);
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

pub struct Files {
    /// Never empty.
    list: Vec<Request>,
    /// The entry that was last asked for, which may have failed.
    position: usize,
    /// For files that are opened later, which have none of the clips and cameras that the command line names.
    general_flags: DrawingFlags,
    failures_are_fatal: bool,
    pub shown: Option<Document>,
    job: Option<Job>,
    watch: Watch,
    next_poll: Instant,
}

/// What [`Files::poll`] has found.
pub enum News {
    /// The shown model differs from its files.
    Changed,
    Finished(Result<Box<Loaded>>),
}

impl Files {
    /// Starts to load the first of `paths`, or the built-in character.
    pub fn open(
        paths: &[PathBuf],
        graph: Option<&Path>,
        flags: &DrawingFlags,
        failures_are_fatal: bool,
    ) -> Result<Self> {
        let mut list: Vec<_> = paths.iter().map(|path| Request::new(Some(path), flags)).collect();
        let mut general_flags = for_any_model(flags);
        if list.is_empty() {
            list.push(Request::new(None, flags));
            // Those are for the built-in crowd, and would slow the loading of every file.
            general_flags.loading.lods = None;
        }
        for request in &mut list {
            request.graph = graph.map(Path::to_owned);
        }
        let mut job = Job::start(list[0].clone(), Purpose::Open);
        if list.len() == 1 || failures_are_fatal {
            job.fail_early(HEAD_START)?;
        }
        Ok(Self {
            list,
            position: 0,
            general_flags,
            failures_are_fatal,
            shown: None,
            job: Some(job),
            watch: Watch::default(),
            next_poll: Instant::now(),
        })
    }

    /// Adds `paths` to the list, and goes to the first of them.
    pub fn open_later(&mut self, paths: &[PathBuf]) {
        if let Some(first) = self.enlist(paths) {
            self.go_to(first);
        }
    }

    /// Loads the first of `paths` to see what they are. They join the list only if it is then shown.
    pub fn take_dropped(&mut self, paths: Vec<PathBuf>) {
        let Some(first) = paths.first() else { return };
        let listed = self.position_of(first).map(|position| self.list[position].clone());
        self.start(listed.unwrap_or_else(|| Request::new(Some(first), &self.general_flags)), Purpose::Drop(paths));
    }

    /// Adds those of `paths` that the list lacks, and returns the position of the first.
    fn enlist(&mut self, paths: &[PathBuf]) -> Option<usize> {
        for path in paths {
            if self.position_of(path).is_none() {
                self.list.push(Request::new(Some(path), &self.general_flags));
            }
        }
        self.position_of(paths.first()?)
    }

    fn position_of(&self, path: &Path) -> Option<usize> {
        self.list.iter().position(|request| request.path.as_deref() == Some(path))
    }

    /// The entry that was last asked for, and how many there are.
    pub fn position_and_count(&self) -> (usize, usize) {
        (self.position, self.list.len())
    }

    /// Goes back to the entry of the shown model, when the user has decided against another.
    pub fn stay(&mut self) {
        let shown = self.shown.as_ref().map(|shown| &shown.request.path);
        self.position = self.list.iter().position(|request| Some(&request.path) == shown).unwrap_or(self.position);
    }

    /// Moves along the list, and round its ends.
    pub fn step(&mut self, by: isize) {
        if self.list.len() > 1 {
            self.go_to((self.position as isize + by).rem_euclid(self.list.len() as isize) as usize);
        }
    }

    fn go_to(&mut self, position: usize) {
        self.position = position;
        self.start(self.list[position].clone(), Purpose::Open);
    }

    /// Loads the shown file again, with `change` made to the request for it.
    pub fn reload(&mut self, change: impl FnOnce(&mut Request)) {
        let Some(mut request) = self.shown.as_ref().map(|shown| shown.request.clone()) else { return };
        // What a reload that is under way would have changed is still wanted.
        if let Some(job) = self.job.as_ref().filter(|job| job.purpose == Purpose::Reload) {
            let variant = request.flags.loading.variant;
            request.flags.loading = job.request.flags.loading.clone();
            request.flags.loading.variant = variant;
            request.added_clips.clone_from(&job.request.added_clips);
            request.graph.clone_from(&job.request.graph);
        }
        change(&mut request);
        self.start(request, Purpose::Reload);
    }

    /// A job that this replaces runs to its end unheard.
    fn start(&mut self, request: Request, purpose: Purpose) {
        self.job = Some(Job::start(request, purpose));
        self.next_poll = Instant::now();
    }

    pub fn loading(&self) -> Option<&Job> {
        self.job.as_ref()
    }

    pub fn next_poll(&self) -> Instant {
        self.next_poll
    }

    pub fn poll(&mut self) -> Option<News> {
        let now = Instant::now();
        if now < self.next_poll {
            return None;
        }
        let Some(job) = &mut self.job else {
            self.next_poll = now + WATCH_INTERVAL;
            return self.watch.has_changed().then_some(News::Changed);
        };
        self.next_poll = now + LOADING_INTERVAL;
        let outcome = job.take_outcome()?;
        if job.purpose == Purpose::Reload {
            // After a failure, mending any file of either version is worth another try.
            self.watch.merge(job.files_read());
        }
        self.job = None;
        Some(News::Finished(outcome))
    }

    /// Makes `document` the shown one, and returns the one before.
    pub fn accept(&mut self, document: Document, files_read: Watch, purpose: &Purpose) -> Option<Document> {
        if let Purpose::Drop(paths) = purpose {
            self.position = self.enlist(paths).unwrap_or(self.position);
        }
        self.watch = files_read;
        self.shown.replace(document)
    }

    /// Whether the shown model reads `path` beside its own file, as a buffer or for its clips.
    pub fn is_side_file(&self, path: &Path) -> bool {
        let is_own = self.shown.as_ref().is_some_and(|shown| shown.request.is_for(path));
        !is_own && self.watch.paths().any(|read| inputs::is_same_file(read, path))
    }

    /// The file at `path` now holds what loading used to do to it, which must not be done a second time.
    pub fn note_saved(&mut self, path: &Path) {
        let DrawingFlags { loading: plain, .. } = from_words(&[]);
        let requests = self.list.iter_mut().chain(self.shown.as_mut().map(|shown| &mut shown.request));
        for request in requests.filter(|request| request.is_for(path)) {
            request.added_clips.clear();
            request.flags.loading.borrowing = plain.borrowing.clone();
            request.flags.loading.profile = None;
        }
    }

    /// Whether the viewer can go on after a failed load. With no model to keep, it tries the next file.
    pub fn recover(&mut self) -> bool {
        let has_next = self.position + 1 < self.list.len();
        if !self.failures_are_fatal && self.shown.is_none() && has_next {
            self.step(1);
        }
        !self.failures_are_fatal && (self.shown.is_some() || has_next)
    }
}

/// `flags` without those that only make sense for the model that they were given with.
fn for_any_model(flags: &DrawingFlags) -> DrawingFlags {
    let DrawingFlags { loading, posing, crowd, camera, .. } = from_words(&[]);
    let mut general = DrawingFlags { posing, crowd, camera, ..flags.clone() };
    general.loading.hide.clear();
    general.loading.scene = None;
    general.loading.variant = None;
    general.loading.borrowing = loading.borrowing;
    general.camera.fov = flags.camera.fov;
    general
}
