//! Loads one model on a thread of its own.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rigwork_scene::{FileData, Resolver};

use super::watch::Watch;
use super::{Document, Request};
use crate::inputs::Disk;
use crate::stage::Stage;
use crate::{Result, about};

pub struct Loaded {
    pub document: Document,
    pub stage: Stage,
    pub files_read: Watch,
    pub is_reload: bool,
}

pub struct Job {
    pub name: String,
    pub is_reload: bool,
    pub started: Instant,
    progress: Progress,
    receiver: Receiver<Result<Box<Loaded>>>,
    /// An outcome that came while [`fail_early`](Self::fail_early) waited.
    early: Option<Box<Loaded>>,
}

impl Job {
    pub fn start(request: Request, is_reload: bool) -> Self {
        let (name, progress, (sender, receiver)) = (request.name(), Progress::default(), mpsc::channel());
        let reporter = progress.clone();
        // If the thread cannot start, the sender is dropped, which `wait` reports.
        _ = std::thread::Builder::new().spawn(move || _ = sender.send(load(request, is_reload, &reporter)));
        Self { name, is_reload, started: Instant::now(), progress, receiver, early: None }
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
            Err(RecvTimeoutError::Disconnected) => Some(Err(format!("{}: loading broke off", self.name).into())),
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

fn load(request: Request, is_reload: bool, progress: &Progress) -> Result<Box<Loaded>> {
    // A mapped file that an exporter rewrites meanwhile would crash the process.
    let resolver = Reporting { disk: Disk(request.flags.loading.disk().without_mapping()), progress: progress.clone() };
    // The variant goes on the instances, where it can be changed, and not on the model.
    let mut loading = request.flags.loading.clone();
    loading.variant = None;
    let mut document = Document { model: loading.load_through(resolver, request.path.as_deref())?, request };
    if is_reload {
        document.forget_what_is_gone();
    }
    progress.lock().step = "Preparing the scene".to_owned();
    let stage = document.stage().map_err(|failure| about(document.request.path.as_deref(), failure))?;
    Ok(Box::new(Loaded { document, stage, files_read: progress.lock().files.clone(), is_reload }))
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
