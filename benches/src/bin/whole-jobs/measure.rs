//! Runs one load in a child process and reads back its time and memory.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use rigwork_benches::rows::scene::loading::{with_peer, with_rigwork};

#[derive(Clone, Copy)]
pub enum Job {
    Rigwork { threads: usize },
    Peer,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    pub milliseconds: f64,
    /// Known only on Linux.
    pub megabytes: Option<f64>,
}

/// Alternates the jobs, and keeps the fastest run of each.
pub fn best_of(rounds: usize, path: &Path, jobs: [Job; 2]) -> Result<[Measurement; 2], Box<dyn Error>> {
    let mut best = [Measurement { milliseconds: f64::INFINITY, megabytes: None }; 2];
    for _ in 0..rounds {
        for (job, best) in jobs.into_iter().zip(&mut best) {
            let run = run_in_child(job, path)?;
            if run.milliseconds < best.milliseconds {
                *best = run;
            }
        }
    }
    Ok(best)
}

fn run_in_child(job: Job, path: &Path) -> Result<Measurement, Box<dyn Error>> {
    let mut command = Command::new(std::env::current_exe()?);
    match job {
        Job::Rigwork { threads } => command.arg("rigwork").env("RAYON_NUM_THREADS", threads.to_string()),
        Job::Peer => command.arg("peer"),
    };
    let output = command.arg(path).output()?;
    if !output.status.success() {
        return Err(format!("{}: {}", path.display(), String::from_utf8_lossy(&output.stderr)).into());
    }
    let text = String::from_utf8(output.stdout)?;
    let mut numbers = text.split_whitespace().filter_map(|word| word.parse().ok());
    Ok(Measurement { milliseconds: numbers.next().ok_or("the child printed no time")?, megabytes: numbers.next() })
}

/// The child's side of [`run_in_child`].
pub fn run_here(job: &str, path: &Path) -> Result<(), Box<dyn Error>> {
    fn milliseconds<R>(load: impl FnOnce() -> R) -> f64 {
        let started = Instant::now();
        let _loaded = black_box(load());
        started.elapsed().as_secs_f64() * 1e3
    }
    match job {
        "rigwork" => println!("{}", milliseconds(|| with_rigwork(path))),
        "peer" => println!("{}", milliseconds(|| with_peer(path))),
        _ => return Err("usage: whole-jobs".into()),
    }
    if let Some(peak) = peak_kibibytes() {
        println!("{}", peak * 1024.0 / 1e6);
    }
    Ok(())
}

fn peak_kibibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
