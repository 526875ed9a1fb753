//! PNG and animated PNG files, written whole or not at all.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use rigwork_scene::Pixels;

use super::{Format, OutputFile};
use crate::Result;

/// A picture that is being written beside its destination, which it replaces only when finished.
pub struct PictureFile {
    writer: png::Writer<BufWriter<File>>,
    output: OutputFile,
}

impl PictureFile {
    /// `animation` is the number of frames, and how many are shown each second.
    pub fn create(path: &Path, [width, height]: [u32; 2], animation: Option<(u32, f32)>) -> Result<Self> {
        let output = OutputFile::create(path, Format::Png)?;
        let begin = || -> Result<_> {
            let mut encoder = png::Encoder::new(BufWriter::new(output.file().try_clone()?), width, height);
            encoder.set_color(png::ColorType::Rgba);
            if let Some((frames, per_second)) = animation {
                let (numerator, denominator) = frame_delay(per_second);
                encoder.set_animated(frames, 0)?;
                encoder.set_frame_delay(numerator, denominator)?;
            }
            Ok(encoder.write_header()?)
        };
        Ok(Self { writer: begin().map_err(|failure| output.failure(failure))?, output })
    }

    pub fn add(&mut self, frame: &Pixels) -> Result<()> {
        self.writer.write_image_data(frame.rgba()).map_err(|error| self.output.failure(error))
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finish().map_err(|error| self.output.failure(error))?;
        self.output.finish()
    }
}

/// One frame's time in seconds, as the closest fraction of 16-bit numbers with a power of ten above.
fn frame_delay(per_second: f32) -> (u16, u16) {
    let fits = |scale: &u16| per_second * f32::from(*scale) <= f32::from(u16::MAX);
    let scale = [1000, 100, 10].into_iter().find(fits).unwrap_or(1);
    (scale, (per_second * f32::from(scale)).round().max(1.0) as u16)
}
