//! The structures that shaders read, as shaders/rigwork/bindings.glsl declares them.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use rigwork_scene::{Item, Mat3x4, Record};

use crate::constants::shared;

pub(crate) const MAX_LIGHTS: usize = shared("MAX_LIGHTS") as usize;
pub(crate) const MAX_CASCADES: usize = shared("MAX_CASCADES") as usize;
pub(crate) const MAX_LIGHT_SHADOWS: usize = shared("MAX_LIGHT_SHADOWS") as usize;
pub(crate) const SHADOW_LIFT_TEXELS: f32 = shared("SHADOW_LIFT_TENTHS") as f32 / 10.0;
pub(crate) const SLOT_COUNT: usize = shared("SLOT_COUNT") as usize;
pub(crate) const LAYER_SLOT_COUNT: usize = shared("LAYER_SLOT_COUNT") as usize;
pub(crate) const CUTOFF_LEVELS: usize = shared("CUTOFF_LEVELS") as usize;

/// No device needs a uniform buffer's offset aligned to more.
pub(crate) const UNIFORM_ALIGNMENT: usize = 256;

/// From one view's uniforms to the next.
pub(crate) const FRAME_STRIDE: usize = size_of::<FrameData>().next_multiple_of(UNIFORM_ALIGNMENT);

/// The two rows of a slot's UV transform; the first ends with the UV set.
pub(crate) type UvRows = [[f32; 4]; 2];

/// What is the same for one view of a frame. Positions are relative to `eye`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameData {
    /// To the shadow map's clip space, by the widest cascade.
    pub(crate) shadow_projection: [f32; 16],
    pub(crate) eye: [f32; 3],
    pub(crate) exposure: f32,
    /// Opposite to the direction in which the camera looks.
    pub(crate) backward: [f32; 3],
    pub(crate) orthographic: f32,
    pub(crate) toward_sun: [f32; 3],
    /// In metres.
    pub(crate) shadow_normal_offset: f32,
    /// In lux.
    pub(crate) sun_color: [f32; 3],
    /// As a share of the shadow map's side.
    pub(crate) shadow_texel: f32,
    /// The cosine and sine of the environment's rotation.
    pub(crate) environment_turn: [f32; 2],
    pub(crate) environment_intensity: f32,
    pub(crate) light_count: u32,
    /// The centre and the radius.
    pub(crate) ground_disc: [f32; 4],
    pub(crate) ground_color: [f32; 4],
    /// The light that would come out as the background's centre and corners, premultiplied by its alpha.
    pub(crate) background: [[f32; 4]; 2],
    /// The view's centre and half its size, as shares of the scene's colour.
    pub(crate) scene_area: [f32; 4],
    /// One of the `RIGWORK_SCENE_COLOR_` constants.
    pub(crate) scene_color: u32,
    pub(crate) environment_levels: f32,
    pub(crate) cascade_count: u32,
    pub(crate) shadow_depth_is_forward: u32,
    /// The view's own, and what it had in the frame before.
    pub(crate) to_clip: [f32; 16],
    pub(crate) to_last_clip: [f32; 16],
    /// To a point's position across the view times w, and in z its depth.
    pub(crate) to_clusters: [f32; 16],
    /// The depth at which the slices start, and the inverse of the length that they span.
    pub(crate) cluster_depths: [f32; 2],
    pub(crate) first_light: u32,
    pub(crate) first_light_mask: u32,
    /// In each mask.
    pub(crate) light_words: u32,
    /// In metres.
    pub(crate) ground_blur: f32,
    pub(crate) padding: [u32; 2],
    pub(crate) shadow_tiles: [TileData; MAX_CASCADES + MAX_LIGHT_SHADOWS],
    pub(crate) lights: [LightData; MAX_LIGHTS],
}

/// One cascade, or one light's shadow.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct TileData {
    pub(crate) projection: [f32; 16],
    /// Its centre and half its size, as shares of the map.
    pub(crate) area: [f32; 4],
    /// A texel's size in its clip space, and its width in metres where w is 1.
    pub(crate) texel: [f32; 2],
    pub(crate) texel_metres: f32,
    pub(crate) padding: f32,
}

/// A light in the list that the clusters' bits stand for.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ListedLight {
    pub(crate) light: LightData,
    /// All ones for none.
    pub(crate) shadow_tile: u32,
    pub(crate) padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightData {
    pub(crate) position: [f32; 3],
    /// Zero for no limit, and negative for a directional light.
    pub(crate) inverse_range_squared: f32,
    pub(crate) direction: [f32; 3],
    /// With the offset, maps the cosine of the angle from `direction` to the cone's falloff.
    pub(crate) cone_scale: f32,
    pub(crate) color: [f32; 3],
    pub(crate) cone_offset: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MaterialData {
    pub(crate) base_color: [f32; 4],
    pub(crate) emissive: [f32; 3],
    pub(crate) alpha_cutoff: f32,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) uv_rows: [UvRows; SLOT_COUNT],
    /// Its index among an instance's materials of its own.
    pub(crate) rank: u32,
    pub(crate) padding: [u32; 3],
    /// A material that needs no more ends before this, or before the next.
    pub(crate) cutoffs: CutoffData,
    pub(crate) layers: LayerData,
}

/// How the alpha cutoff changes with the base colour's mip level.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct CutoffData {
    /// What each level adds to it.
    pub(crate) shifts: [f32; CUTOFF_LEVELS],
    /// The level from which it is dithered.
    pub(crate) first_dithered: f32,
    pub(crate) padding: [f32; 3],
}

/// The factors of `rigwork_scene::Material` with the same names.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LayerData {
    pub(crate) specular_color: [f32; 3],
    pub(crate) specular: f32,
    pub(crate) sheen_color: [f32; 3],
    pub(crate) sheen_roughness: f32,
    pub(crate) attenuation_color: [f32; 3],
    pub(crate) attenuation_distance: f32,
    pub(crate) diffuse_transmission_color: [f32; 3],
    pub(crate) diffuse_transmission: f32,
    pub(crate) ior: f32,
    pub(crate) clearcoat: f32,
    pub(crate) clearcoat_roughness: f32,
    pub(crate) clearcoat_normal_scale: f32,
    pub(crate) iridescence: f32,
    pub(crate) iridescence_ior: f32,
    pub(crate) iridescence_thickness_min: f32,
    pub(crate) iridescence_thickness_max: f32,
    pub(crate) anisotropy: f32,
    pub(crate) anisotropy_rotation: f32,
    pub(crate) transmission: f32,
    pub(crate) thickness: f32,
    pub(crate) dispersion: f32,
    pub(crate) padding: [f32; 3],
    /// The UV sets that the layers read.
    pub(crate) uv_sets: [u32; 4],
    /// In place of its UV set, each has an index into `uv_sets`.
    pub(crate) uv_rows: [UvRows; LAYER_SLOT_COUNT],
}

/// The record of an instance. It is public for the benchmarks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct InstanceData {
    /// From model space to the world.
    pub placement: Mat3x4,
    /// Multiplies the base colour.
    pub tint: [f32; 4],
    /// For the caller's shaders.
    pub user_data: [f32; 4],
    /// For the caller's shaders.
    pub user_id: u32,
    /// Where its pose starts, if its model has shaders of the caller's. Otherwise the items say so and these are zero,
    /// so that a record outlasts a frame's poses.
    palette: u32,
    weights: u32,
    /// The share of the pixels that it keeps; negated, it keeps the others.
    pub fade: f32,
}

impl InstanceData {
    /// What shaders read of an instance.
    #[inline]
    pub fn new(Record { instance, fade, matrix, weights, .. }: Record) -> Self {
        Self {
            placement: *instance.placement(),
            tint: instance.tint(),
            user_data: instance.user_data(),
            user_id: instance.user_id(),
            palette: matrix,
            weights,
            fade,
        }
    }
}

/// Where a mesh keeps what does not fit vertex attributes, in its storage buffer.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct MeshData {
    pub(crate) vertex_count: u32,
    /// In units of 16 bytes.
    pub(crate) more_joints: u32,
    pub(crate) more_joint_sets: u32,
    /// In units of 4 bytes.
    pub(crate) more_uvs: u32,
    pub(crate) more_uv_sets: u32,
    /// In units of 4 bytes.
    pub(crate) morph_starts: u32,
    /// In units of 16 bytes.
    pub(crate) morph_deltas: u32,
    /// The level of detail that it is drawn for.
    pub(crate) level: u32,
}

/// The push constants of a draw.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct DrawData {
    pub(crate) view_projection: [f32; 16],
    pub(crate) mesh: MeshData,
    /// Where a draw that writes vertices puts its first.
    pub(crate) first_posed_vertex: u32,
}

/// The 16-byte stream that every mesh has beside its positions.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SurfaceVertex {
    pub(crate) uv0: [u16; 2],
    pub(crate) normal: u32,
    pub(crate) tangent: u32,
    pub(crate) uv1: [u16; 2],
}

/// Four joints, and their weights in 65535ths.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SkinVertex {
    pub(crate) joints: [u16; 4],
    pub(crate) weights: [u16; 4],
}

// The offsets and sizes that std140 and std430 give the same structures in GLSL.
const _: () = {
    assert!(offset_of!(FrameData, environment_turn) == 128 && offset_of!(FrameData, shadow_tiles) == 464);
    assert!(size_of::<LightData>() == 48 && size_of::<ListedLight>() == 64 && size_of::<TileData>() == 96);
    assert!(offset_of!(MaterialData, uv_rows) == 48 && offset_of!(MaterialData, layers) == 336);
    assert!(offset_of!(LayerData, uv_sets) == 128 && size_of::<LayerData>() == 592);
    assert!(offset_of!(InstanceData, user_id) == 80 && size_of::<InstanceData>() == 96);
    assert!(size_of::<Item>() == 16);
    assert!(offset_of!(DrawData, mesh) == 64 && size_of::<DrawData>() == 100);
};
