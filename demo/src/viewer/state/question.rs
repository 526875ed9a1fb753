//! What the viewer asks before it loses something or has to guess.

use super::saving::SaveOrder;
use crate::viewer::files::Loaded;

pub enum Question {
    /// There is a file of that name.
    Replace(SaveOrder),
    /// A dropped file has both something to draw and clips for the shown model.
    OpenOrBorrow(Box<Loaded>),
    /// Paint has not been saved.
    Discard(Departure),
}

/// A way of leaving the shown model.
pub enum Departure {
    Quit,
    Open(Box<Loaded>),
}
