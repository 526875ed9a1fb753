//! The window, and the event loop that decides when to draw in it.

mod atlas;
mod display;
#[allow(unsafe_code)]
mod painter;
mod recovery;
mod redraw;
mod session;

use std::cell::RefCell;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use self::session::Session;
use super::state::{Departure, OnFrame, Viewer};
use crate::Result;
use crate::flags::DrawingFlags;

thread_local! {
    /// A process gets one try at making an event loop, and a script may open several windows in turn.
    static EVENT_LOOP: RefCell<Result<EventLoop<()>, String>> = RefCell::new(display::connect());
}

/// Fails, saying why, unless a window can be opened.
pub fn check_display() -> Result<()> {
    EVENT_LOOP.with_borrow(|events| events.as_ref().map(drop).map_err(|cause| cause.as_str().into()))
}

/// Shows `viewer` until its window is closed, and returns the last frame's statistics as JSON.
pub fn run(
    viewer: &mut Viewer,
    flags: &DrawingFlags,
    frames: Option<u32>,
    script: Option<&mut OnFrame<'_>>,
) -> Result<String> {
    EVENT_LOOP.with(|events| {
        let mut events = events.try_borrow_mut().map_err(|_| "the viewer is open already")?;
        let mut handler = Handler { viewer, flags, frames, script, session: None, outcome: None };
        events.as_mut().map_err(|cause| cause.as_str())?.run_app_on_demand(&mut handler)?;
        handler.outcome.unwrap_or_else(|| Err("the window never opened".into()))
    })
}

struct Handler<'a, 'script> {
    viewer: &'a mut Viewer,
    flags: &'a DrawingFlags,
    frames: Option<u32>,
    script: Option<&'a mut OnFrame<'script>>,
    session: Option<Session>,
    outcome: Option<Result<String>>,
}

impl Handler<'_, '_> {
    /// Closes the window if `step` failed or the viewer is done.
    fn settle(&mut self, events: &ActiveEventLoop, step: Result<()>) {
        if step.is_err() || self.viewer.is_done {
            let closed = self.session.take().map_or(Ok(String::new()), |session| session.close(self.viewer));
            self.outcome.get_or_insert(step.and(closed));
            events.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_, '_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.session.is_none() && self.outcome.is_none() {
            let opened = Session::open(events, self.flags, self.frames).map(|session| self.session = Some(session));
            self.settle(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let Some(session) = self.session.as_mut().filter(|session| session.owns(window)) else { return };
        let mut step = Ok(());
        match event {
            WindowEvent::RedrawRequested => step = session.draw(self.viewer, self.script.as_deref_mut()),
            WindowEvent::CloseRequested => {
                self.viewer.leave(Departure::Quit);
                session.draw_soon();
            }
            WindowEvent::Destroyed => self.viewer.is_done = true,
            event => session.take_event(&event),
        }
        self.settle(events, step);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(session) = &mut self.session else { return };
        let wake =
            |time: Option<Instant>| events.set_control_flow(time.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        let step = session.idle(self.viewer).map(wake);
        self.settle(events, step);
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.viewer.is_done = true;
        self.settle(events, Ok(()));
    }
}
