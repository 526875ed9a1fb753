//! Adds up the references to accessors before any is read, so that a file past a limit is refused at once.
//!
//! The sums are on the low side. The reads themselves are charged as well, and have the last word.

use rigwork_glb::{AccessorIndex, Document, Primitive, Semantic};

use crate::Result;
use crate::import::Context;

/// An index, or one number of a key.
const NUMBER_BYTES: u64 = 4;
const POSITION_BYTES: u64 = 3 * NUMBER_BYTES;

struct Forecast<'d> {
    document: &'d Document<'d>,
    /// By accessor.
    seen: Vec<bool>,
    /// The bytes that are sure to be allocated.
    copied: u64,
    /// Those, and the bytes of the references that may share a copy, which are still drawn and measured one by one.
    referenced: u64,
}

pub(super) fn check(document: &Document<'_>, context: &Context<'_>) -> Result<()> {
    let mut forecast = Forecast { document, seen: vec![false; document.accessors.len()], copied: 0, referenced: 0 };
    for (mesh, described) in document.meshes.iter().enumerate() {
        for primitive in &described.primitives {
            forecast.add_primitive(primitive);
        }
        forecast.check(context).map_err(|error| error.at(format_args!("/meshes/{mesh}")))?;
    }
    for (clip, animation) in document.animations.iter().enumerate() {
        for channel in animation.channels.iter().filter(|channel| channel.target.node.is_some()) {
            let output = &document[animation.samplers[channel.sampler as usize].output];
            forecast.add(u64::from(output.count) * NUMBER_BYTES * output.shape.components() as u64, true);
        }
        forecast.check(context).map_err(|error| error.at(format_args!("/animations/{clip}")))?;
    }
    Ok(())
}

impl Forecast<'_> {
    fn add_primitive(&mut self, primitive: &Primitive<'_>) {
        let document = self.document;
        let Some(positions) = primitive.attributes.get(&Semantic::Position) else { return };
        let mut vertices = u64::from(document[positions].count);
        if let Some(indices) = primitive.indices {
            let corners = u64::from(document[indices].count);
            let is_copied = self.is_first_use(indices);
            self.add(NUMBER_BYTES * corners, is_copied);
            vertices = vertices.min(corners);
        }
        let offsets = primitive.targets.iter().filter_map(|target| target.get(&Semantic::Position));
        let dense_targets = offsets.filter(|&offsets| document[offsets].buffer_view.is_some()).count() as u64;
        let is_copied = self.is_first_use(positions);
        self.add((POSITION_BYTES * vertices).saturating_mul(1 + dense_targets), is_copied);
    }

    fn is_first_use(&mut self, accessor: AccessorIndex) -> bool {
        !std::mem::replace(&mut self.seen[accessor.get()], true)
    }

    fn add(&mut self, bytes: u64, is_copied: bool) {
        self.referenced = self.referenced.saturating_add(bytes);
        self.copied = self.copied.saturating_add(if is_copied { bytes } else { 0 });
    }

    fn check(&self, context: &Context<'_>) -> Result<()> {
        context.check_room(self.copied, self.referenced)
    }
}
