//! The files that the viewer was given: which one is shown, loading the next, and reloading one that changes.

mod document;
mod job;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use self::document::{Document, Request};
pub use self::job::{Job, Loaded};
use self::watch::Watch;
use crate::Result;
use crate::flags::{DrawingFlags, from_words};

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
    pub fn open(paths: &[PathBuf], flags: &DrawingFlags, failures_are_fatal: bool) -> Result<Self> {
        let mut list: Vec<_> = paths.iter().map(|path| Request::new(Some(path), flags)).collect();
        let mut general_flags = for_any_model(flags);
        if list.is_empty() {
            list.push(Request::new(None, flags));
            // Those are for the built-in crowd, and would slow the loading of every file.
            general_flags.loading.lods = None;
        }
        let mut job = Job::start(list[0].clone(), false);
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

    /// Adds `paths` to the list, unless they are there, and goes to the first of them.
    pub fn add(&mut self, paths: &[impl AsRef<Path>]) {
        let mut place_of = |path: &Path| {
            self.list.iter().position(|request| request.path.as_deref() == Some(path)).unwrap_or_else(|| {
                self.list.push(Request::new(Some(path), &self.general_flags));
                self.list.len() - 1
            })
        };
        let places: Vec<_> = paths.iter().map(|path| place_of(path.as_ref())).collect();
        places.first().into_iter().for_each(|&first| self.go_to(first));
    }

    /// The entry that was last asked for, and how many there are.
    pub fn place(&self) -> (usize, usize) {
        (self.position, self.list.len())
    }

    /// Moves along the list, and round its ends.
    pub fn step(&mut self, by: isize) {
        if self.list.len() > 1 {
            self.go_to((self.position as isize + by).rem_euclid(self.list.len() as isize) as usize);
        }
    }

    fn go_to(&mut self, position: usize) {
        self.position = position;
        self.start(self.list[position].clone(), false);
    }

    /// Loads the shown file again, with `change` made to its flags.
    pub fn reload(&mut self, change: impl FnOnce(&mut DrawingFlags)) {
        if let Some(mut request) = self.shown.as_ref().map(|shown| shown.request.clone()) {
            change(&mut request.flags);
            self.start(request, true);
        }
    }

    /// A job that this replaces runs to its end unheard.
    fn start(&mut self, request: Request, is_reload: bool) {
        (self.job, self.next_poll) = (Some(Job::start(request, is_reload)), Instant::now());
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
        if job.is_reload {
            // After a failure, mending any file of either version is worth another try.
            self.watch.merge(job.files_read());
        }
        self.job = None;
        Some(News::Finished(outcome))
    }

    pub fn accept(&mut self, document: Document, files_read: Watch) {
        (self.shown, self.watch) = (Some(document), files_read);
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
    let DrawingFlags { posing, crowd, camera, .. } = from_words(&[]);
    let mut general = DrawingFlags { posing, crowd, camera, ..flags.clone() };
    (general.loading.scene, general.loading.variant, general.camera.fov) = (None, None, flags.camera.fov);
    general
}
