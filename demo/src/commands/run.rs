//! `rigwork run`.

use std::path::PathBuf;

use crate::flags::{self, CameraFlags, DeviceFlags, DrawingFlags, LoadingFlags, PictureFlags};
use crate::{Result, inputs, lua, output};

#[derive(Debug, clap::Args)]
pub struct Run {
    /// A Lua 5.4 script. The paths in it are relative to it
    #[arg(value_name = "SCRIPT.lua", required_unless_present = "annotations", value_parser = inputs::path_parser())]
    script: Option<PathBuf>,
    /// What the script finds in `arg`
    arguments: Vec<String>,
    /// Print the type annotations for Lua editors
    #[arg(long, exclusive = true)]
    annotations: bool,
    /// Close the window of scene:show after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    #[command(flatten)]
    loading: LoadingFlags,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    device: DeviceFlags,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let Self { script, arguments, frames, loading, camera, picture, device, .. } = self;
        let Some(script) = script else { return output::print(lua::ANNOTATIONS.trim_end()) };
        if camera.uses_file_camera() {
            return Err("--camera needs a single model; a script calls scene:setCamera instead".into());
        }
        let flags = DrawingFlags { loading, camera, picture, device, ..flags::from_words(&[]) };
        lua::run(&script, &arguments, flags, frames)
    }
}
