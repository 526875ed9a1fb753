//! FBX to a model, through ufbx. Nodes and materials keep ufbx's indices, and node 0 is the file's unnamed root.
//!
//! ufbx converts axes and units, folds pivots into the transforms, and adds helper nodes where a geometric transform or
//! an inherit mode has no equal in glTF. It opens no file: textures and caches come through the resolver.

mod caches;
mod catmull_clark;
mod clips;
mod convert;
mod materials;
mod meshes;
mod morphs;
mod moved_skins;
mod nodes;
mod parse;
mod polygons;
mod skins;
mod smoothing;
mod textures;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Context;
use crate::{Error, ErrorKind, ModelBuilder, NodeId, Result, Warning, WarningKind};

/// One file on its way into a builder.
struct Importer<'i, 'c> {
    scene: &'i ufbx::Scene,
    context: &'i mut Context<'c>,
    builder: ModelBuilder,
    /// The ids of the elements whose transform changes in some take.
    moving: HashSet<u32>,
    /// By bone, the nodes that repeat it for meshes that were moved after binding.
    bone_copies: HashMap<NodeId, Vec<NodeId>>,
    /// By the index of a mesh that has a geometry cache, the times of its frames.
    cache_times: BTreeMap<usize, Vec<f64>>,
}

pub(super) fn import(bytes: &[u8], context: &mut Context<'_>) -> Result<ModelBuilder> {
    let scene = parse::scene(bytes, context)?;
    let mut importer = Importer {
        scene: &scene,
        context,
        builder: ModelBuilder::new(),
        moving: moved_skins::moving_elements(&scene),
        bone_copies: HashMap::new(),
        cache_times: BTreeMap::new(),
    };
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
            (scene.constraints.len(), "constraints"),
        ];
        for (count, what) in unsupported.into_iter().filter(|(count, _)| *count > 0) {
            self.context.warn(Warning::new(WarningKind::Skipped, format!("{what} are left out; the file has {count}")));
        }
    }

    fn is_from_maya(&self) -> bool {
        self.scene.metadata.original_application.name == "Maya"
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
