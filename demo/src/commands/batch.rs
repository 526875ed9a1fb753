//! Many inputs with `--out-dir`: which output each gets, and doing them all on every core.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Result, inputs, output};

/// What a file in a folder must end with to be taken for a model. A file that is named is taken whatever its ending.
const MODEL_ENDINGS: [&str; 7] = ["bvh", "fbx", "glb", "gltf", "obj", "vrm", "vrma"];

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

/// A job for each file in `paths`, and for each model in and below each folder there, whose subfolders `out_dir` mirrors.
pub fn plan(paths: &[PathBuf], out_dir: &Path, ending: &str) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for path in paths {
        if path.is_dir() {
            let count = jobs.len();
            add_folder(path, out_dir, out_dir.canonicalize().ok().as_deref(), &mut jobs)?;
            if jobs.len() == count {
                return Err(format!("{}: there is no model in this folder", path.display()).into());
            }
        } else {
            jobs.push(Job { input: path.clone(), output: out_dir.join(path.file_name().unwrap_or("model".as_ref())) });
        }
    }

    // A file that was reached twice is done once.
    let mut seen = HashSet::new();
    jobs.retain(|job| seen.insert(job.input.canonicalize().unwrap_or_else(|_| job.input.clone())));
    for job in &mut jobs {
        // An output may be made before the input that it would replace is read.
        inputs::note(&job.input);
        job.output.set_extension(ending);
    }
    separate_outputs(&mut jobs, ending);
    Ok(jobs)
}

/// Passes over hidden files, links to folders, and the output folder, which holds what an earlier run wrote.
fn add_folder(folder: &Path, mirror: &Path, out_dir: Option<&Path>, jobs: &mut Vec<Job>) -> Result<()> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| crate::about(Some(folder), error.into()))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let input = entry.path();
        let output = mirror.join(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if out_dir.is_none() || input.canonicalize().ok().as_deref() != out_dir {
                add_folder(&input, &output, out_dir, jobs)?;
            }
        } else if input.is_file() && MODEL_ENDINGS.iter().any(|ending| has_ending(&input, ending)) {
            jobs.push(Job { input, output });
        }
    }
    Ok(())
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// Of the inputs that would get one name, all but one get a number after it. Some file systems ignore case.
fn separate_outputs(jobs: &mut [Job], ending: &str) {
    let key = |path: &Path| path.to_string_lossy().to_lowercase();
    let mut taken: HashSet<String> = HashSet::new();
    // An input that has the name already keeps it.
    let mut order: Vec<&mut Job> = jobs.iter_mut().collect();
    order.sort_by_key(|job| !has_ending(&job.input, ending));
    order.retain(|job| !taken.insert(key(&job.output)));
    for job in order {
        let plain = job.output.clone();
        for number in 2.. {
            job.output = with_suffix(&plain, &format!("-{number}"));
            if taken.insert(key(&job.output)) {
                break;
            }
        }
        let input = job.input.display();
        let output = job.output.display();
        output::note(format_args!(
            "warning: {input} goes to {output}, since another input goes to {}",
            plain.display()
        ));
    }
}

/// `path` with `suffix` before its ending.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    if let Some(ending) = path.extension() {
        name.push(".");
        name.push(ending);
    }
    path.with_file_name(name)
}

/// Does every job, whichever fail, on at most `most_threads` of the cores. `done` says what a job does, as in "converted".
pub fn run(jobs: &[Job], done: &str, most_threads: usize, work: impl Fn(&Job) -> Result<()> + Sync) -> Result<()> {
    // Each thread takes the next job until none is left, and returns the inputs that failed.
    let progress = output::Overall::start(jobs.len());
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut failed = Vec::new();
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let result = make_folder_for(&job.output).and_then(|()| work(job));
            let count = progress.advance();
            let input = job.input.display();
            match result {
                Ok(()) => output::note(format_args!("[{count}/{}] {input} -> {}", jobs.len(), job.output.display())),
                Err(failure) => {
                    output::note(format_args!("error: {failure}"));
                    failed.push(input.to_string());
                }
            }
        }
        failed
    };

    // This thread works too, so the jobs are done even where no other can be started.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(most_threads).min(jobs.len());
    let mut failed: Vec<String> = std::thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads).filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok()).collect();
        let own = worker();
        let others =
            others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        others.chain(own).collect()
    });
    drop(progress);

    let summary = format!("{} of {} files {done}", jobs.len() - failed.len(), jobs.len());
    if failed.is_empty() {
        output::note(summary);
        return Ok(());
    }
    failed.sort();
    Err(format!("{summary}; {} failed:\n{}", failed.len(), failed.join("\n")).into())
}

fn make_folder_for(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()).into())
}
