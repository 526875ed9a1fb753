//! Runs a Lua script against a scene.

mod api;
mod asset;
mod drawing;
mod errors;
mod library;
mod saving;
mod scenery;
mod world;

use std::path::Path;

use mlua::chunk::ChunkMode;
use mlua::{Lua, Table, Variadic};
use world::World;

use crate::flags::DrawingFlags;
use crate::{Result, about};

/// The whole API, as the Lua language server reads it.
pub const ANNOTATIONS: &str = include_str!("../../lua/rigwork.lua");

/// `frames` limits how long `scene:show` stays open.
pub fn run(script: &Path, arguments: &[String], flags: DrawingFlags, frames: Option<u32>) -> Result<()> {
    let source = std::fs::read(script).map_err(|error| about(Some(script), error.into()))?;
    let folder = script.parent().unwrap_or(Path::new(""));
    let lua = Lua::new();
    lua.set_app_data(World::new(folder, flags, frames));
    let execute = || {
        api::install(&lua)?;
        errors::make_catchable_as_text(&lua)?;
        describe_invocation(&lua, script, folder, arguments)?;
        let chunk = lua.load(program(&source)).set_name(format!("@{}", script.display())).set_mode(ChunkMode::Text);
        chunk.call::<()>(Variadic::from_iter(arguments.iter().map(String::as_str)))
    };
    execute().map_err(|error| errors::report(&error, script))?;
    lua.remove_app_data::<World>().map_or(Ok(()), World::close)
}

/// Sets `arg` as Lua's own interpreter does, and lets `require` find modules beside the script.
fn describe_invocation(lua: &Lua, script: &Path, folder: &Path, arguments: &[String]) -> mlua::Result<()> {
    let arg = lua.create_sequence_from(arguments.iter().map(String::as_str))?;
    arg.set(0, script.to_string_lossy())?;
    lua.globals().set("arg", arg)?;
    let package: Table = lua.globals().get("package")?;
    let [file, module] = ["?.lua", "?/init.lua"].map(|pattern| folder.join(pattern));
    package.set("path", format!("{};{};{}", file.display(), module.display(), package.get::<String>("path")?))
}

/// Leaves out a byte order mark and a `#!` line, but not that line's end, so that line numbers stay right.
fn program(source: &[u8]) -> &[u8] {
    let text = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
    let skipped = if text.starts_with(b"#") { text.iter().take_while(|&&byte| byte != b'\n').count() } else { 0 };
    &text[skipped..]
}
