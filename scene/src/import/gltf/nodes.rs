//! Nodes, skins and scenes.

use std::fmt::Arguments;
use std::ops::Range;

use glam::{Mat4, Quat, Vec3};
use rigwork_glb::{self as glb, NodeIndex, Semantic};

use super::accessors::storage_of;
use super::meshes::MeshParts;
use super::{Importer, extras, json_tree, spend_on, text};
use crate::error::ensure;
use crate::math::unit_rotation;
use crate::node::pointing::{HOVERABILITY, PointingExtension, SELECTABILITY};
use crate::prefetch::prefetch_far;
use crate::{
    Attribute, CameraId, ChannelTarget, Extras, LightId, Mat3x4, ModelScene, Node, NodeId, Property, Result, Skin,
    SkinId, Transform, WarningKind,
};

/// How far a quaternion's squared length strays from one when it is written with two decimals.
const ROUNDING_IN_ROTATIONS: f32 = 0.02;

/// Names lie in the file's text, which has left the cache by the time that they are copied.
const NAMES_AHEAD: usize = 8;

pub(super) fn node_id(index: NodeIndex) -> NodeId {
    NodeId::new(index.get())
}

fn is_on(extras: &Extras, extension: &PointingExtension) -> bool {
    extras.extension(extension.name).and_then(|json| json_tree(json).get(extension.member)?.as_bool()).unwrap_or(true)
}

impl Importer<'_, '_> {
    /// `meshes` holds the parts of each glTF mesh. Skins and clips must have been added.
    pub(super) fn add_nodes(&mut self, meshes: &[MeshParts]) -> Result<()> {
        let document = self.document;
        spend_on::<[Node; 2]>(self.context, document.nodes.len())?;
        self.builder.nodes.reserve_exact(document.nodes.len());
        self.builder.part_table.ranges = vec![0..0; document.nodes.len()];
        let animated = self.animated_nodes();
        for (index, described) in document.nodes.iter().enumerate() {
            if let Some(name) = document.nodes.get(index + NAMES_AHEAD).and_then(|node| node.name.as_deref()) {
                prefetch_far(name);
            }
            let place = format_args!("/nodes/{index}");
            let mut node = Node::new(text(&described.name));
            node.parent = document.parent(NodeIndex::new(index)).map(node_id);
            (node.transform, node.matrix) = self.local(described, animated[index], place);
            node.visible = described.visible;
            node.camera = described.camera.map(|camera| CameraId::new(camera.get()));
            node.light = described.light.map(|light| LightId::new(light.get()));
            node.extras = extras(&described.extra);
            node.selectable = is_on(&node.extras, &SELECTABILITY);
            node.hoverable = is_on(&node.extras, &HOVERABILITY);
            if let Some(mesh) = described.mesh {
                self.builder.part_table.ranges[index] = self
                    .attach_mesh(&mut node, described, &document[mesh], &meshes[mesh.get()])
                    .map_err(|error| error.at(place))?;
                if let Some(attributes) = &described.instancing {
                    self.keep_copy_attributes(NodeId::new(index), attributes).map_err(|error| error.at(place))?;
                    for (semantic, accessor) in attributes.iter() {
                        self.add_accessor_label(&mut node.extras, semantic, accessor);
                    }
                }
            }
            self.builder.add_node(node);
        }
        Ok(())
    }

    fn animated_nodes(&self) -> Vec<bool> {
        let mut animated = vec![false; self.document.nodes.len()];
        for channel in self.builder.assets.clips.iter().flat_map(|clip| &clip.channels) {
            if let ChannelTarget::Node { node, property } = channel.target {
                animated[node.index()] |= property != Property::MorphWeights;
            }
        }
        animated
    }

    /// A matrix is split where nothing is lost. A sheared one stays, unless clips must be able to move the node.
    fn local(&mut self, node: &glb::Node<'_>, animated: bool, place: Arguments<'_>) -> (Transform, Option<Mat3x4>) {
        // Some exporters write an identity matrix beside the real translation, rotation and scale.
        let mut matrix = node.matrix.as_deref().map(Mat4::from_cols_array).filter(|matrix| *matrix != Mat4::IDENTITY);

        // A rotation that is far from unit length scales and shears too, as its author saw it.
        if matrix.is_none() && (Quat::from_array(node.rotation).length_squared() - 1.0).abs() > ROUNDING_IN_ROTATIONS {
            self.warn(WarningKind::Suspicious, place, "a node's rotation does not have unit length");
            matrix = Some(matrix_as_written(node)).filter(|matrix| !animated && matrix.is_finite());
        }

        // With no matrix, its transform is as written.
        let Some(matrix) = matrix.map(Mat3x4::from_mat4) else {
            let translation = Vec3::from(node.translation);
            let scale = Vec3::from(node.scale);
            return (Transform { translation, rotation: unit_rotation(node.rotation), scale }, None);
        };
        if let Some(transform) = Transform::try_from_matrix(&matrix) {
            return (transform, None);
        }
        if animated {
            self.warn(WarningKind::Approximated, place, "the shear in an animated node's matrix is dropped");
        }
        (Transform::from_matrix_lossy(&matrix), Some(matrix).filter(|_| !animated))
    }

    /// Returns the range of the table of parts that the node shares. It is empty if the node is given its own.
    fn attach_mesh(
        &self,
        node: &mut Node,
        described: &glb::Node<'_>,
        mesh: &glb::Mesh<'_>,
        read: &MeshParts,
    ) -> Result<Range<u32>> {
        let assets = &self.builder.assets;
        let parts = &self.builder.part_table.parts[read.range.start as usize..read.range.end as usize];
        self.context.spend(read.copy_bytes)?;

        if read.morph_count > 0 {
            spend_on::<[f32; 2]>(self.context, read.morph_count)?;
            let weights = if described.weights.is_empty() { &mesh.weights } else { &described.weights };
            node.morph_weights = weights.iter().take(read.morph_count).copied().collect();
            node.parts = parts.to_vec();
        }
        if let Some(skin) = described.skin {
            let given = self.document[skin].joints.len();
            let meshes = parts.iter().filter_map(|part| part.level(0)).map(|level| &assets.meshes[level.mesh.index()]);
            let needed = meshes.map(|mesh| mesh.joint_count()).max().unwrap_or(0);
            ensure!(needed <= given, "its mesh uses joint {}, but skin {skin} has {given} joints", needed - 1);
            node.parts = parts.iter().map(|part| part.clone().with_skin(SkinId::new(skin.get()))).collect();
        }
        if let Some(attributes) = described.instancing.as_ref().filter(|attributes| attributes.iter().len() > 0) {
            node.copies = self.copies(attributes)?;
            // Every part is drawn at every copy.
            spend_on::<u8>(self.context, node.copies.len().saturating_mul(parts.len()))?;
            if node.copies.is_empty() {
                node.parts.clear();
                return Ok(0..0);
            }
        }
        Ok(if node.parts.is_empty() { read.range.clone() } else { 0..0 })
    }

    fn copies(&self, attributes: &glb::Attributes) -> Result<Vec<Transform>> {
        let count = attributes.iter().map(|(_, accessor)| self.document[accessor].count as usize).max().unwrap_or(0);
        spend_on::<(Transform, Mat3x4)>(self.context, count)?;
        let mut copies = vec![Transform::IDENTITY; count];
        for (semantic, accessor) in attributes.iter() {
            let set: fn(&mut Transform, &[f32]) = match semantic {
                Semantic::Translation => |copy, numbers| copy.translation = Vec3::from_slice(numbers),
                Semantic::Rotation => |copy, numbers| copy.rotation = unit_rotation(Quat::from_slice(numbers).into()),
                Semantic::Scale => |copy, numbers| copy.scale = Vec3::from_slice(numbers),
                _ => continue,
            };
            let numbers = self.accessors.read_floats(accessor, self.context)?;
            let elements = numbers.chunks_exact(self.document[accessor].shape.components());
            for (copy, numbers) in copies.iter_mut().zip(elements) {
                set(copy, numbers);
            }
        }
        ensure!(copies.iter().all(Transform::is_finite), "the transform of a copy is not finite");
        Ok(copies)
    }

    fn keep_copy_attributes(&mut self, node: NodeId, attributes: &glb::Attributes) -> Result<()> {
        for (semantic, accessor) in attributes.iter() {
            let name = semantic.to_string();
            let described = &self.document[accessor];
            let width = described.shape.components();
            if width <= 4 && Attribute::is_allowed(&name, width) {
                let values = self.accessors.read_floats(accessor, self.context)?.into_owned();
                let attribute = Attribute { name, width, values, storage: storage_of(described) };
                self.source.copy_attributes.entry(node).or_default().push(attribute);
            }
        }
        Ok(())
    }

    pub(super) fn add_skins(&mut self) -> Result<()> {
        for (index, skin) in self.document.skins.iter().enumerate() {
            let inverse_binds = self.inverse_binds(skin).map_err(|error| error.at(format_args!("/skins/{index}")))?;
            let joints = skin.joints.iter().copied().map(node_id).collect();
            let mut extras = extras(&skin.extra);
            if let Some(matrices) = skin.inverse_bind_matrices {
                self.add_accessor_label(&mut extras, "inverseBindMatrices", matrices);
            }
            let root = skin.skeleton.map(node_id);
            self.builder.add_skin(Skin { name: text(&skin.name), joints, inverse_binds, root, extras });
        }
        Ok(())
    }

    fn inverse_binds(&self, skin: &glb::Skin<'_>) -> Result<Vec<Mat3x4>> {
        spend_on::<[Mat3x4; 2]>(self.context, skin.joints.len() + 1)?;
        let Some(accessor) = skin.inverse_bind_matrices else { return Ok(vec![Mat3x4::IDENTITY; skin.joints.len()]) };
        let matrices = self.accessors.read::<[f32; 16]>(accessor, self.context)?;
        let matrices = matrices.iter().take(skin.joints.len()).map(Mat4::from_cols_array).map(Mat3x4::from_mat4);
        let matrices: Vec<_> = matrices.collect();
        ensure!(matrices.iter().all(Mat3x4::is_finite), "an inverse bind matrix is not finite");
        Ok(matrices)
    }

    pub(super) fn add_scenes(&mut self) {
        for scene in &self.document.scenes {
            let roots = scene.nodes.iter().copied().map(node_id).collect();
            self.builder.add_scene(ModelScene { name: text(&scene.name), roots, extras: extras(&scene.extra) });
        }
        self.builder.chosen_scene = self.document.scene.map(glb::SceneIndex::get);
    }
}

/// Viewers put a quaternion into the formula for a unit one whatever its length, so that is what its author saw.
fn matrix_as_written(node: &glb::Node<'_>) -> Mat4 {
    let [x, y, z, w] = node.rotation;
    let axis = Vec3::new(x, y, z);
    let turn = |vector: Vec3| vector + 2.0 * axis.cross(axis.cross(vector) + w * vector);
    let [x, y, z] = [0, 1, 2].map(|column| (turn(Vec3::AXES[column]) * node.scale[column]).extend(0.0));
    Mat4::from_cols(x, y, z, Vec3::from(node.translation).extend(1.0))
}
