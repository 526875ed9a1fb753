//! What the examples share.

use std::error::Error;

use rigwork_scene::Pixels;
use rigwork_vulkan::ValidationLog;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Turns anything that the validation layers said into an error.
pub fn check(log: &ValidationLog) -> Result<()> {
    let messages = log.take();
    if messages.is_empty() { Ok(()) } else { Err(messages.join("\n").into()) }
}

/// Writes the picture to the path on the command line, or else to `default_path`.
pub fn save(picture: &Pixels, default_path: &str) -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| default_path.into());
    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(picture.rgba())?;
    println!("wrote {}", path.display());
    Ok(())
}
