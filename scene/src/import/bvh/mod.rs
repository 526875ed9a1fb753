//! Biovision BVH to a skeleton with one clip. The format states no unit, so lengths stay as written.

mod hierarchy;
mod motion;
mod words;

use self::words::Words;
use super::{Context, text};
use crate::{Clip, ModelBuilder, Result};

pub(super) fn import(bytes: &[u8], context: &mut Context<'_>) -> Result<ModelBuilder> {
    let (text, _) = text::decode(bytes);
    let mut words = Words::new(&text);
    let mut builder = ModelBuilder::new();
    let joints = hierarchy::read(&mut words, &mut builder, context)?;
    let channels = motion::read(&mut words, &joints, context)?;
    if !channels.is_empty() {
        builder.add_clip(Clip::new(context.path.file_stem().unwrap_or_default().to_string_lossy(), channels));
    }
    Ok(builder)
}
