//! Small files, put together in code.

use rigwork_scene::{Geometry, Loader, MemoryResolver, Model, Node, NodeId, Result};

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// Views and accessors, numbered in the order added. Each accessor gets a view of its own.
#[derive(Default, Clone)]
pub struct Fixture {
    binary: Vec<u8>,
    views: Vec<String>,
    accessors: Vec<String>,
    side_files: MemoryResolver,
}

impl Fixture {
    /// Accessor 0 holds the positions of one triangle.
    pub fn triangle() -> Self {
        Self::default().floats("VEC3", &TRIANGLE)
    }

    pub fn view(mut self, bytes: &[u8]) -> Self {
        self.views.push(format!(
            r#"{{"buffer": 0, "byteOffset": {}, "byteLength": {}}}"#,
            self.binary.len(),
            bytes.len()
        ));
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self
    }

    /// An accessor with exactly these members.
    pub fn accessor(mut self, members: &str) -> Self {
        self.accessors.push(format!("{{{members}}}"));
        self
    }

    fn array(self, kind: &str, shape: &str, numbers: usize, bytes: &[u8]) -> Self {
        let width = [("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].into_iter().find(|(name, _)| *name == shape);
        let view = self.views.len();
        let count = numbers / width.map_or(1, |(_, width)| width);
        self.view(bytes).accessor(&format!(r#""bufferView": {view}, "type": "{shape}", "count": {count}, {kind}"#))
    }

    pub fn floats(self, shape: &str, numbers: &[f32]) -> Self {
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.array(r#""componentType": 5126"#, shape, numbers.len(), &bytes)
    }

    pub fn bytes(self, shape: &str, numbers: &[u8]) -> Self {
        self.array(r#""componentType": 5121"#, shape, numbers.len(), numbers)
    }

    pub fn normalized_bytes(self, shape: &str, numbers: &[u8]) -> Self {
        self.array(r#""componentType": 5121, "normalized": true"#, shape, numbers.len(), numbers)
    }

    #[cfg(feature = "png")]
    pub fn side_file(self, path: &str, bytes: &[u8]) -> Self {
        Self { side_files: self.side_files.with_file(path, bytes), ..self }
    }

    /// A GLB with these top-level members besides the asset and the storage.
    pub fn glb(&self, members: &str) -> Vec<u8> {
        let length = self.binary.len();
        let views = self.views.join(",");
        let accessors = self.accessors.join(",");
        let json = format!(
            r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"byteLength": {length}}}], "bufferViews": [{views}],
            "accessors": [{accessors}], {members}}}"#
        );
        rigwork_glb::write_glb(json.as_bytes(), &self.binary).unwrap()
    }

    pub fn try_load(&self, members: &str) -> Result<Model> {
        load_with(Loader::new().resolver(self.side_files.clone()), &self.glb(members))
    }

    pub fn load(&self, members: &str) -> Model {
        self.try_load(members).unwrap()
    }
}

/// Loads `file`, and checks the model's invariants.
pub fn load_with(loader: Loader, file: &[u8]) -> Result<Model> {
    loader.load_bytes(file, "model.glb").inspect(|model| model.validate().unwrap())
}

/// The members for one node that draws one primitive with these members.
pub fn one_primitive(members: &str) -> String {
    format!(r#""nodes": [{{"mesh": 0}}], "meshes": [{{"primitives": [{{{members}}}]}}]"#)
}

pub fn geometry(model: &Model, mesh: usize) -> &Geometry {
    model.assets().meshes()[mesh].geometry().unwrap()
}

pub fn node(model: &Model, index: usize) -> Node {
    model.nodes().get(NodeId::new(index)).unwrap().to_node()
}

/// Checks that there is one warning for each of `mentions`, in order, and no other.
#[track_caller]
pub fn assert_warns(model: &Model, mentions: &[&str]) {
    let warnings: Vec<_> = model.warnings().iter().map(ToString::to_string).collect();
    let matches = warnings.iter().zip(mentions).all(|(warning, mention)| warning.contains(mention));
    assert!(matches && warnings.len() == mentions.len(), "{warnings:#?} should mention {mentions:?}");
}

/// A PNG of one pixel.
#[cfg(feature = "png")]
pub fn png() -> Vec<u8> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 1, 1).write_header().unwrap().write_image_data(&[128]).unwrap();
    file
}
