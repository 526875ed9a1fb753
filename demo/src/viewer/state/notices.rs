//! Short messages for the user.

use std::time::{Duration, Instant};

use crate::{Failure, Result, output};

const READING_TIME: Duration = Duration::from_secs(4);
const MOST_SHOWN: usize = 4;

pub struct Notice {
    pub text: String,
    /// `None` for a failure, which stays until it is dismissed.
    pub until: Option<Instant>,
}

#[derive(Default)]
pub struct Notices {
    /// Oldest first.
    pub list: Vec<Notice>,
}

impl Notices {
    pub fn tell(&mut self, text: String) {
        output::note(&text);
        self.add(Notice { text, until: Some(Instant::now() + READING_TIME) });
    }

    /// It goes to the terminal too, where it can be copied.
    pub fn fail(&mut self, failure: &Failure) {
        output::note(format_args!("error: {failure}"));
        self.add(Notice { text: failure.to_string(), until: None });
    }

    pub fn report(&mut self, outcome: Result<()>) {
        outcome.unwrap_or_else(|failure| self.fail(&failure));
    }

    /// Returns whether there were any.
    pub fn dismiss_failures(&mut self) -> bool {
        self.list.extract_if(.., |notice| notice.until.is_none()).count() > 0
    }

    fn add(&mut self, notice: Notice) {
        self.list.retain(|shown| shown.text != notice.text);
        self.list.push(notice);
        self.list.drain(..self.list.len().saturating_sub(MOST_SHOWN));
    }
}
