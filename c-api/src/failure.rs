//! Turns errors and panics into a result code, and keeps the message for the calling thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use rigwork_anim::{AnimatorError, AnimatorErrorKind};
use rigwork_scene::ErrorKind;

/// How a call went. After anything but RIGWORK_OK, rigwork_last_error says why. More codes may be added.
#[derive(Debug, Clone, Copy)]
#[repr(i32)]
pub enum RigworkResult {
    Ok = 0,
    /// A handle or an instance is null, of another kind, or was destroyed.
    ErrorHandle = 1,
    /// An argument or a file breaks the rules.
    ErrorInvalid = 2,
    /// A name or an index names nothing.
    ErrorNotFound = 3,
    /// A file could not be read or written.
    ErrorIo = 4,
    /// This build, or this device, cannot do it.
    ErrorUnsupported = 5,
    /// A file is past a limit, or the device is out of memory.
    ErrorLimit = 6,
    /// The caller's array is too short. The count that it needs has been written.
    ErrorNoRoom = 7,
    /// The model was disposed.
    ErrorDisposed = 8,
    /// Another call is using the object, on another thread or around a callback.
    ErrorBusy = 9,
    /// There is no Vulkan device, or it failed.
    #[cfg_attr(not(feature = "vulkan"), expect(dead_code))]
    ErrorDevice = 10,
    /// A fault in Rigwork. The objects that the call was changing can only be destroyed.
    ErrorPanic = 11,
}

pub(crate) struct Failure {
    code: RigworkResult,
    message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn new(code: RigworkResult, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(RigworkResult::ErrorInvalid, message)
    }

    pub(crate) fn not_found(what: impl std::fmt::Display) -> Self {
        Self::new(RigworkResult::ErrorNotFound, format_args!("there is no {what}"))
    }
}

impl From<rigwork_scene::Error> for Failure {
    fn from(error: rigwork_scene::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Io => RigworkResult::ErrorIo,
            ErrorKind::Unsupported => RigworkResult::ErrorUnsupported,
            ErrorKind::Limit => RigworkResult::ErrorLimit,
            ErrorKind::NotFound => RigworkResult::ErrorNotFound,
            ErrorKind::Disposed => RigworkResult::ErrorDisposed,
            _ => RigworkResult::ErrorInvalid,
        };
        Self::new(code, error)
    }
}

impl From<AnimatorError> for Failure {
    fn from(error: AnimatorError) -> Self {
        let is_missing = error.kind() == AnimatorErrorKind::NotFound;
        Self::new(if is_missing { RigworkResult::ErrorNotFound } else { RigworkResult::ErrorInvalid }, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a function of the API.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> RigworkResult {
    // A panic poisons the locks of the objects that it was changing, so their state is never seen again.
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return RigworkResult::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure::new(RigworkResult::ErrorPanic, format_args!("a fault in Rigwork: {}", text.unwrap_or("unknown")))
        }
    };
    // A name from a file may hold a zero, which would cut the message short.
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // A destructor of the caller's may run after the thread's storage is gone.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    failure.code
}

/// Why this thread's last failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert!(matches!(guard(|| panic!("at {}\0!", 3)), RigworkResult::ErrorPanic));
        assert_eq!(LAST_ERROR.take().to_str(), Ok("a fault in Rigwork: at 3\\0!"));
    }
}
