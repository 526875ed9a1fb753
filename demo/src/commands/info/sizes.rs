//! What a model's parts take, in a file and on the GPU.

use std::collections::HashSet;

use rigwork_scene::{Assets, Clip, Geometry, Image, ImageFormat, Mesh};

// In bytes, as the renderer packs them.
const PLAIN_VERTEX: usize = 28;
const INFLUENCE_SET: usize = 16;
const COLOR: usize = 4;
const FURTHER_UV_SET: usize = 8;
const MORPHED_VERTEX: usize = 4;
const MORPH_OFFSET: usize = 32;

/// The format's usual name, or `pixels` for an image that was made in memory.
pub fn format_name(image: &Image) -> &'static str {
    match image.encoded().map(|(format, _)| format) {
        None => "pixels",
        Some(ImageFormat::Tga) => "tga",
        Some(ImageFormat::Dds) => "dds",
        Some(format) => format.media_type().trim_start_matches("image/"),
    }
}

pub fn image_bytes(image: &Image) -> usize {
    image.encoded().map_or(4 * texels(image), |(_, bytes)| bytes.len())
}

fn texels(image: &Image) -> usize {
    image.width() as usize * image.height() as usize
}

pub fn key_count(clip: &Clip) -> usize {
    clip.channels.iter().map(|channel| channel.times.len()).sum()
}

/// Of its keys as floats. Times that channels share count once.
pub fn clip_bytes(clip: &Clip) -> usize {
    let mut seen = HashSet::new();
    let arrays = clip.channels.iter().flat_map(|channel| [&channel.times, &channel.values]);
    arrays.filter(|numbers| seen.insert(numbers.as_ptr())).map(|numbers| size_of_val(&**numbers)).sum()
}

/// About what the meshes, and the images that materials show, take once uploaded.
pub fn gpu_bytes(assets: &Assets) -> usize {
    let textures = assets.materials().iter().flat_map(|material| material.textures());
    let mut seen = HashSet::new();
    let images =
        textures.map(|(_, texture)| &assets.images()[texture.image.index()]).filter(|image| seen.insert(image.stamp()));
    // Basis Universal becomes BC7, at a byte a texel. The smaller mip levels add a third.
    let bytes_a_texel = |image: &Image| if image.is_basis() { 1 } else { 4 };
    let of_images: usize = images.map(|image| texels(image) * bytes_a_texel(image) * 4 / 3).sum();
    of_images + assets.meshes().iter().filter(|mesh| seen.insert(mesh.stamp())).map(mesh_bytes).sum::<usize>()
}

fn mesh_bytes(mesh: &Mesh) -> usize {
    let index = if mesh.vertex_count() <= usize::from(u16::MAX) { 2 } else { 4 };
    if let Some((_, indices)) = mesh.shared_vertices() {
        return index * indices.len();
    }
    let corners = |geometry: &Geometry| geometry.corner_count().max(3 * geometry.triangle_count());
    mesh.geometry().map_or(0, |geometry| index * corners(geometry) + vertex_bytes(geometry))
}

fn vertex_bytes(geometry: &Geometry) -> usize {
    let each = PLAIN_VERTEX
        + INFLUENCE_SET * geometry.influences.len()
        + COLOR * usize::from(!geometry.colors.is_empty())
        + FURTHER_UV_SET * geometry.uv_sets.len().saturating_sub(2)
        + MORPHED_VERTEX * usize::from(!geometry.morph_targets.is_empty());
    let offsets = geometry.morph_targets.iter().map(|target| target.positions.len().max(target.normals.len()));
    each * geometry.positions.len() + MORPH_OFFSET * offsets.sum::<usize>()
}
