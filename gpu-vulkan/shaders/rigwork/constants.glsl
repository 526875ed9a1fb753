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

const int RIGWORK_SLOT_BASE_COLOR = 0;
const int RIGWORK_SLOT_METALLIC_ROUGHNESS = 1;
const int RIGWORK_SLOT_NORMAL = 2;
const int RIGWORK_SLOT_OCCLUSION = 3;
const int RIGWORK_SLOT_EMISSIVE = 4;
const int RIGWORK_SLOT_TINT_MASK = 5;
const int RIGWORK_SLOT_COUNT = 6;

const int RIGWORK_MAX_LIGHTS = 64;
// Roughness rises evenly from 0 to 1 over the levels of the prefiltered environment.
const int RIGWORK_ENVIRONMENT_LEVELS = 6;

// The bits of the output pass's variant. The sample count is in the lowest four.
const int RIGWORK_OUTPUT_TONEMAP = 4;
const int RIGWORK_OUTPUT_ENCODE = 5;
const int RIGWORK_OUTPUT_TRANSPARENT = 6;
const int RIGWORK_OUTPUT_SRGB_TARGET = 7;

#endif
