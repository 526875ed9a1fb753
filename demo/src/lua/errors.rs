//! Gives every error one form: `file:line: cause`.

use std::path::Path;

use mlua::{Error, Lua, Value};

const TRACEBACK: &str = "stack traceback:";
const WRAPPERS_NAME: &str = "(rigwork)";
const MOST_CALLERS: usize = 8;

/// mlua hands the errors of Rust functions to Lua as userdata, where scripts expect strings.
const WRAPPERS: &str = "
    local as_text = ...
    local pcall, xpcall, resume = pcall, xpcall, coroutine.resume
    local function finish(ok, ...)
        if ok then return ok, ... end
        return ok, as_text((...))
    end
    _G.pcall = function(...) return finish(pcall(...)) end
    _G.xpcall = function(body, handler, ...)
        return xpcall(body, function(problem) return handler(as_text(problem)) end, ...)
    end
    coroutine.resume = function(...) return finish(resume(...)) end
";

pub fn make_catchable_as_text(lua: &Lua) -> mlua::Result<()> {
    let as_text = lua.create_function(|lua, problem: Value| match problem {
        Value::Error(error) => lua.create_string(Explanation::of(&error).located()).map(Value::String),
        other => Ok(other),
    })?;
    lua.load(WRAPPERS).set_name(format!("={WRAPPERS_NAME}")).call(as_text)
}

/// The message for an error that ended `script`, with the calls that led to it.
pub fn report(error: &Error, script: &Path) -> String {
    let explanation = Explanation::of(error);
    let mut text = explanation.located();
    if place_of(&text).is_none() {
        text = format!("{}: {text}", script.display());
    }
    let mut callers: Vec<_> =
        explanation.places.iter().filter(|place| !text.starts_with(&format!("{place}:"))).collect();
    callers.dedup();
    callers.iter().take(MOST_CALLERS).fold(text, |text, caller| format!("{text}\ncalled from {caller}"))
}

/// What went wrong, without the place.
pub fn cause_of(error: &Error) -> String {
    Explanation::of(error).cause
}

struct Explanation {
    cause: String,
    /// The script's lines that were running, innermost first.
    places: Vec<String>,
}

impl Explanation {
    fn of(error: &Error) -> Self {
        match error {
            Error::CallbackError { cause, traceback } => {
                let inner = Self::of(cause);
                if inner.places.is_empty() { Self { places: places_in(traceback), ..inner } } else { inner }
            }
            Error::RuntimeError(message) | Error::SyntaxError { message, .. } | Error::MemoryError(message) => {
                let (cause, traceback) = message.split_once(TRACEBACK).unwrap_or((message, ""));
                Self { cause: cause.trim_end().to_owned(), places: places_in(traceback) }
            }
            Error::BadArgument { to, pos, name, cause } => {
                let method = to.as_deref().map(|to| to.rsplit('.').next().unwrap_or(to));
                let cause = match (method, cause_of(cause)) {
                    (Some(method), _) if name.as_deref() == Some("self") => {
                        format!("call {method} on its object with a colon, as in object:{method}(...)")
                    }
                    // mlua counts the object as an argument, and Lua does not.
                    (Some(method), cause) => format!("bad argument #{} to '{method}' ({cause})", (pos - 1).max(1)),
                    (None, cause) => format!("bad argument #{pos} ({cause})"),
                };
                Self { cause, places: Vec::new() }
            }
            Error::FromLuaConversionError { from, to, .. } => {
                let wanted = match to.as_str() {
                    "f32" | "f64" => "number",
                    "String" => "string",
                    other => other,
                };
                Self { cause: format!("{wanted} expected, got {from}"), places: Vec::new() }
            }
            other => Self { cause: other.to_string(), places: Vec::new() },
        }
    }

    fn located(&self) -> String {
        let cause = match place_of(&self.cause) {
            Some(place) if place.starts_with(WRAPPERS_NAME) || place.starts_with("[string \"__mlua") => {
                self.cause[place.len() + 1..].trim_start()
            }
            Some(_) => return self.cause.clone(),
            None => &self.cause,
        };
        self.places.first().map_or_else(|| cause.to_owned(), |place| format!("{place}: {cause}"))
    }
}

fn places_in(traceback: &str) -> Vec<String> {
    let places = traceback.lines().filter_map(|line| place_of(line.trim_start()));
    places.filter(|place| !place.starts_with(WRAPPERS_NAME) && !place.contains("__mlua")).map(str::to_owned).collect()
}

/// The `file:line` that `text` starts with.
fn place_of(text: &str) -> Option<&str> {
    let head = text.split_once(": ")?.0;
    let (_, line) = head.rsplit_once(':')?;
    line.parse::<u32>().is_ok().then_some(head)
}
