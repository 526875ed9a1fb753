//! The colours, icons and widgets that every panel is built from.

mod controls;
mod icons;
mod layout;
mod text;
pub mod theme;

pub use self::controls::{Scale, choice, icon_button, slider, switch, track};
pub use self::icons::Icon;
pub use self::layout::{ROW_HEIGHT, card, dialog_title, fact, heading, labelled, list_row, list_rows, note};
pub use self::text::{counted, grouped, megabytes, name_or, paint_entry, paint_text};
