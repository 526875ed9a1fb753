//! PNG and animated PNG files, written whole or not at all.

use std::fmt::Display;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use rigwork_scene::Pixels;
use tempfile::TempPath;

use crate::{Failure, Result};

/// A picture that is being written beside its destination, which it replaces only when finished.
pub struct PictureFile {
    path: PathBuf,
    writer: png::Writer<BufWriter<File>>,
    /// `None` when the destination is a pipe or a device, which must be written to and not replaced.
    draft: Option<TempPath>,
}

impl PictureFile {
    /// `animation` is the number of frames, and how many are shown each second.
    pub fn create(path: &Path, [width, height]: [u32; 2], animation: Option<(u32, f32)>) -> Result<Self> {
        let open = || -> Result<Self> {
            let (file, draft) = open_destination(path)?;
            let mut encoder = png::Encoder::new(BufWriter::new(file), width, height);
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
        let replaced = draft.map(|draft| draft.persist(followed(&path))).transpose();
        replaced.map(drop).map_err(|failure| unwritable(&path, failure.error))
    }
}

fn open_destination(path: &Path) -> std::io::Result<(File, Option<TempPath>)> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let target = followed(path);
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opening it ourselves gives the usual permissions, and an error without the draft's name.
    let draft = tempfile::Builder::new().prefix(".rigwork").make_in(folder, |draft| File::create_new(draft))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    let (file, draft) = draft.into_parts();
    Ok((file, Some(draft)))
}

/// The file behind any link, so that the link itself survives.
fn followed(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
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
