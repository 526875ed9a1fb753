//! FBX to a model, through ufbx. Nodes and materials keep ufbx's indices, and node 0 is the file's unnamed root.
//!
//! ufbx converts axes and units, folds pivots into the transforms, and adds helper nodes where a geometric transform or
//! an inherit mode has no equal in glTF. It reads no other file: textures come through the resolver.

mod clips;
mod convert;
mod materials;
mod meshes;
mod morphs;
mod nodes;
mod parse;
mod skins;
mod textures;

use super::Context;
use crate::{Error, ErrorKind, ModelBuilder, Result, Warning, WarningKind};

/// One file on its way into a builder.
struct Importer<'i, 'c> {
    scene: &'i ufbx::Scene,
    context: &'i mut Context<'c>,
    builder: ModelBuilder,
}

pub(super) fn import(bytes: &[u8], context: &mut Context<'_>) -> Result<ModelBuilder> {
    let scene = parse::scene(bytes, context)?;
    let mut importer = Importer { scene: &scene, context, builder: ModelBuilder::new() };
    importer.warn_of_what_is_left_out();
    importer.add_nodes()?;
    importer.add_materials()?;
    importer.add_meshes()?;
    importer.add_clips()?;
    Ok(importer.builder)
}

impl Importer<'_, '_> {
    fn warn_of_what_is_left_out(&mut self) {
        let scene = self.scene;
        for warning in &scene.metadata.warnings {
            self.context.warn(Warning::new(WarningKind::Repaired, warning.description.to_string()));
        }
        let unsupported = [
            (
                scene.nurbs_trim_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len(),
                "curves and trimmed NURBS surfaces",
            ),
            (scene.cache_deformers.len(), "geometry caches"),
            (scene.constraints.len(), "constraints"),
        ];
        for (count, what) in unsupported.into_iter().filter(|(count, _)| *count > 0) {
            self.context.warn(Warning::new(WarningKind::Skipped, format!("{what} are left out; the file has {count}")));
        }
    }

    fn warn(&mut self, kind: WarningKind, place: String, message: impl Into<String>) {
        self.context.warn(Warning::new(kind, message).at(place));
    }

    /// Checks `count` of `what` against the limits, where each takes `size` bytes.
    fn spend(&self, count: usize, size: usize, what: &str) -> Result<()> {
        let limit = self.context.limits().max_elements;
        if count > limit {
            let message = format!("there are {count} {what}, past the limit max_elements of {limit}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.context.spend((count as u64).saturating_mul(size as u64))
    }
}

/// Names an object of the file, as in `mesh "Body"`.
fn place(kind: &str, element: &ufbx::Element) -> String {
    format!("{kind} {:?}", convert::name(element))
}
