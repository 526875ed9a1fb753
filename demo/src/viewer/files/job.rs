//! Loads one model on a thread of its own.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rigwork_anim::graph::Description;
use rigwork_scene::{FileData, Loader, Model, Resolver};

use super::document::{Document, Request};
use super::watch::Watch;
use crate::flags::borrowing::borrow_clips;
use crate::inputs::Disk;
use crate::stage::Stage;
use crate::{Result, about};

/// Why a file is loaded.
#[derive(Clone, PartialEq, Eq)]
pub enum Purpose {
    Open,
    /// It is a new version of the shown model.
    Reload,
    /// It is the first of these dropped files, and tells whether they are models or clips.
    Drop(Vec<PathBuf>),
}

/// What came of one of a request's `added_clips`.
pub struct Borrowing {
    pub first_clip: usize,
    pub report: String,
}

pub struct Loaded {
    pub document: Document,
    pub stage: Stage,
    pub files_read: Watch,
    pub purpose: Purpose,
    pub borrowings: Vec<Borrowing>,
}

pub struct Job {
    pub request: Request,
    pub purpose: Purpose,
    pub started: Instant,
    progress: Progress,
    receiver: Receiver<Result<Box<Loaded>>>,
    /// An outcome that came while [`fail_early`](Self::fail_early) waited.
    early: Option<Box<Loaded>>,
}

impl Job {
    pub fn start(request: Request, purpose: Purpose) -> Self {
        let progress = Progress::default();
        let (sender, receiver) = mpsc::channel();
        let work = {
            let request = request.clone();
            let purpose = purpose.clone();
            let progress = progress.clone();
            move || _ = sender.send(load(request, purpose, &progress))
        };
        // If the thread cannot start, the sender is dropped, which `wait` reports.
        _ = std::thread::Builder::new().spawn(work);
        Self { request, purpose, started: Instant::now(), progress, receiver, early: None }
    }

    /// Waits up to `patience`, and gives any failure that comes in that time.
    pub fn fail_early(&mut self, patience: Duration) -> Result<()> {
        self.early = self.wait(patience).transpose()?;
        Ok(())
    }

    pub fn take_outcome(&mut self) -> Option<Result<Box<Loaded>>> {
        self.early.take().map(Ok).or_else(|| self.wait(Duration::ZERO))
    }

    fn wait(&self, patience: Duration) -> Option<Result<Box<Loaded>>> {
        match self.receiver.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(format!("{}: loading broke off", self.request.name()).into()))
            }
        }
    }

    /// What it is doing now, and how many bytes it has read.
    pub fn progress(&self) -> (String, u64) {
        let report = self.progress.lock();
        (report.step.clone(), report.bytes)
    }

    pub fn files_read(&self) -> Watch {
        self.progress.lock().files.clone()
    }
}

fn load(request: Request, purpose: Purpose, progress: &Progress) -> Result<Box<Loaded>> {
    // The variant goes on the instances, where it can be changed, and not on the model.
    let mut loading = request.flags.loading.clone();
    loading.variant = None;
    // A mapped file that an exporter rewrites meanwhile would crash the process.
    let resolver = || Reporting { disk: Disk(loading.disk().without_mapping()), progress: progress.clone() };
    let mut model = loading.load_through(resolver(), request.path.as_deref())?;

    let mut borrowings = Vec::new();
    for path in &request.added_clips {
        let source = Loader::new().resolver(resolver()).load(path)?;
        progress.lock().step = "Retargeting the clips".to_owned();
        borrowings.push(borrow(&mut model, &source, path).map_err(|failure| about(Some(path), failure))?);
    }

    let read_graph = |path: &PathBuf| {
        let read = || -> Result<_> { Ok(Description::from_json(&*resolver().read(path)?)?) };
        read().map_err(|failure| about(Some(path), failure))
    };
    let graph = request.graph.as_ref().map(read_graph).transpose()?;

    let mut document = Document { request, model, graph };
    if purpose == Purpose::Reload {
        document.forget_what_is_gone();
    }
    progress.lock().step = "Preparing the scene".to_owned();
    let stage = document.stage().map_err(|failure| about(document.request.path.as_deref(), failure))?;
    Ok(Box::new(Loaded { document, stage, files_read: progress.lock().files.clone(), purpose, borrowings }))
}

fn borrow(model: &mut Model, source: &Model, path: &Path) -> Result<Borrowing> {
    if source.assets().clips().is_empty() {
        return Err("it has no clips".into());
    }
    let first_clip = model.assets().clips().len();
    let matched = borrow_clips(model, source, &[])?;
    let name = path.file_name().unwrap_or_default().display();
    Ok(Borrowing { first_clip, report: format!("Added the clips of {name}: {matched}") })
}

#[derive(Default)]
struct Report {
    step: String,
    bytes: u64,
    files: Watch,
}

#[derive(Clone, Default)]
struct Progress(Arc<Mutex<Report>>);

impl Progress {
    fn lock(&self) -> MutexGuard<'_, Report> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Notes each file that the loader asks for, found or not.
struct Reporting {
    disk: Disk,
    progress: Progress,
}

impl Resolver for Reporting {
    fn read(&self, path: &Path) -> io::Result<FileData> {
        let mut report = self.progress.lock();
        report.step = format!("Reading {}", path.file_name().unwrap_or_default().display());
        report.files.add(path);
        drop(report);
        let data = self.disk.read(path)?;
        let mut report = self.progress.lock();
        report.step = "Decoding meshes and images".to_owned();
        report.bytes += data.len() as u64;
        Ok(data)
    }
}
