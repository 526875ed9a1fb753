//! Copies one model into another.

use std::collections::HashSet;

use crate::asset::split_pointer;
use crate::{
    Assets, CameraId, ChannelTarget, Clip, Extras, ImageId, LightId, Material, MaterialId, MeshId, Model, Node, NodeId,
    Result, Skin, SkinId, VariantId,
};

impl Model {
    /// Adds all of `other`: its nodes, assets and clips. Its chosen scene joins this model's, under `parent` or as
    /// new roots. Meshes and images are shared, not copied, and variants with the same name become one.
    ///
    /// Returns the id that `other`'s node 0 has here; the rest follow in order.
    ///
    /// # Errors
    /// When there is no node `parent`.
    pub fn append(&mut self, other: &Model, parent: Option<NodeId>) -> Result<NodeId> {
        if let Some(parent) = parent {
            self.nodes.get(parent)?;
        }

        // Put its assets after this model's, which shifts every id that they hold.
        let first = self.nodes.id_count();
        let shift = self.edit_assets(|assets| {
            let shift = Shift::after(assets, first, &other.assets);
            shift.copy_assets(&other.assets, assets);
            shift
        });

        // Likewise its nodes. Only those of its chosen scene join this one.
        let shown: HashSet<NodeId> = other.shown_roots().into_iter().map(|root| shift.node(root)).collect();
        let nodes = (0..other.nodes.id_count()).map(|index| {
            let original = other.nodes.get(NodeId::new(index)).ok()?;
            let mut node = shift.moved_node(original.to_node());
            node.parent = node.parent.or(parent.filter(|_| original.is_in_scene()));
            Some(node.into())
        });
        let mut tree = self.nodes_mut();
        tree.extend(nodes)?;
        tree.list(|node, listed| if node.index() < first { listed } else { parent.is_none() && shown.contains(&node) });
        drop(tree);

        // The numbers in its extensions cannot be shifted, so export is told which those are.
        let extensions = other.extras_of_contents().flat_map(Extras::extensions);
        self.notes.displaced_extensions.extend(extensions.map(|(name, json)| (name.to_owned(), json.to_owned())));
        Ok(NodeId::new(first))
    }

    /// The application data of all that [`append`](Self::append) copies.
    fn extras_of_contents(&self) -> impl Iterator<Item = &Extras> {
        let assets = &self.assets;
        let geometries = assets.meshes.iter().filter_map(|mesh| mesh.vertices().ok());
        let textures = assets.materials.iter().flat_map(Material::textures);
        let channels = assets.clips.iter().flat_map(|clip| &clip.channels);
        (self.nodes.iter().map(|node| node.extras()))
            .chain(geometries.flat_map(|geometry| [&geometry.extras, &geometry.group_extras]))
            .chain(assets.materials.iter().map(|material| &material.extras))
            .chain(textures.map(|(_, texture)| &texture.extras))
            .chain(assets.images.iter().map(|image| &image.extras))
            .chain(assets.skins.iter().map(|skin| &skin.extras))
            .chain(assets.clips.iter().map(|clip| &clip.extras))
            .chain(channels.map(|channel| &channel.extras))
            .chain(assets.cameras.iter().map(|camera| &camera.extras))
            .chain(assets.lights.iter().map(|light| &light.extras))
    }
}

/// Where each table of the appended model starts.
struct Shift {
    nodes: usize,
    meshes: usize,
    materials: usize,
    images: usize,
    skins: usize,
    cameras: usize,
    lights: usize,
    variants: Vec<VariantId>,
}

impl Shift {
    fn after(assets: &mut Assets, nodes: usize, other: &Assets) -> Self {
        let mut merge_variant = |name: &String| {
            assets.find_variant(name).unwrap_or_else(|| {
                assets.variants.push(name.clone());
                VariantId::new(assets.variants.len() - 1)
            })
        };
        Self {
            variants: other.variants.iter().map(&mut merge_variant).collect(),
            nodes,
            meshes: assets.meshes.len(),
            materials: assets.materials.len(),
            images: assets.images.len(),
            skins: assets.skins.len(),
            cameras: assets.cameras.len(),
            lights: assets.lights.len(),
        }
    }

    fn copy_assets(&self, from: &Assets, to: &mut Assets) {
        to.meshes.extend_from_slice(&from.meshes);
        to.images.extend_from_slice(&from.images);
        to.cameras.extend_from_slice(&from.cameras);
        to.lights.extend_from_slice(&from.lights);
        to.materials.extend(from.materials.iter().map(|material| self.moved_material(material.clone())));
        to.skins.extend(from.skins.iter().map(|skin| self.moved_skin(skin.clone())));
        to.clips.extend(from.clips.iter().map(|clip| self.moved_clip(clip.clone())));
        if to.lod_screen_sizes.is_empty() {
            to.lod_screen_sizes = from.lod_screen_sizes.clone();
        }
    }

    fn node(&self, id: NodeId) -> NodeId {
        NodeId::new(self.nodes + id.index())
    }

    fn material(&self, id: MaterialId) -> MaterialId {
        MaterialId::new(self.materials + id.index())
    }

    fn moved_material(&self, mut material: Material) -> Material {
        for texture in material.textures_mut() {
            texture.image = ImageId::new(self.images + texture.image.index());
            texture.source_index = None;
        }
        material
    }

    fn moved_skin(&self, mut skin: Skin) -> Skin {
        for node in skin.joints.iter_mut().chain(&mut skin.root) {
            *node = self.node(*node);
        }
        skin
    }

    fn moved_clip(&self, mut clip: Clip) -> Clip {
        for channel in &mut clip.channels {
            match &mut channel.target {
                ChannelTarget::Node { node, .. } => *node = self.node(*node),
                ChannelTarget::Pointer(pointer) => *pointer = self.moved_pointer(pointer).unwrap_or(pointer.clone()),
            }
        }
        clip
    }

    fn moved_pointer(&self, pointer: &str) -> Option<String> {
        let tables = [
            ("/nodes/", self.nodes),
            ("/materials/", self.materials),
            ("/cameras/", self.cameras),
            ("/extensions/KHR_lights_punctual/lights/", self.lights),
        ];
        tables.into_iter().find_map(|(table, shift)| {
            let (index, rest) = split_pointer(pointer, table)?;
            Some(format!("{table}{}/{rest}", index.checked_add(shift)?))
        })
    }

    fn moved_node(&self, mut node: Node) -> Node {
        node.parent = node.parent.map(|parent| self.node(parent));
        node.camera = node.camera.map(|camera| CameraId::new(self.cameras + camera.index()));
        node.light = node.light.map(|light| LightId::new(self.lights + light.index()));
        for part in &mut node.parts {
            part.skin = part.skin.map(|skin| SkinId::new(self.skins + skin.index()));
            for level in part.levels.iter_mut().flatten() {
                level.mesh = MeshId::new(self.meshes + level.mesh.index());
                level.material = self.material(level.material);
            }
            for (variant, material) in &mut part.variants {
                *variant = self.variants[variant.index()];
                *material = self.material(*material);
            }
        }
        node
    }
}
