//! The viewer with no X server. It needs Weston.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::desktop::{Desktop, PLAIN, Process};
use crate::picture::{GREEN, MAGENTA};

const SOCKET: &str = "wayland-test";

#[test]
fn it_draws_and_takes_keys_under_wayland() {
    // The compositor is a window on the test's X server, where its picture can be seen. The viewer knows only it.
    let mut desktop = Desktop::new();
    let runtime = desktop.path("runtime");
    fs::create_dir(&runtime).unwrap();
    fs::set_permissions(&runtime, Permissions::from_mode(0o700)).unwrap();
    let mut command = Command::new("weston");
    command.args(["--backend=x11-backend.so", "--shell=kiosk-shell.so", "--use-pixman", "--no-config"]);
    command.args(["--width=480", "--height=360", &format!("--socket={SOCKET}")]);
    command.env("DISPLAY", desktop.display()).env("XDG_RUNTIME_DIR", &runtime).stderr(Stdio::null());
    let _compositor = Process(command.spawn().expect("this test needs Weston, from the Debian package weston"));
    let started = Instant::now();
    while !runtime.join(SOCKET).exists() {
        assert!(started.elapsed() < Duration::from_secs(60), "Weston did not start");
        std::thread::sleep(Duration::from_millis(50));
    }

    let environment = [("DISPLAY", ""), ("WAYLAND_DISPLAY", SOCKET), ("XDG_RUNTIME_DIR", runtime.to_str().unwrap())];
    desktop.start(&format!("view pair.gltf {PLAIN}"), &environment);
    desktop.wait_to_see("both triangles", |screen| screen.shows(MAGENTA) && screen.shows(GREEN));
    desktop.wait_for_window("--class", "weston");
    desktop.act("key space");
    desktop.wait_to_see("the first clip", |screen| screen.shows(MAGENTA) && !screen.shows(GREEN));
    desktop.quit();
}
