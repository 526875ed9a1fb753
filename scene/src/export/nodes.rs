//! Writes the planned nodes.

use glam::{Quat, Vec3};
use rigwork_json::{ObjectWriter, Style, write_value};

use super::buffer::Usage;
use super::document::{Document, object, unless};
use super::extras::Additions;
use super::hierarchy::{Draw, Hierarchy, PlannedNode};
use crate::math::unit_rotation;
use crate::node::pointing::{HOVERABILITY, SELECTABILITY};
use crate::{Extras, NodeRef, Result, Transform};

impl<'a> Document<'a> {
    /// `skins` gives each skin's index in the file.
    pub fn add_nodes(&mut self, hierarchy: &Hierarchy<'a>, skins: &[Option<usize>]) -> Result<()> {
        let mut children = vec![Vec::new(); hierarchy.nodes.len()];
        for (index, node) in hierarchy.nodes.iter().enumerate() {
            node.parent.into_iter().for_each(|parent| children[parent].push(index));
        }
        for (node, children) in hierarchy.nodes.iter().zip(children) {
            let mesh = node.draw.as_ref().map(|draw| self.add_mesh(draw)).transpose()?;
            let entry = object(|entry| {
                entry
                    .optional("name", unless(node.name.as_str(), ""))
                    .optional("children", unless(children, Vec::new()));
                write_transform(entry, node.transform);
                entry.optional("camera", node.source.and_then(|source| Some(source.camera()?.index())));
                if let Some(Draw { owner, shape, .. }) = node.draw {
                    let weights = &owner.morph_weights()[..shape.morph_count];
                    entry.optional("mesh", mesh).optional("skin", shape.skin.and_then(|skin| skins[skin.index()]));
                    entry.optional("weights", weights.iter().any(|&weight| weight != 0.0).then_some(weights));
                }
                let additions = self.node_extensions(node);
                match node.source {
                    Some(source) => self.write_extras(entry, source.extras(), source.id(), additions),
                    None => self.write_extras(entry, &Extras::default(), &node.name, additions),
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
            node.draw.as_ref().filter(|draw| draw.shape.skin.is_none() && !draw.owner.copies().is_empty())
        {
            additions.extension("EXT_mesh_gpu_instancing", |extension| self.write_copies(extension, draw.owner));
        }
        if !node.coarser.is_empty() {
            additions.extension("MSFT_lod", |extension| extension.member("ids", &node.coarser).end());
            // Each level's entry is the share of the picture's area at which it ends. The last level never does.
            let ends =
                (1..=node.coarser.len()).map(|level| f64::from(self.model.assets().lod_screen_size(level)).powi(2));
            let coverage: Vec<f64> = ends.chain([0.0]).collect();
            additions.extra = Some(("MSFT_screencoverage", write_value(Style::Compact, coverage)));
        }
        additions
    }

    fn write_copies(&mut self, extension: &mut ObjectWriter<'_>, owner: NodeRef<'_>) {
        let accessors = *self.written_copies.entry(owner.id()).or_insert_with(|| {
            let copies = owner.copies().iter();
            let translations: Vec<f32> = copies.clone().flat_map(|copy| copy.translation.to_array()).collect();
            let rotations: Vec<f32> =
                copies.clone().flat_map(|copy| unit_rotation(copy.rotation.into()).to_array()).collect();
            let scales: Vec<f32> = copies.flat_map(|copy| copy.scale.to_array()).collect();
            [(translations, 3), (rotations, 4), (scales, 3)]
                .map(|(values, width)| self.buffer.add(&values, width, Usage::Other))
        });
        extension.object("attributes", |attributes| {
            for (name, accessor) in ["TRANSLATION", "ROTATION", "SCALE"].into_iter().zip(accessors) {
                attributes.member(name, accessor);
            }
        });
    }
}

fn write_transform(node: &mut ObjectWriter<'_>, transform: Transform) {
    node.optional("translation", unless(transform.translation, Vec3::ZERO).map(|by| by.to_array()));
    node.optional("rotation", unless(unit_rotation(transform.rotation.into()), Quat::IDENTITY).map(|by| by.to_array()));
    node.optional("scale", unless(transform.scale, Vec3::ONE).map(|by| by.to_array()));
}
