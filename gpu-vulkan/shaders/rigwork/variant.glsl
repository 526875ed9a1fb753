// The variant that a pipeline was built for. Tests on it cost nothing: the driver removes the branch not taken.
#ifndef RIGWORK_VARIANT
#define RIGWORK_VARIANT

#include "constants.glsl"

layout(constant_id = 0) const uint rigwork_variant = 0u;
layout(constant_id = RIGWORK_FEATURES_CONSTANT) const uint rigwork_features = 0u;

bool rigwork_has(int bit) { return (rigwork_variant & (1u << bit)) != 0u; }
bool rigwork_uses(int feature) { return (rigwork_features & (1u << feature)) != 0u; }
bool rigwork_has_texture(int slot) {
    if (slot < RIGWORK_SLOT_COUNT) return rigwork_has(RIGWORK_TEXTURES + slot);
    return rigwork_uses(RIGWORK_FEATURE_LAYER_TEXTURES + slot - RIGWORK_SLOT_COUNT);
}
bool rigwork_has_layers() { return (rigwork_features & ((1u << RIGWORK_FEATURE_LAYER_TEXTURES) - 1u)) != 0u; }
bool rigwork_shows(int channel) { return bitfieldExtract(rigwork_variant, RIGWORK_CHANNEL, 4) == channel; }

#endif
