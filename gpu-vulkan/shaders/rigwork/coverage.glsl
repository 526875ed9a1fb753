// What decides whether a fragment is there at all, which is all that a depth pass needs.
#ifndef RIGWORK_COVERAGE
#define RIGWORK_COVERAGE

#define RIGWORK_VARYING in
#define RIGWORK_RECORD rigwork_varying_instance
#include "bindings.glsl"

layout(set = 1, binding = RIGWORK_SLOT_BASE_COLOR) uniform sampler2D rigwork_base_color_texture;
layout(set = 1, binding = RIGWORK_SLOT_TINT_MASK) uniform sampler2D rigwork_tint_mask_texture;

// The instance's paint, else the mesh's colour, else white.
vec4 rigwork_vertex_color() {
    return RIGWORK_PASSES_COLOR ? rigwork_varying_color : vec4(1.0);
}

// Factor x texture x `vertex_color` x the instance's tint; or, with a tint mask, the tint where the mask says.
vec4 rigwork_base_color(vec4 vertex_color) {
    vec4 texel = vec4(1.0);
    if (rigwork_has_texture(RIGWORK_SLOT_BASE_COLOR)) {
        texel = texture(rigwork_base_color_texture, rigwork_varying_base_color_uv);
    }
    vec4 color = RIGWORK_MATERIAL(base_color) * texel * vertex_color, tint = rigwork_varying_tint;
    if (!rigwork_has_texture(RIGWORK_SLOT_TINT_MASK)) return color * tint;
    float mask = texture(rigwork_tint_mask_texture, rigwork_varying_tint_mask_uv).r;
    return vec4(mix(color.rgb, tint.rgb, mask), color.a * tint.a);
}

// An 8x8 Bayer threshold, between 0 and 1.
float rigwork_dither() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    // Interleave the three low bits of x ^ y and of y, lowest first.
    uint diagonal = pixel.x ^ pixel.y;
    uint rank = (diagonal & 1u) << 5 | (pixel.y & 1u) << 4 | (diagonal & 2u) << 2 | (pixel.y & 2u) << 1
        | (diagonal & 4u) >> 1 | (pixel.y & 4u) >> 2;
    return (float(rank) + 0.5) / 64.0;
}

float rigwork_cutoff_shift(int level) {
    level = min(level, RIGWORK_CUTOFF_LEVELS - 1);
    return rigwork_material.cutoff_shifts[level >> 2][level & 3];
}

// The alpha below which this fragment is cut out. src/resources/cover.rs says why it depends on the mip level.
float rigwork_cutoff() {
    // Only an alpha of 255 is above this, and filtering such texels keeps it so.
    if (rigwork_uses(RIGWORK_FEATURE_SOLID_ONLY)) return 254.5 / 255.0;
    if (!rigwork_uses(RIGWORK_FEATURE_LEVEL_CUTOFFS)) return RIGWORK_MATERIAL(alpha_cutoff);
    float level = max(textureQueryLod(rigwork_base_color_texture, rigwork_varying_base_color_uv).x, 0.0);
    float shift = mix(rigwork_cutoff_shift(int(level)), rigwork_cutoff_shift(int(level) + 1), fract(level));
    float dithered = clamp(level + 1.0 - rigwork_material.first_dithered_level, 0.0, 1.0);
    float dither = (rigwork_dither() - 0.5) * dithered * float(RIGWORK_CUTOFF_DITHER) / 255.0;
    return RIGWORK_MATERIAL(alpha_cutoff) + (shift + dither) * RIGWORK_MATERIAL(base_color).a;
}

// Discards what the alpha cutoff or a dithered change of LOD leaves out.
void rigwork_cut_out(float alpha) {
    if (rigwork_has(RIGWORK_MASK) && alpha < rigwork_cutoff()) discard;
    if (rigwork_has(RIGWORK_FADING)) {
        // One level keeps the pixels below the fade, and the other, given it negated, the rest.
        float fade = rigwork_instances[rigwork_varying_instance].fade;
        if ((rigwork_dither() < abs(fade)) == (fade < 0.0)) discard;
    }
}

#endif
