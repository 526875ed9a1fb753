#[cfg(all(feature = "compress", feature = "meshopt"))]
mod compression;
mod files;
mod repairs;
mod round_trip;

use rigwork_glb::Container;
use rigwork_json::Value;
use rigwork_scene::glam::Vec3;
use rigwork_scene::{Geometry, Glb, Loader, Material, Mesh, Model, ModelBuilder, Node, NodeId, NodePart, shapes};

/// A builder whose node 0 draws `geometry` in `material`.
fn builder_of(geometry: Geometry, material: Material) -> (ModelBuilder, NodeId, NodePart) {
    let mut builder = ModelBuilder::new();
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(material));
    let node = builder.add_node(Node::new("first").with_part(part.clone()));
    (builder, node, part)
}

fn builder_of_box() -> (ModelBuilder, NodeId, NodePart) {
    builder_of(shapes::cuboid(Vec3::ONE), Material::new("paint"))
}

/// Strictly, so that the loader mends nothing that export should have.
fn reloaded(model: &Model) -> Model {
    let copy = Loader::new().strict(true).load_bytes(model.to_glb().unwrap().bytes(), "copy.glb").unwrap();
    copy.validate().unwrap();
    copy
}

/// The compact text of the value at `path`, such as `nodes/0/name`.
fn json_at(glb: &Glb, path: &str) -> Option<String> {
    let root = Value::parse(Container::split(glb.bytes()).unwrap().json()).unwrap();
    let found = path.split('/').try_fold(&root, |value, step| match step.parse::<usize>() {
        Ok(index) => value.as_array()?.get(index),
        Err(_) => value.get(step),
    });
    found.map(Value::to_string)
}

fn warns_of(glb: &Glb, text: &str) -> bool {
    glb.warnings().iter().any(|warning| warning.to_string().contains(text))
}
