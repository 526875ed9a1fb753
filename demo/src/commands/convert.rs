//! `rigwork convert`.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use rigwork_scene::{Compression, Glb, Model, Warning};

use super::{batch, wrong_usage};
use crate::flags::LoadingFlags;
use crate::output::{self, Format, OutputFile};
use crate::{Result, about, inputs};

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "rigwork convert [OPTIONS] <IN> <OUT.glb>\n       rigwork convert [OPTIONS] <IN>... --out-dir <DIR>"
)]
pub struct Convert {
    /// A model and the GLB to write; with --out-dir, any number of models and folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write a GLB for each input in this folder, named after it
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Weld, reorder, round and encode geometry and clips; a reader then needs EXT_meshopt_compression
    #[arg(long)]
    compress: bool,
    /// Scale down the images that have a side of more pixels than this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_texture_size: Option<u32>,
    #[command(flatten)]
    loading: LoadingFlags,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        match (&self.out_dir, &self.paths[..]) {
            (Some(folder), paths) => {
                let jobs = batch::plan(paths, folder, "glb")?;
                batch::run(&jobs, "converted", usize::MAX, |job| self.convert(&job.input, &job.output))
            }
            (None, [input, output]) if !input.is_dir() => {
                if let Err(failure) = Format::Glb.check_name(output) {
                    wrong_usage("convert", format_args!("cannot write {}: {failure}", output.display()));
                }
                self.convert(input, output)
            }
            (None, _) => wrong_usage("convert", "name one model and the OUT.glb to write, or give --out-dir"),
        }
    }

    fn convert(&self, input: &Path, output: &Path) -> Result<()> {
        let mut model = self.loading.load(Some(input))?;
        output::warn(model.warnings());
        self.loading.warn_if_no_level_was_made(&model, Some(input));
        // Only a GLB holds all that its replacement is made from.
        let file = if inputs::is_same_file(input, output) && is_glb(input) {
            OutputFile::replacing_an_input(output, Format::Glb)?
        } else {
            OutputFile::create(output, Format::Glb)?
        };
        let spinner = output::spinner("Converting");
        let (glb, warnings) = self.glb_of(&mut model).map_err(|error| about(Some(input), error.into()))?;
        drop(spinner);
        let warnings: Vec<_> = warnings.into_iter().map(|warning| warning.in_file(input.display())).collect();
        if let Some(warning) = warnings.first().filter(|_| self.loading.is_strict()) {
            return Err(warning.to_string().into());
        }
        output::warn(&warnings);
        file.file().write_all(glb.bytes()).map_err(|error| file.failure(error))?;
        file.finish()
    }

    fn glb_of(&self, model: &mut Model) -> rigwork_scene::Result<(Glb, Vec<Warning>)> {
        let mut warnings = self.max_texture_size.map_or(Ok(Vec::new()), |side| model.limit_image_size(side))?;
        let glb = if self.compress { model.to_compressed_glb(&Compression::default()) } else { model.to_glb() }?;
        warnings.extend_from_slice(glb.warnings());
        Ok((glb, warnings))
    }
}

fn is_glb(path: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"glTF"
}
