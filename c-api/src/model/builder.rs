//! Making a model from code.

use bytemuck::Zeroable;
use rigwork_scene::{
    Channel, Clip, Geometry, Image, ImageId, InfluenceSet, Material, MaterialId, Mesh, MeshId, ModelBuilder,
    MorphTarget, Node, NodeId, NodePart, Pixels, Skin, SkinId, Texture,
};

use super::RigworkModel;
use super::kinds::{INTERPOLATIONS, MODES, PROPERTIES, TEXTURES, alpha_modes};
use crate::failure::{Failure, Result, RigworkResult, guard};
use crate::handles::{Handle, handle};
use crate::pointers::{In, Out, Text, growable};
use crate::values::{RigworkMatrix, RigworkTransform, meaning, optional_index, or_default};

/// Collects the pieces of a model, and copies what it is given. Indices count up from zero for each kind of piece, and
/// are checked only by rigwork_builder_build. A name may be null.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkBuilder {
    pub bits: u64,
}
handle!(RigworkBuilder, ModelBuilder, "builder");

/// The arrays are as in RigworkMeshInfo, and all but the positions may be null.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkNewMesh {
    pub size: usize,
    pub name: Text,
    pub vertex_count: usize,
    pub index_count: usize,
    pub indices: In<u32>,
    pub positions: In<f32>,
    pub normals: In<f32>,
    pub tangents: In<f32>,
    pub colors: In<f32>,
    pub uvs: In<f32>,
    /// Four a vertex.
    pub joints: In<u16>,
    /// Four a vertex.
    pub weights: In<f32>,
    pub morph_target_count: usize,
    /// Three numbers a vertex, for one target after another.
    pub morph_offsets: In<f32>,
    /// A RIGWORK_MODE constant.
    pub mode: u32,
}

/// Which image goes in one of a material's textures.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkNewTexture {
    /// A RIGWORK_TEXTURE constant.
    pub texture: u32,
    pub image: u32,
}

/// The fields are as in RigworkMaterialInfo. Here zero is no default, but for the cutoff's of 0.5.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkNewMaterial {
    pub size: usize,
    pub name: Text,
    pub texture_count: usize,
    pub textures: In<RigworkNewTexture>,
    pub base_color: [f32; 4],
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub alpha_mode: u32,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    pub unlit: bool,
}

/// The keys of one property of one node.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkNewChannel {
    pub node: u32,
    /// A RIGWORK_PROPERTY constant.
    pub property: u32,
    /// A RIGWORK_INTERPOLATION constant.
    pub interpolation: u32,
    pub key_count: usize,
    /// Seconds, never decreasing.
    pub times: In<f32>,
    pub value_count: usize,
    pub values: In<f32>,
}

growable!(RigworkNewMesh, RigworkNewMaterial);

/// Runs `add`, and gives the caller the index that it returns.
fn add(
    builder: RigworkBuilder,
    index: &Out<u32>,
    add: impl FnOnce(&mut ModelBuilder) -> Result<usize>,
) -> RigworkResult {
    guard(|| builder.write(|builder| index.put("index", || Ok(add(builder)? as u32))))
}

fn name_of(name: &Text) -> Result<&str> {
    Ok(name.optional("name")?.unwrap_or_default())
}

/// Copies `count` groups of `N`; none from null.
fn groups<T: Copy, const N: usize>(array: &In<T>, count: usize, name: &str) -> Result<Vec<[T; N]>> {
    Ok(array.optional(count.saturating_mul(N), name)?.unwrap_or_default().as_chunks().0.to_vec())
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_create(builder: Out<RigworkBuilder>) -> RigworkResult {
    guard(|| builder.put("builder", || Ok(RigworkBuilder::create(ModelBuilder::new()))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_destroy(builder: RigworkBuilder) -> RigworkResult {
    guard(|| builder.destroy())
}

/// Checks the pieces and joins them. The builder is left as it is.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_build(builder: RigworkBuilder, model: Out<RigworkModel>) -> RigworkResult {
    guard(|| builder.read(|builder| model.put("model", || Ok(RigworkModel::create(builder.clone().build()?)))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_mesh(
    builder: RigworkBuilder,
    mesh: In<RigworkNewMesh>,
    index: Out<u32>,
) -> RigworkResult {
    add(builder, &index, |builder| Ok(builder.add_mesh(Mesh::new(geometry(&mesh.options("mesh")?)?)?).index()))
}

fn geometry(mesh: &RigworkNewMesh) -> Result<Geometry> {
    // A null array becomes an empty one, which is how a geometry lacks an attribute.
    let count = mesh.vertex_count;
    let mut geometry = Geometry::new(meaning(&MODES, mesh.mode, "mode")?, groups(&mesh.positions, count, "positions")?);
    if geometry.positions.is_empty() {
        return Err(Failure::invalid("the mesh has no positions"));
    }
    geometry.name = name_of(&mesh.name)?.to_owned();
    geometry.indices = (mesh.index_count > 0).then_some(mesh.indices.slice(mesh.index_count, "indices")?.to_vec());
    geometry.normals = groups(&mesh.normals, count, "normals")?;
    geometry.tangents = groups(&mesh.tangents, count, "tangents")?;
    geometry.colors = groups(&mesh.colors, count, "colors")?;
    let uvs = groups(&mesh.uvs, count, "uvs")?;
    if !uvs.is_empty() {
        geometry.uv_sets.push(uvs);
    }
    let influences = InfluenceSet {
        joints: groups(&mesh.joints, count, "joints")?,
        weights: groups(&mesh.weights, count, "weights")?,
    };
    if influences != InfluenceSet::default() {
        geometry.influences.push(influences);
    }
    let offsets = mesh.morph_offsets.slice(mesh.morph_target_count.saturating_mul(count * 3), "morph_offsets")?;
    for of_target in offsets.as_chunks().0.chunks(count) {
        geometry.morph_targets.push(MorphTarget::new("", of_target.to_vec()));
    }
    Ok(geometry)
}

/// `rgba` has four bytes a pixel, from the top left.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_image(
    builder: RigworkBuilder,
    name: Text,
    width: u32,
    height: u32,
    rgba: In<u8>,
    index: Out<u32>,
) -> RigworkResult {
    add(builder, &index, |builder| {
        let bytes = rgba.slice((width as usize).saturating_mul(height as usize).saturating_mul(4), "rgba")?;
        Ok(builder.add_image(Image::from_pixels(name_of(&name)?, Pixels::new(width, height, bytes.to_vec())?)).index())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_material(
    builder: RigworkBuilder,
    material: In<RigworkNewMaterial>,
    index: Out<u32>,
) -> RigworkResult {
    add(builder, &index, |builder| {
        let given = material.options("material")?;
        let mut material = Material::new(name_of(&given.name)?).with_base_color(given.base_color);
        // glTF keeps the colour within one, and the rest in a strength.
        material.emissive_strength = given.emissive.into_iter().fold(1.0, f32::max);
        material.emissive = given.emissive.map(|channel| channel / material.emissive_strength);
        material.metallic = given.metallic;
        material.roughness = given.roughness;
        material.alpha_mode =
            meaning(&alpha_modes(or_default(given.alpha_cutoff, 0.5)), given.alpha_mode, "alpha_mode")?;
        material.double_sided = given.double_sided;
        material.unlit = given.unlit;
        for texture in given.textures.slice(given.texture_count, "textures")? {
            let image = ImageId::new(texture.image as usize);
            *material.texture_mut(meaning(&TEXTURES, texture.texture, "texture")?) = Some(Texture::new(image));
        }
        Ok(builder.add_material(material).index())
    })
}

/// `parent` may be RIGWORK_NONE, and `transform` null.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_node(
    builder: RigworkBuilder,
    name: Text,
    parent: u32,
    transform: In<RigworkTransform>,
    index: Out<u32>,
) -> RigworkResult {
    add(builder, &index, |builder| {
        let mut node = Node::new(name_of(&name)?);
        node.parent = optional_index(parent).map(NodeId::new);
        if let Some([transform]) = transform.optional(1, "transform")? {
            node.transform = transform.checked()?;
        }
        Ok(builder.add_node(node).index())
    })
}

/// Has a node that was added earlier draw a mesh. `skin` may be RIGWORK_NONE.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_part(
    builder: RigworkBuilder,
    node: u32,
    mesh: u32,
    material: u32,
    skin: u32,
) -> RigworkResult {
    guard(|| {
        builder.write(|builder| {
            let mut part = NodePart::new(MeshId::new(mesh as usize), MaterialId::new(material as usize));
            part.skin = optional_index(skin).map(SkinId::new);
            let node = NodeId::new(node as usize);
            builder.node_mut(node).ok_or_else(|| Failure::not_found(node))?.parts.push(part);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_skin(
    builder: RigworkBuilder,
    name: Text,
    joints: In<u32>,
    inverse_binds: In<RigworkMatrix>,
    count: usize,
    index: Out<u32>,
) -> RigworkResult {
    add(builder, &index, |builder| {
        let joints = joints.slice(count, "joints")?.iter().map(|&joint| NodeId::new(joint as usize)).collect();
        let inverse_binds = bytemuck::cast_slice(inverse_binds.slice(count, "inverse_binds")?).to_vec();
        Ok(builder.add_skin(Skin::new(name_of(&name)?, joints, inverse_binds)).index())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_builder_add_clip(
    builder: RigworkBuilder,
    name: Text,
    channels: In<RigworkNewChannel>,
    count: usize,
    index: Out<u32>,
) -> RigworkResult {
    add(builder, &index, |builder| {
        let mut clip = Clip::new(name_of(&name)?, Vec::new());
        for channel in channels.slice(count, "channels")? {
            clip.channels.push(Channel::new(
                NodeId::new(channel.node as usize),
                meaning(&PROPERTIES, channel.property, "property")?,
                meaning(&INTERPOLATIONS, channel.interpolation, "interpolation")?,
                channel.times.slice(channel.key_count, "times")?,
                channel.values.slice(channel.value_count, "values")?,
            ));
        }
        Ok(builder.add_clip(clip).index())
    })
}
