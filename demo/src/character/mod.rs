//! The built-in character: a red panda in a hoodie, made entirely by code.
//!
//! It stands on the origin and faces +Z, so its left is +X. Every joint is unrotated at rest.
//!
//! The `skeleton` gives the measurements. The `body` is solids of rings (`surface`), coloured from an `atlas` of tiles that
//! `paint` fills, and `motion` makes the clips. Their many numbers are a drawing, in metres and radians.

mod atlas;
mod body;
mod motion;
mod paint;
mod skeleton;
mod surface;

use rigwork_scene::{
    Image, Mat3x4, Material, Mesh, Model, ModelBuilder, ModelScene, Node, NodeId, NodePart, Result, Skin, Texture,
    TextureSlot, Transform,
};

use skeleton::Skeleton;

/// Builds the built-in character, a red panda 1.5 m tall that stands on the origin and faces +Z.
///
/// It is one skinned, textured part, and an instance's tint colours its hoodie.
///
/// | | |
/// | --- | --- |
/// | joints | `Hips`, `Spine`, `Chest`, `UpperChest`, `Neck`, `Head`, `Tail1` to `Tail5` |
/// | after `Left` or `Right` | `Shoulder`, `UpperArm`, `LowerArm`, `Hand`, `UpperLeg`, `LowerLeg`, `Foot`, `Toes` |
/// | likewise | `Ear`, `EarTip`, and 1 to 3 of `Thumb`, `Index`, `Middle` and `Little` |
/// | clips | `Idle`, `Walk`, `Run` and `Wave`. All loop and stay in place: `Walk` suits 0.75 m/s and `Run` 2.2 m/s |
/// | morphs | `Smile`, `Blink`, `Wink`, `Surprise` and `Frown`, which no clip drives |
///
/// ```
/// let model = rigwork::character();
/// assert!(model.nodes().find("LeftFoot").is_some() && model.assets().find_clip("Walk").is_some());
/// ```
pub fn character() -> Model {
    build().expect("the built-in character takes no input, and is tested to be valid")
}

fn build() -> Result<Model> {
    let skeleton = Skeleton::new();
    let mut builder = ModelBuilder::new();
    let skin = add_skeleton(&mut builder, &skeleton);
    let roots = skin.root;
    let skin = builder.add_skin(skin);
    let mut geometry = body::geometry(&skeleton);
    geometry.optimize()?;
    let mesh = builder.add_mesh(Mesh::new(geometry)?);

    let (colors, tint_mask) = atlas::pixels()?;
    let colors = builder.add_image(Image::from_pixels("Colors", colors));
    let tint_mask = builder.add_image(Image::from_pixels("TintMask", tint_mask));
    let mut material = Material::new("Panda")
        .with_texture(TextureSlot::BaseColor, Texture::new(colors))
        .with_texture(TextureSlot::TintMask, Texture::new(tint_mask));
    material.roughness = 0.8;
    let material = builder.add_material(material);

    let body = builder.add_node(Node::new("Body").with_part(NodePart::new(mesh, material).with_skin(skin)));
    builder.add_scene(ModelScene::new("Panda", roots.into_iter().chain([body]).collect()));
    for clip in motion::clips(&skeleton) {
        builder.add_clip(clip);
    }
    builder.build()
}

/// Adds the joints as the first nodes, so that a joint's index is also its node's id.
fn add_skeleton(builder: &mut ModelBuilder, skeleton: &Skeleton) -> Skin {
    let mut skin = Skin::new("Skeleton", Vec::new(), Vec::new());
    for (index, joint) in skeleton.joints().iter().enumerate() {
        let mut node = Node::new(&joint.name).with_transform(Transform::from_translation(skeleton.offset(index)));
        node.parent = joint.parent.map(NodeId::new);
        skin.joints.push(builder.add_node(node));
        skin.inverse_binds.push(Mat3x4::from_translation(-joint.position));
    }
    skin.root = skin.joints.first().copied();
    skin
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may lie either way round.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
