//! `rigwork convert`.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::flags::LoadingFlags;
use crate::output::{self, Format, OutputFile};
use crate::{Result, about, inputs};

#[derive(Debug, clap::Args)]
pub struct Convert {
    /// A glTF, GLB or OBJ file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write
    #[arg(value_name = "OUT.glb", value_parser = Format::Glb.path_parser())]
    output: PathBuf,
    #[command(flatten)]
    loading: LoadingFlags,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let input = Some(self.input.as_path());
        let model = self.loading.load(input)?;
        output::warn(model.warnings());
        // Only a GLB holds all that its replacement is made from.
        let file = if inputs::is_same_file(&self.input, &self.output) && is_glb(&self.input) {
            OutputFile::replacing_an_input(&self.output, Format::Glb)?
        } else {
            OutputFile::create(&self.output, Format::Glb)?
        };
        let spinner = output::spinner("Converting");
        let glb = model.to_glb().map_err(|error| about(input, error.into()))?;
        drop(spinner);
        if let Some(warning) = glb.warnings().first().filter(|_| self.loading.is_strict()) {
            return Err(about(input, warning.to_string().into()));
        }
        output::warn(glb.warnings());
        file.file().write_all(glb.bytes()).map_err(|error| file.failure(error))?;
        file.finish()
    }
}

fn is_glb(path: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"glTF"
}
