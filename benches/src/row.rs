//! What a benchmark row is made of.

use std::fmt;

/// One line of the ratio table.
#[derive(Debug)]
pub struct Row {
    /// The name that `scripts/ratios` takes.
    pub name: &'static str,
    /// The ratio to reach. Rows without one guard against tuning to a single shape of input.
    pub target: Option<f64>,
    /// Builds the inputs and asserts that all sides agree. With several cases, the lowest ratio counts.
    pub prepare: fn() -> Result<Vec<Case>, Skipped>,
}

/// Why a row cannot run here.
#[derive(Debug)]
pub struct Skipped(pub String);

/// One input, with the same work done by Rigwork and by its peers.
#[derive(Debug)]
pub struct Case {
    /// Names the input.
    pub input: String,
    /// How much one run processes.
    pub work: Work,
    /// Rigwork's side.
    pub ours: Side,
    /// The fastest peer gives the ratio; the others are shown beside it.
    pub peers: Vec<Side>,
    /// Shown beside the row, such as the cost of work that Rigwork does once at load.
    pub remark: Option<String>,
}

/// The amount processed by one run.
#[derive(Debug, Clone, Copy)]
pub enum Work {
    /// Bytes of input.
    Bytes(u64),
    /// Vertices, characters or instances.
    Elements(u64),
}

/// One library's way of doing a case's work.
pub struct Side {
    /// The library's name.
    pub name: &'static str,
    /// Does the work once.
    pub run: Box<dyn FnMut()>,
}

impl Side {
    /// Wraps `run`, keeping the optimiser from discarding its result. Dropping the result is timed too.
    pub fn new<R>(name: &'static str, mut run: impl FnMut() -> R + 'static) -> Self {
        Self { name, run: Box::new(move || drop(std::hint::black_box(run()))) }
    }
}

impl fmt::Debug for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
