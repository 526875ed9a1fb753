//! An X server, a folder of models and a viewer on them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::picture::Picture;
use crate::{dropping, models};

/// Long enough for a software device on a busy machine. A test that passes never waits it out.
const PATIENCE: Duration = Duration::from_secs(180);
const INTERVAL: Duration = Duration::from_millis(100);
/// A small window with a plain picture, whose colours are the models' own.
pub const PLAIN: &str = "--validate --size 480x360 --msaa 1 --no-shadows --background black --channel base-color";

/// Ends with the test, also when that fails.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub struct Desktop {
    viewer: Option<Process>,
    server: Process,
    display: String,
    /// The viewer's, as xdotool names it.
    window: String,
    folder: TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        models::write_all(folder.path());
        // With -displayfd it takes a free display, and prints the number once it is listening.
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp", "-noreset", "-fbdir"]);
        let server = command.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("the viewer's tests need Xvfb, from the Debian package xvfb"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Self { viewer: None, server, display: format!(":{}", number.trim()), window: String::new(), folder }
    }

    #[cfg(target_os = "linux")]
    pub fn display(&self) -> &str {
        &self.display
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn start(&mut self, line: &str, environment: &[(&str, &str)]) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rigwork"));
        command.args(line.split_whitespace()).current_dir(self.folder.path());
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1").envs(environment.iter().copied());
        command.stdout(File::create(self.path("stdout")).unwrap()).stderr(File::create(self.path("stderr")).unwrap());
        self.viewer = Some(Process(command.spawn().unwrap()));
    }

    /// Starts `rigwork view` in the plain style, and waits for the window whose title holds `title`.
    pub fn viewing(arguments: &str, title: &str) -> Self {
        let mut desktop = Self::new();
        desktop.view(arguments, title);
        desktop
    }

    pub fn view(&mut self, arguments: &str, title: &str) {
        self.start(&format!("view {arguments} {PLAIN}"), &[]);
        self.wait_for_title(title);
    }

    /// Fills the screen with the window, which opens the side panel.
    pub fn widen(&mut self) {
        self.act("windowsize %w 1000 700");
        self.wait_to_see("the side panel", Picture::has_side_panel);
    }

    pub fn drop_files(&self, names: &[&str]) {
        let paths: Vec<_> = names.iter().map(|name| self.path(name)).collect();
        dropping::drop_files(&self.display, self.window.parse().unwrap(), &paths);
    }

    pub fn wait_for_question(&mut self) {
        self.wait_to_see("a question", |screen| screen.is_dimmed() && !screen.has_focused_field());
    }

    /// Types `name` into the dialog for saving.
    pub fn save_as(&mut self, name: &str) {
        self.wait_to_see("no dialog", |screen| !screen.is_dimmed());
        self.act("key ctrl+s");
        self.wait_to_see("the dialog for saving", |screen| screen.is_dimmed() && screen.has_focused_field());
        self.act("key ctrl+a");
        self.act(&format!("type {name}"));
        self.act("key Return");
    }

    pub fn screen(&self) -> Picture {
        Picture::from_xwd(&fs::read(self.path("Xvfb_screen0")).unwrap())
    }

    pub fn has_said(&self, text: &str) -> bool {
        self.read("stderr").contains(text)
    }

    pub fn wait_for_title(&mut self, title: &str) {
        self.wait_for_window("--name", title);
    }

    /// `property` is an option of xdotool's search.
    pub fn wait_for_window(&mut self, property: &str, text: &str) {
        let search = |desktop: &Self| desktop.xdotool(&["search", "--onlyvisible", property, text]);
        self.window = self.wait_for(&format!("a window called {text}"), search).trim().to_owned();
        self.focus();
    }

    /// There is no window manager to do it.
    pub fn focus(&mut self) {
        self.wait_for("the focus", |desktop| desktop.xdotool(&["windowfocus", &desktop.window]));
    }

    fn xdotool(&self, words: &[&str]) -> Option<String> {
        let output = Command::new("xdotool").args(words).env("DISPLAY", &self.display).output();
        let output = output.expect("the viewer's tests need xdotool, from the Debian package xdotool");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Runs xdotool, with `%w` for the viewer's window, which lies at the screen's top left.
    pub fn act(&self, line: &str) {
        let line = line.replace("%w", &self.window);
        assert!(self.xdotool(&line.split_whitespace().collect::<Vec<_>>()).is_some(), "xdotool {line} failed");
    }

    pub fn click(&self, [x, y]: [usize; 2]) {
        self.act(&format!("mousemove {x} {y} click 1"));
    }

    pub fn drag(&self, button: u8, [x, y]: [usize; 2], [to_x, to_y]: [usize; 2]) {
        self.act(&format!("mousemove {x} {y} mousedown {button} mousemove {to_x} {to_y} mouseup {button}"));
    }

    /// Polls until `look` finds something, and fails at once if the viewer has ended.
    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        self.poll(what, |desktop| {
            let status = desktop.viewer.as_mut().unwrap().0.try_wait().unwrap();
            assert!(status.is_none(), "the viewer ended with {status:?} before {what}: {}", desktop.read("stderr"));
            look(desktop)
        })
    }

    fn poll<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}: {}", self.read("stderr"));
            std::thread::sleep(INTERVAL);
        }
    }

    /// Waits until the screen passes `test` and is the same twice running, so that no half-drawn frame counts.
    pub fn wait_to_see(&mut self, what: &str, test: impl Fn(&Picture) -> bool) -> Picture {
        let mut last = None;
        self.wait_for(what, |desktop| {
            let screen = desktop.screen();
            let patches = Some(screen.model_pixels());
            let is_steady = std::mem::replace(&mut last, patches) == patches;
            (is_steady && test(&screen)).then_some(screen)
        })
    }

    pub fn wait_for_message(&mut self, text: &str) {
        self.wait_for(&format!("the message {text:?}"), |desktop| desktop.has_said(text).then_some(()));
    }

    /// The processor time that the viewer has used, in the system's ticks.
    #[cfg(target_os = "linux")]
    pub fn viewer_ticks(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/stat", self.viewer.as_ref().unwrap().0.id())).unwrap();
        status.rsplit(") ").next().unwrap().split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    pub fn wait_for_exit(&mut self) -> Outcome {
        let status = self.poll("the viewer to end", |desktop| desktop.viewer.as_mut().unwrap().0.try_wait().unwrap());
        Outcome { code: status.code(), stdout: self.read("stdout"), stderr: self.read("stderr") }
    }

    pub fn run(&mut self, line: &str) -> Outcome {
        self.start(line, &[]);
        self.wait_for_exit()
    }

    /// Quits by the key. The validation layer must have had nothing to say.
    pub fn quit(&mut self) -> Outcome {
        self.act("key q");
        let outcome = self.wait_for_exit();
        assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
        outcome
    }
}

impl Drop for Desktop {
    /// Asked politely, the server removes its socket.
    fn drop(&mut self) {
        self.viewer = None;
        if Command::new("sh")
            .args(["-c", &format!("kill {}", self.server.0.id())])
            .status()
            .is_ok_and(|status| status.success())
        {
            _ = self.server.0.wait();
        }
    }
}
