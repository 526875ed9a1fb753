//! The dialogs that put a [`Question`] to the user.

use egui::{Align, Context, Id, Key, Label, Layout, Modal};

use super::Action;
use super::kit::{self, theme};
use crate::output;
use crate::viewer::files::Purpose;
use crate::viewer::state::{Departure, Question, Viewer};

const WIDTH: f32 = 380.0;

/// Shows the viewer's question, if it has one, and acts on the answer.
pub fn show(context: &Context, viewer: &mut Viewer, pending: &mut Vec<Action>) {
    let Some(question) = viewer.question.take() else { return };
    let (title, text, choices) = wording(&question, &viewer.title);
    let chosen = match ask(context, title, &text, choices) {
        Reply::Waiting => {
            viewer.question = Some(question);
            return;
        }
        Reply::Cancelled => None,
        Reply::Chosen(answer) => Some(answer),
    };
    context.request_repaint();
    match (question, chosen) {
        (Question::Replace(order), Some(Answer::Replace)) => viewer.replace(order),
        (Question::OpenOrBorrow(loaded), Some(Answer::Open)) => viewer.leave(Departure::Open(loaded)),
        (Question::OpenOrBorrow(loaded), Some(Answer::AddClips)) => {
            if let Purpose::Drop(paths) = &loaded.purpose {
                viewer.add_clips(paths);
            }
        }
        (Question::Discard(departure), Some(Answer::Discard)) => viewer.leave_unasked(departure),
        (_, answer) => {
            if let Some(files) = &mut viewer.files {
                files.stay();
            }
            pending.extend(matches!(answer, Some(Answer::Save)).then_some(Action::Save));
        }
    }
}

#[derive(Clone, Copy)]
enum Answer {
    Replace,
    Open,
    AddClips,
    Discard,
    Save,
}

/// An answer, its button's text, and the key that gives it. Enter gives none, since it may be what raised the question.
type Choice = (Answer, &'static str, Key);

enum Reply {
    Waiting,
    Cancelled,
    Chosen(Answer),
}

/// The title, the text, and the choices from right to left.
fn wording(question: &Question, shown: &str) -> (&'static str, String, &'static [Choice]) {
    match question {
        Question::Replace(order) => (
            "Replace the file?",
            format!("{} exists already.", order.path.display()),
            &[(Answer::Replace, "Replace", Key::R)],
        ),
        Question::OpenOrBorrow(loaded) => (
            "Open it, or add its clips?",
            format!("{} is a model, and has clips that may fit {shown}.", loaded.document.request.name()),
            &[(Answer::Open, "Open", Key::O), (Answer::AddClips, "Add its clips", Key::A)],
        ),
        Question::Discard(_) => (
            "Discard the paint?",
            format!("The paint on {shown} has not been saved."),
            &[(Answer::Save, "Save…", Key::S), (Answer::Discard, "Discard", Key::D)],
        ),
    }
}

fn ask(context: &Context, title: &str, text: &str, choices: &[Choice]) -> Reply {
    let mut reply = Reply::Waiting;
    let dialog = Modal::new(Id::new("question")).frame(theme::floating(18)).show(context, |ui| {
        ui.set_width(WIDTH.min(context.content_rect().width() - 60.0).max(100.0));
        let is_closed = kit::dialog_title(ui, title);
        ui.add(Label::new(output::printable(text)).wrap());
        ui.add_space(12.0);
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 28.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                for &(answer, label, key) in choices {
                    let button = ui.button(format!("{label}  ({})", key.name()));
                    if button.clicked() || ui.input(|input| input.key_pressed(key)) {
                        reply = Reply::Chosen(answer);
                    }
                }
                if ui.button("Cancel").clicked() || is_closed || ui.input(|input| input.key_pressed(Key::Escape)) {
                    reply = Reply::Cancelled;
                }
            },
        );
    });
    if dialog.should_close() { Reply::Cancelled } else { reply }
}
