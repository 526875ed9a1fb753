//! What several of a script's models share: meshes, materials and clips, and the rig that plays those.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rigwork_anim::graph::Description;
use rigwork_anim::{Graph, Rig};
use rigwork_scene::{
    Avatar, Geometry, Image, ImageId, Material, Mesh, Model, ModelBuilder, ModelInstance, Node, NodePart, Resolver,
};

use crate::flags::LoadingFlags;
use crate::flags::borrowing::borrow_clips;
use crate::inputs::Disk;
use crate::{Result, about, output};

pub type SharedAsset = Rc<RefCell<Asset>>;

/// Names of bones: one of a clip's file, and the model's own that follows it.
pub type BonePairs = Vec<(String, String)>;

pub struct Asset {
    pub model: Model,
    pub rig: Rig,
    /// The clips that each file has given, so that asking again adds none.
    borrowed: HashMap<(PathBuf, BonePairs), Range<usize>>,
    images: HashMap<PathBuf, ImageId>,
    graphs: HashMap<PathBuf, Graph>,
}

impl Asset {
    pub fn share(model: Model) -> SharedAsset {
        Rc::new(RefCell::new(Self {
            rig: Rig::new(&model),
            model,
            borrowed: HashMap::new(),
            images: HashMap::new(),
            graphs: HashMap::new(),
        }))
    }

    /// One node that draws `geometry` in plain white.
    pub fn of_geometry(geometry: Geometry, node_name: &str) -> Result<SharedAsset> {
        let mut builder = ModelBuilder::new();
        let mesh = builder.add_mesh(Mesh::new(geometry)?);
        let material = builder.add_material(Material::new(node_name.to_lowercase()));
        builder.add_node(Node::new(node_name).with_part(NodePart::new(mesh, material)));
        Ok(Self::share(builder.build()?))
    }

    /// Retargets the clips of a file, and returns their indices.
    pub fn borrow_clips(&mut self, path: &Path, pairs: BonePairs, flags: &LoadingFlags) -> Result<Range<usize>> {
        let key = (path.canonicalize().unwrap_or_else(|_| path.to_owned()), pairs);
        if let Some(known) = self.borrowed.get(&key) {
            return Ok(known.clone());
        }
        let source = rigwork_scene::Loader::new().resolver(Disk(flags.disk())).load(path)?;
        let first = self.model.assets().clips().len();
        let report = borrow_clips(&mut self.model, &source, &key.1).map_err(|failure| about(Some(path), failure))?;
        output::note(format_args!("{}: {report}", path.display()));
        Ok(self.borrowed.entry(key).or_insert(first..self.model.assets().clips().len()).clone())
    }

    /// The image in a file, which is read and added only once.
    pub fn image(&mut self, path: &Path, flags: &LoadingFlags) -> Result<ImageId> {
        if let Some(&known) = self.images.get(path) {
            return Ok(known);
        }
        let read = || -> Result<Image> {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let image = Image::from_encoded(name, &*Disk(flags.disk()).read(path)?)?;
            image.pixels()?;
            Ok(image)
        };
        let id = self.model.add_image(read().map_err(|failure| about(Some(path), failure))?);
        self.images.insert(path.to_owned(), id);
        Ok(id)
    }

    /// The graph in a file, which all animators of one rig share.
    pub fn graph(&mut self, path: &Path, rig: &Rig, flags: &LoadingFlags) -> Result<Graph> {
        if let Some(known) = self.graphs.get(path).filter(|known| known.rig() == rig) {
            return Ok(known.clone());
        }
        let read =
            || -> Result<Graph> { Ok(Graph::new(rig, Description::from_json(&*Disk(flags.disk()).read(path)?)?)?) };
        let graph = read().map_err(|failure| about(Some(path), failure))?;
        self.graphs.insert(path.to_owned(), graph.clone());
        Ok(graph)
    }

    pub fn avatar(&self) -> Result<&Avatar> {
        Ok(self.model.avatar().ok_or("this model is no VRM avatar")?)
    }

    /// Gives an instance the parts and the new nodes that the model has now. All else about it stays.
    pub fn update_parts_of(&self, instance: &mut ModelInstance) -> Result<()> {
        let mut nodes = instance.nodes_mut();
        for node in self.model.nodes().iter() {
            let Ok(own) = nodes.get(node.id()) else {
                nodes.add(node.to_node())?;
                continue;
            };
            if own.parts() != node.parts() {
                for index in (0..own.parts().len()).rev() {
                    nodes.remove_part(node.id(), index)?;
                }
                for part in node.parts() {
                    nodes.add_part(node.id(), part.clone())?;
                }
            }
        }
        Ok(())
    }
}
