//! Makes a model from code. The importers use it too.

use std::sync::Arc;

use super::{Notes, validate};
use crate::node::{NewNode, PartTable};
use crate::shared::Shared;
use crate::{
    Assets, Camera, CameraId, Clip, ClipId, Extras, Image, ImageId, Light, LightId, Material, MaterialId, Mesh, MeshId,
    Model, ModelScene, Node, NodeId, Nodes, Result, Skin, SkinId, VariantId,
};

/// Collects the pieces of a [`Model`]. Ids count up from zero in each table, and a piece may refer to one that is
/// added later: nothing is checked before [`build`](Self::build).
#[derive(Debug, Clone)]
pub struct ModelBuilder {
    pub(crate) assets: Assets,
    pub(crate) nodes: Vec<Node>,
    pub(crate) part_table: PartTable,
    /// An importer that checks every key as it reads sets this, so that they are not all read again.
    pub(crate) has_checked_clips: bool,
    pub(crate) scenes: Vec<ModelScene>,
    pub(crate) chosen_scene: Option<usize>,
    pub(crate) notes: Notes,
}

/// Appends `item` and returns its index.
pub(super) fn push<T>(table: &mut Vec<T>, item: T) -> usize {
    table.push(item);
    table.len() - 1
}

/// Appends `clip`, named for its index if it has no name.
pub(super) fn push_clip(clips: &mut Vec<Clip>, mut clip: Clip) -> ClipId {
    if clip.name.is_empty() {
        clip.name = format!("Animation {}", clips.len());
    }
    ClipId::new(push(clips, clip))
}

impl ModelBuilder {
    /// An empty model.
    pub fn new() -> Self {
        Self {
            assets: Assets::new(),
            nodes: Vec::new(),
            part_table: PartTable::default(),
            has_checked_clips: false,
            scenes: Vec::new(),
            chosen_scene: None,
            notes: Notes::default(),
        }
    }

    /// Adds a node.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        NodeId::new(push(&mut self.nodes, node))
    }

    /// A node that was added earlier, to change it.
    pub fn node_mut(&mut self, id: NodeId) -> Option<&mut Node> {
        self.nodes.get_mut(id.index())
    }

    /// Gives each node its own copy of the parts that it shares, so that they can be changed.
    #[cfg(feature = "gltf")]
    pub(crate) fn unshare_parts(&mut self) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.parts.extend_from_slice(self.part_table.of(NodeId::new(index)).as_deref().unwrap_or_default());
        }
        self.part_table.ranges.clear();
    }

    /// Adds a mesh.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        MeshId::new(push(&mut self.assets.meshes, mesh))
    }

    /// Adds a material, and with it a slot of the same name.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        MaterialId::new(push(&mut self.assets.materials, material))
    }

    /// Adds an image.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        ImageId::new(push(&mut self.assets.images, image))
    }

    /// Adds a skin.
    pub fn add_skin(&mut self, skin: Skin) -> SkinId {
        SkinId::new(push(&mut self.assets.skins, skin))
    }

    /// Adds a clip.
    pub fn add_clip(&mut self, clip: Clip) -> ClipId {
        push_clip(&mut self.assets.clips, clip)
    }

    /// Adds a camera.
    pub fn add_camera(&mut self, camera: Camera) -> CameraId {
        CameraId::new(push(&mut self.assets.cameras, camera))
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> LightId {
        LightId::new(push(&mut self.assets.lights, light))
    }

    /// Adds a material variant.
    pub fn add_variant(&mut self, name: impl Into<String>) -> VariantId {
        VariantId::new(push(&mut self.assets.variants, name.into()))
    }

    /// Adds a scene and returns its index. With no scene, the model shows every node.
    pub fn add_scene(&mut self, scene: ModelScene) -> usize {
        push(&mut self.scenes, scene)
    }

    /// Chooses the scene to show, in place of the first.
    pub fn choose_scene(&mut self, index: usize) {
        self.chosen_scene = Some(index);
    }

    /// Sets the [screen size](Assets::lod_screen_size) of each level of detail, level 0 first.
    pub fn set_lod_screen_sizes(&mut self, sizes: &[f32]) {
        self.assets.lod_screen_sizes = sizes.into();
    }

    /// Sets the copyright notice.
    pub fn set_copyright(&mut self, copyright: impl Into<String>) {
        self.notes.copyright = copyright.into();
    }

    /// Sets the application data of the model as a whole.
    pub fn set_extras(&mut self, extras: Extras) {
        self.notes.extras = extras;
    }

    /// Checks the pieces and joins them.
    ///
    /// # Errors
    /// Names the first piece at fault and what is wrong with it.
    pub fn build(self) -> Result<Model> {
        let Self { assets, nodes, part_table, has_checked_clips, scenes, chosen_scene, notes } = self;
        validate::assets(&assets, nodes.len())?;
        if !has_checked_clips || cfg!(debug_assertions) {
            validate::clips(&assets, nodes.len())?;
        }
        validate::scenes(&scenes, nodes.len())?;
        part_table.parts.iter().try_for_each(|part| part.validate(&assets))?;
        validate::nodes(&nodes, &assets)?;

        let assets = Arc::new(assets);
        let shared = Arc::new(Shared::new(Arc::clone(&assets)));
        let chosen = chosen_scene.or((!scenes.is_empty()).then_some(0));
        let roots = chosen.map(|index| validate::scene_roots(&scenes, index)).transpose()?;
        let mut model = Model { shared, assets, nodes: Nodes::new(), scenes, chosen_scene: chosen, notes };
        let mut tree = model.nodes_mut();
        let new_node = |(index, node)| Some(NewNode { node, shared_parts: part_table.of(NodeId::new(index)) });
        tree.extend(nodes.into_iter().enumerate().map(new_node))?;
        if let Some(roots) = roots {
            tree.list(|node, _| roots.contains(&node));
        }
        drop(tree);
        Ok(model)
    }
}

impl Default for ModelBuilder {
    fn default() -> Self {
        Self::new()
    }
}
