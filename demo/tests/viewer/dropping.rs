//! Drops files on a window as a file manager does, by the XDND protocol.

use std::path::PathBuf;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

const VERSION: u32 = 5;

pub fn drop_files(display: &str, target: u32, paths: &[PathBuf]) {
    let (server, screen) = x11rb::connect(Some(display)).unwrap();
    let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let send = |kind: &str, data: [u32; 5]| {
        let message = ClientMessageEvent::new(32, target, atom(kind), data);
        server.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    };

    // A window of ours owns the dragged list.
    let source = server.generate_id().unwrap();
    let root = server.setup().roots[screen].root;
    server.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new()).unwrap();
    server.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME).unwrap();

    // Once the drag is over it, the target asks for the list.
    send("XdndEnter", [source, VERSION << 24, atom("text/uri-list"), NONE, NONE]);
    send("XdndPosition", [source, 0, 0, CURRENT_TIME, atom("XdndActionCopy")]);
    let request = loop {
        if let Event::SelectionRequest(request) = server.wait_for_event().unwrap() {
            break request;
        }
    };
    let list: String = paths.iter().map(|path| format!("file://{}\r\n", path.display())).collect();
    server.change_property8(PropMode::REPLACE, target, request.property, request.target, list.as_bytes()).unwrap();
    let answer = SelectionNotifyEvent {
        response_type: SELECTION_NOTIFY_EVENT,
        sequence: 0,
        time: request.time,
        requestor: target,
        selection: request.selection,
        target: request.target,
        property: request.property,
    };
    server.send_event(false, target, EventMask::NO_EVENT, answer).unwrap();

    // The target writes to our window until it has finished.
    send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    let finished = atom("XdndFinished");
    while !matches!(server.wait_for_event().unwrap(), Event::ClientMessage(message) if message.type_ == finished) {}
}
