//! Undo and redo. A step holds what a change replaced, and restoring it gives the step that leads back.

use std::collections::VecDeque;

use rigwork_scene::{InstanceId, NodeId};

use super::paint::Paint;

/// Each step of paint holds all that its instance had, so the oldest are forgotten.
const MOST_STEPS: usize = 100;

pub enum Step {
    Paint(Vec<(InstanceId, Paint)>),
    Visibility(Vec<Visibility>),
}

#[derive(Clone, Copy)]
pub struct Visibility {
    pub instance: InstanceId,
    pub node: NodeId,
    pub is_visible: bool,
    /// As opposed to by the file.
    pub is_hidden_by_user: bool,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct History {
    /// The latest of each is last.
    to_undo: VecDeque<Step>,
    to_redo: VecDeque<Step>,
}

impl History {
    /// Takes what a new change replaces.
    pub fn record(&mut self, replaced: Step) {
        self.to_redo.clear();
        self.to_undo.push_back(replaced);
        if self.to_undo.len() > MOST_STEPS {
            self.to_undo.pop_front();
        }
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        match direction {
            Direction::Undo => !self.to_undo.is_empty(),
            Direction::Redo => !self.to_redo.is_empty(),
        }
    }

    /// The step to restore. What that replaces is then given to [`keep_way_back`](Self::keep_way_back).
    pub fn take(&mut self, direction: Direction) -> Option<Step> {
        match direction {
            Direction::Undo => self.to_undo.pop_back(),
            Direction::Redo => self.to_redo.pop_back(),
        }
    }

    pub fn keep_way_back(&mut self, gone: Direction, replaced: Step) {
        match gone {
            Direction::Undo => self.to_redo.push_back(replaced),
            Direction::Redo => self.to_undo.push_back(replaced),
        }
    }
}
