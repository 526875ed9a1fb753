// The variant that a pipeline was built for. Tests on it cost nothing: the driver removes the branch not taken.
#ifndef RIGWORK_VARIANT
#define RIGWORK_VARIANT

#include "constants.glsl"

layout(constant_id = 0) const uint rigwork_variant = 0u;

bool rigwork_has(int bit) { return (rigwork_variant & (1u << bit)) != 0u; }
bool rigwork_has_texture(int slot) { return rigwork_has(RIGWORK_TEXTURES + slot); }
bool rigwork_shows(int channel) { return bitfieldExtract(rigwork_variant, RIGWORK_CHANNEL, 4) == channel; }

#endif
