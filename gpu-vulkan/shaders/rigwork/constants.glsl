// Constants that the shaders and the Rust code share. Rust reads this file while it is compiled, so every value is a
// plain decimal number.
#ifndef RIGWORK_CONSTANTS
#define RIGWORK_CONSTANTS

// The bits of a pipeline's variant. First, what the mesh has.
const int RIGWORK_NORMALS = 0;
const int RIGWORK_TANGENTS = 1;
const int RIGWORK_COLORS = 2;
const int RIGWORK_WIDE_UVS = 3;
const int RIGWORK_MORE_UVS = 4;
const int RIGWORK_SKINNED = 5;
const int RIGWORK_MORE_JOINTS = 6;
const int RIGWORK_MORPHED = 7;
// Some of its targets change UVs or colours.
const int RIGWORK_SURFACE_MORPHS = 26;
// Some node of the model stands an anchor's step or more from its origin.
const int RIGWORK_FAR_NODES = 27;
// What the material has. Each of the six texture slots has a bit.
const int RIGWORK_TEXTURES = 8;
const int RIGWORK_MASK = 14;
const int RIGWORK_BLEND = 15;
const int RIGWORK_UNLIT = 16;
const int RIGWORK_CUSTOM = 17;
// What some instance of the batch has.
const int RIGWORK_PAINTED = 18;
const int RIGWORK_FADING = 19;
// What the pass does. The channel takes four bits.
const int RIGWORK_DEPTH_ONLY = 20;
const int RIGWORK_ENVIRONMENT = 21;
const int RIGWORK_SHADOWS = 22;
const int RIGWORK_LIGHTS = 23;
const int RIGWORK_TONEMAP = 24;
const int RIGWORK_LOD_TINT = 25;
const int RIGWORK_CHANNEL = 28;

// The bits of a pipeline's features, a second word. First, the layers that the material has beyond glTF's core.
const int RIGWORK_FEATURE_SPECULAR = 0;
const int RIGWORK_FEATURE_CLEARCOAT = 1;
const int RIGWORK_FEATURE_SHEEN = 2;
const int RIGWORK_FEATURE_ANISOTROPY = 3;
const int RIGWORK_FEATURE_IRIDESCENCE = 4;
const int RIGWORK_FEATURE_TRANSMISSION = 5;
const int RIGWORK_FEATURE_VOLUME = 6;
const int RIGWORK_FEATURE_DISPERSION = 7;
const int RIGWORK_FEATURE_DIFFUSE_TRANSMISSION = 8;
// Each of the layers' fourteen texture slots has a bit.
const int RIGWORK_FEATURE_LAYER_TEXTURES = 9;
// The alpha cutoff changes with the base colour's mip level.
const int RIGWORK_FEATURE_LEVEL_CUTOFFS = 23;
// The pass keeps only the fragments of a blended material that cover fully.
const int RIGWORK_FEATURE_SOLID_ONLY = 24;
const int RIGWORK_FEATURE_AMBIENT_OCCLUSION = 25;
// Instances may have their own values for the material.
const int RIGWORK_FEATURE_OWN_VALUES = 26;
// The pass shows or writes screen motion, or ids.
const int RIGWORK_FEATURE_MOTION = 27;
const int RIGWORK_FEATURE_IDS = 28;
// The specialization constant that holds them, far from any that a shader of yours may have.
const int RIGWORK_FEATURES_CONSTANT = 1000;

const int RIGWORK_CHANNEL_SHADED = 0;
const int RIGWORK_CHANNEL_BASE_COLOR = 1;
const int RIGWORK_CHANNEL_NORMAL = 2;
const int RIGWORK_CHANNEL_METALLIC = 3;
const int RIGWORK_CHANNEL_ROUGHNESS = 4;
const int RIGWORK_CHANNEL_OCCLUSION = 5;
const int RIGWORK_CHANNEL_EMISSIVE = 6;
const int RIGWORK_CHANNEL_UV = 7;
const int RIGWORK_CHANNEL_VERTEX_COLOR = 8;
const int RIGWORK_CHANNEL_ALPHA = 9;
const int RIGWORK_CHANNEL_ID = 10;
const int RIGWORK_CHANNEL_MOTION = 11;

const int RIGWORK_SLOT_BASE_COLOR = 0;
const int RIGWORK_SLOT_METALLIC_ROUGHNESS = 1;
const int RIGWORK_SLOT_NORMAL = 2;
const int RIGWORK_SLOT_OCCLUSION = 3;
const int RIGWORK_SLOT_EMISSIVE = 4;
const int RIGWORK_SLOT_TINT_MASK = 5;
const int RIGWORK_SLOT_COUNT = 6;

// The layers' slots follow those of the core in the same descriptor set.
const int RIGWORK_SLOT_SPECULAR = 6;
const int RIGWORK_SLOT_SPECULAR_COLOR = 7;
const int RIGWORK_SLOT_CLEARCOAT = 8;
const int RIGWORK_SLOT_CLEARCOAT_ROUGHNESS = 9;
const int RIGWORK_SLOT_CLEARCOAT_NORMAL = 10;
const int RIGWORK_SLOT_SHEEN_COLOR = 11;
const int RIGWORK_SLOT_SHEEN_ROUGHNESS = 12;
const int RIGWORK_SLOT_ANISOTROPY = 13;
const int RIGWORK_SLOT_IRIDESCENCE = 14;
const int RIGWORK_SLOT_IRIDESCENCE_THICKNESS = 15;
const int RIGWORK_SLOT_TRANSMISSION = 16;
const int RIGWORK_SLOT_THICKNESS = 17;
const int RIGWORK_SLOT_DIFFUSE_TRANSMISSION = 18;
const int RIGWORK_SLOT_DIFFUSE_TRANSMISSION_COLOR = 19;
const int RIGWORK_LAYER_SLOT_COUNT = 14;

// The mip levels that have an alpha cutoff of their own, which is enough for a side of 32768 texels.
const int RIGWORK_CUTOFF_LEVELS = 16;
// On levels of nearly even alpha the cutoff is dithered over this many 255ths of alpha.
const int RIGWORK_CUTOFF_DITHER = 16;

// What transmissive materials have to look at: nothing, our copy of the opaque scene, or an engine's.
const int RIGWORK_SCENE_COLOR_NONE = 0;
const int RIGWORK_SCENE_COLOR_COPIED = 1;
const int RIGWORK_SCENE_COLOR_GIVEN = 2;

// What a morph offset is for, where that is not the UV set of this number.
const int RIGWORK_MORPH_OF_COLOR = 2147483647;

// In metres, the grid that the anchors of far nodes lie on.
const int RIGWORK_ANCHOR_STEP = 1024;

// The length of `rigwork_frame.lights`, which has the nearest. The clusters have them all.
const int RIGWORK_MAX_LIGHTS = 64;
// The columns, the rows and the slices of a view's clusters.
const int RIGWORK_CLUSTER_SIDE = 32;
// The shadow map's tiles that one view can use: the sun's cascades, and then those of other lights.
const int RIGWORK_MAX_CASCADES = 4;
const int RIGWORK_MAX_LIGHT_SHADOWS = 16;
// In tenths of a texel, how far above a surface its shadow is looked up, and the radius of the filter.
const int RIGWORK_SHADOW_LIFT_TENTHS = 24;
// Roughness rises evenly from 0 to 1 over the levels of the prefiltered environment.
const int RIGWORK_ENVIRONMENT_LEVELS = 6;

// The bits of the output pass's variant. The sample count is in the lowest four.
const int RIGWORK_OUTPUT_TONEMAP = 4;
const int RIGWORK_OUTPUT_ENCODE = 5;
const int RIGWORK_OUTPUT_TRANSPARENT = 6;
const int RIGWORK_OUTPUT_SRGB_TARGET = 7;

#endif
