//! Connects to the window system, and says plainly why not.

use winit::event_loop::{EventLoop, EventLoopBuilder};

pub fn connect() -> Result<EventLoop<()>, String> {
    let mut builder = EventLoop::builder();
    let events = choose_system(&mut builder).and_then(|()| {
        builder.build().map_err(|error| {
            // The first part names a line of winit's source.
            let text = error.to_string();
            format!("the display cannot be reached ({})", text.split_once(": ").map_or(&*text, |(_, cause)| cause))
        })
    });
    events.map_err(|cause| format!("cannot open a window: {cause}; `rigwork render` draws without one"))
}

/// Takes X11 where it can, since winit gets no dropped files under Wayland. It also finds the missing libraries that
/// winit would panic over.
#[cfg(all(unix, not(target_vendor = "apple")))]
fn choose_system(builder: &mut EventLoopBuilder<()>) -> Result<(), String> {
    use winit::platform::wayland::EventLoopBuilderExtWayland;
    use winit::platform::x11::EventLoopBuilderExtX11;

    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_x11 = is_set("DISPLAY");
    let has_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
    if !has_x11 && !has_wayland {
        return Err("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)".to_owned());
    }
    let has_keyboard = xkbcommon_dl::xkbcommon_option().is_some();
    if has_x11 && has_keyboard && xkbcommon_dl::x11::xkbcommon_x11_option().is_some() {
        builder.with_x11();
    } else if has_wayland && has_keyboard {
        builder.with_wayland();
    } else {
        let library = if has_wayland { "libxkbcommon0" } else { "libxkbcommon-x11-0" };
        return Err(format!("a keyboard library is missing (Debian and Ubuntu call it {library})"));
    }
    Ok(())
}

#[cfg(not(all(unix, not(target_vendor = "apple"))))]
fn choose_system(_: &mut EventLoopBuilder<()>) -> Result<(), String> {
    Ok(())
}
