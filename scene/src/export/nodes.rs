//! Writes the planned nodes.

use glam::{Quat, Vec3};
use rigwork_json::{ObjectWriter, Style, write_value};

use super::Document;

use super::elements::{Elements, Usage};
use super::extras::Additions;
use super::hierarchy::{Draw, Hierarchy, PlannedNode};
use super::table::{object, unless};
use crate::math::unit_rotation;
use crate::node::pointing::{HOVERABILITY, SELECTABILITY};
use crate::{NodeRef, Result, Transform, WarningKind};

impl<'a> Document<'a> {
    /// `skins` gives each skin's index in the file.
    pub fn add_nodes(&mut self, hierarchy: &Hierarchy<'a>, skins: &[Option<usize>]) -> Result<()> {
        let mut children = vec![Vec::new(); hierarchy.nodes.len()];
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                children[parent].push(index);
            }
        }
        for (node, children) in hierarchy.nodes.iter().zip(children) {
            let mesh = node.draw.as_ref().map(|draw| self.add_mesh(draw, node.source_mesh)).transpose()?;
            let entry = object(|entry| {
                entry
                    .optional("name", unless(node.name.as_str(), ""))
                    .optional("children", unless(children, Vec::new()));
                write_transform(entry, node.transform);
                entry.optional("camera", node.source.and_then(|source| Some(source.camera()?.index())));
                if let Some((Draw { owner, deformation, .. }, mesh)) = node.draw.as_ref().zip(mesh) {
                    let weights = &owner.morph_weights()[..deformation.morph_count];
                    entry.member("mesh", mesh).optional("skin", deformation.skin.and_then(|skin| skins[skin.index()]));

                    // Weights are written only where they are not the mesh's own, or else zero.
                    let implied = self.meshes.default_weights(mesh).iter().chain(std::iter::repeat(&0.0));
                    let differs = weights.iter().zip(implied).any(|(own, implied)| own != implied);
                    entry.optional("weights", differs.then_some(weights));
                }
                let additions = self.node_extensions(node);
                match node.source {
                    Some(source) => self.write_extras(entry, source.extras(), source.id(), additions),
                    None => self.write_extras(entry, &node.extras, &node.name, additions),
                }
            });
            self.tables.nodes.push(entry);
        }
        Ok(())
    }

    fn node_extensions(&mut self, node: &PlannedNode<'_>) -> Additions {
        let mut additions = Additions::default();
        if let Some(light) = node.source.and_then(|source| source.light()) {
            additions.extension("KHR_lights_punctual", |extension| extension.member("light", light.index()).end());
        }
        let is_animated = |id: usize| self.is_animated(format_args!("/nodes/{id}/extensions/KHR_node_visibility"));
        if node.hidden || node.source.is_some_and(|source| is_animated(source.id().index())) {
            additions.extension("KHR_node_visibility", |extension| extension.member("visible", !node.hidden).end());
        }
        if let Some(source) = node.source {
            for (extension, is_on) in [(SELECTABILITY, source.is_selectable()), (HOVERABILITY, source.is_hoverable())] {
                if !is_on {
                    additions.extension(extension.name, |object| object.member(extension.member, false).end());
                }
            }
        }
        if let Some(draw) =
            node.draw.as_ref().filter(|draw| draw.deformation.skin.is_none() && !draw.owner.copies().is_empty())
        {
            additions.extension("EXT_mesh_gpu_instancing", |extension| self.write_copies(extension, draw.owner));
        }
        if !node.coarser.is_empty() {
            additions.extension("MSFT_lod", |extension| extension.member("ids", &node.coarser).end());
            let coverage = match node.coverage {
                Some(as_written) => as_written.map(str::to_owned),
                None => Some(self.screen_coverage(node.coarser.len())),
            };
            additions.extra = coverage.map(|coverage| ("MSFT_screencoverage", coverage));
        }
        additions
    }

    /// Each level's entry is the share of the picture's area at which it ends. The last level never does.
    fn screen_coverage(&self, stand_in_count: usize) -> String {
        let ends = (1..=stand_in_count).map(|level| f64::from(self.model.assets().lod_screen_size(level)).powi(2));
        write_value(Style::Compact, ends.chain([0.0]).collect::<Vec<f64>>())
    }

    fn write_copies(&mut self, extension: &mut ObjectWriter<'_>, owner: NodeRef<'_>) {
        let accessors = self.written_copies.remove(&owner.id()).unwrap_or_else(|| self.add_copies(owner));
        extension.object("attributes", |attributes| {
            for (name, accessor) in &accessors {
                attributes.member(name, accessor);
            }
        });
        self.written_copies.insert(owner.id(), accessors);
    }

    fn add_copies(&mut self, owner: NodeRef<'_>) -> Vec<(String, usize)> {
        let copies = owner.copies();
        let translations: Vec<f32> = copies.iter().flat_map(|copy| copy.translation.to_array()).collect();
        let mut arrays = vec![("TRANSLATION", Elements::floats(&translations, 3))];
        if copies.iter().any(|copy| copy.rotation != Quat::IDENTITY) {
            let rotations = copies.iter().flat_map(|copy| unit_rotation(copy.rotation.into()).to_array());
            arrays.push(("ROTATION", Elements::floats(&rotations.collect::<Vec<_>>(), 4)));
        }
        if copies.iter().any(|copy| copy.scale != Vec3::ONE) {
            let scales: Vec<f32> = copies.iter().flat_map(|copy| copy.scale.to_array()).collect();
            arrays.push(("SCALE", Elements::floats(&scales, 3)));
        }
        for attribute in self.source.copy_attributes.get(&owner.id()).into_iter().flatten() {
            match attribute.validate(copies.len()) {
                Ok(()) => arrays.push((
                    &attribute.name,
                    Elements::narrowest(&attribute.values, attribute.width, &[attribute.storage]),
                )),
                Err(_) => {
                    let message =
                        format!("attribute {:?} was left out: it does not fit the node's copies", attribute.name);
                    self.warn(WarningKind::Skipped, owner.id(), message);
                }
            }
        }
        let add = |(name, elements): (&str, _)| {
            let notes = self.accessor_notes(owner.extras().inner(name), owner.id());
            (name.to_owned(), self.buffer.add(elements, Usage::Other, &notes))
        };
        arrays.into_iter().map(add).collect()
    }
}

fn write_transform(node: &mut ObjectWriter<'_>, transform: Transform) {
    node.optional("translation", unless(transform.translation, Vec3::ZERO).map(|by| by.to_array()));
    node.optional("rotation", unless(unit_rotation(transform.rotation.into()), Quat::IDENTITY).map(|by| by.to_array()));
    node.optional("scale", unless(transform.scale, Vec3::ONE).map(|by| by.to_array()));
}
