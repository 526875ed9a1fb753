//! Short messages for the user.

use std::time::{Duration, Instant};

use crate::{Failure, output};

const READING_TIME: Duration = Duration::from_secs(4);
const MOST_SHOWN: usize = 4;

pub struct Notice {
    pub text: String,
    pub kind: NoticeKind,
}

#[derive(Clone, Copy)]
pub enum NoticeKind {
    Passing {
        until: Instant,
    },
    /// It stays until it is dismissed.
    Failure {
        title: &'static str,
    },
}

impl Notice {
    pub fn until(&self) -> Option<Instant> {
        match self.kind {
            NoticeKind::Passing { until } => Some(until),
            NoticeKind::Failure { .. } => None,
        }
    }
}

#[derive(Default)]
pub struct Notices {
    /// Oldest first.
    pub list: Vec<Notice>,
}

impl Notices {
    pub fn tell(&mut self, text: String) {
        output::note(&text);
        self.add(Notice { text, kind: NoticeKind::Passing { until: Instant::now() + READING_TIME } });
    }

    /// It goes to the terminal too, where it can be copied.
    pub fn fail(&mut self, title: &'static str, failure: &Failure) {
        output::note(format_args!("error: {failure}"));
        self.add(Notice { text: failure.to_string(), kind: NoticeKind::Failure { title } });
    }

    /// Returns whether there were any.
    pub fn dismiss_failures(&mut self) -> bool {
        self.list.extract_if(.., |notice| notice.until().is_none()).count() > 0
    }

    fn add(&mut self, notice: Notice) {
        self.list.retain(|shown| shown.text != notice.text);
        self.list.push(notice);
        self.list.drain(..self.list.len().saturating_sub(MOST_SHOWN));
    }
}
