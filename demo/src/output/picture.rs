//! PNG and animated PNG files, written whole or not at all.

use std::fmt::Display;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use rigwork_scene::Pixels;
use rigwork_scene::internal::Draft;

use crate::{Failure, Result};

/// A picture that is being written beside its destination, which it replaces only when finished.
pub struct PictureFile {
    path: PathBuf,
    writer: png::Writer<BufWriter<File>>,
    draft: Draft,
}

impl PictureFile {
    /// `animation` is the number of frames, and how many are shown each second.
    pub fn create(path: &Path, [width, height]: [u32; 2], animation: Option<(u32, f32)>) -> Result<Self> {
        let open = || -> Result<Self> {
            let draft = Draft::create(path)?;
            let mut encoder = png::Encoder::new(BufWriter::new(draft.file().try_clone()?), width, height);
            encoder.set_color(png::ColorType::Rgba);
            if let Some((frames, per_second)) = animation {
                let (numerator, denominator) = frame_delay(per_second);
                encoder.set_animated(frames, 0)?;
                encoder.set_frame_delay(numerator, denominator)?;
            }
            Ok(Self { path: path.to_owned(), writer: encoder.write_header()?, draft })
        };
        open().map_err(|error| unwritable(path, error))
    }

    pub fn add(&mut self, frame: &Pixels) -> Result<()> {
        self.writer.write_image_data(frame.rgba()).map_err(|error| unwritable(&self.path, error))
    }

    pub fn finish(self) -> Result<()> {
        let Self { path, writer, draft } = self;
        writer.finish().map_err(|error| unwritable(&path, error))?;
        draft.commit().map_err(|error| unwritable(&path, error))
    }
}

/// One frame's time in seconds, as the closest fraction of 16-bit numbers with a power of ten above.
fn frame_delay(per_second: f32) -> (u16, u16) {
    let fits = |scale: &u16| per_second * f32::from(*scale) <= f32::from(u16::MAX);
    let scale = [1000, 100, 10].into_iter().find(fits).unwrap_or(1);
    (scale, (per_second * f32::from(scale)).round().max(1.0) as u16)
}

fn unwritable(path: &Path, cause: impl Display) -> Failure {
    format!("cannot write {}: {cause}", path.display()).into()
}
