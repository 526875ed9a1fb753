//! `rigwork convert`.

use std::path::PathBuf;

use crate::flags::LoadingFlags;
use crate::{Result, about, output};

#[derive(Debug, clap::Args)]
pub struct Convert {
    /// A glTF, GLB or OBJ file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write
    #[arg(value_name = "OUT.glb", value_parser = glb_path)]
    output: PathBuf,
    #[command(flatten)]
    loading: LoadingFlags,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let input = Some(self.input.as_path());
        let model = self.loading.load(input)?;
        output::warn(model.warnings());
        let spinner = output::spinner("Converting");
        let glb = model.to_glb().map_err(|error| about(input, error.into()))?;
        drop(spinner);
        if let Some(warning) = glb.warnings().first().filter(|_| self.loading.is_strict()) {
            return Err(about(input, warning.to_string().into()));
        }
        output::warn(glb.warnings());
        Ok(glb.save(&self.output)?)
    }
}

/// Refuses the names of the other model formats, which would promise something that the file is not.
fn glb_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_named = |format: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(format));
    if is_named("gltf") || is_named("obj") { Err("only GLB is written, so name it .glb".into()) } else { Ok(path) }
}
