// Looks up the shadows of the sun and of spot lights, each in a tile of one map.
#ifndef RIGWORK_SHADOW
#define RIGWORK_SHADOW

#include "bindings.glsl"

layout(set = 0, binding = 7) uniform sampler2DShadow rigwork_shadow_map;

// Across this outer share of a tile, a cascade gives way to the next, and the last to full sun.
const float RIGWORK_TILE_BORDER = 0.04;

// How a look-up is blurred: `taps` hardware 2x2 filters on a sunflower spiral that starts at the angle `turn`. Its
// radius is `metres`, kept between the two numbers of `texels`.
struct RigworkShadowFilter {
    int taps;
    float turn;
    float metres;
    vec2 texels;
};

// From 0 in shadow to 1 in the light, at a point of a tile's clip space.
float rigwork_filter_tile(RigworkShadowTile tile, vec3 mapped, RigworkShadowFilter blur) {
    // By the golden angle, 137.5 degrees.
    const mat2 GOLDEN_TURN = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);
    bool is_forward = rigwork_frame.shadow_depth_is_forward != 0u;
    // What lies beyond a map's far end must still pass its cleared texels.
    float depth = clamp(mapped.z, 0.0, is_forward ? 0.9999 : 1.0);
    float radius = clamp(blur.metres / tile.texel_metres, blur.texels.x, blur.texels.y);
    vec2 spoke = vec2(cos(blur.turn), sin(blur.turn)) * radius * tile.texel;
    float passed = 0.0;
    for (int tap = 0; tap < blur.taps; tap++) {
        // The root gives each tap an equal share of the disc, and the clamp keeps it out of the next tile.
        vec2 within = clamp(mapped.xy + spoke * sqrt((float(tap) + 0.5) / float(blur.taps)), tile.texel - 1.0, 1.0 - tile.texel);
        passed += textureLod(rigwork_shadow_map, vec3(tile.area.xy + within * tile.area.zw, depth), 0.0);
        spoke = GOLDEN_TURN * spoke;
    }
    passed /= float(blur.taps);
    return is_forward ? 1.0 - passed : passed;
}

// Where a tile has `position`, once that is lifted along `normal` so that no tap lets the surface shadow itself.
vec3 rigwork_map_to_tile(RigworkShadowTile tile, vec3 position, vec3 normal) {
    float texel_width = tile.texel_metres * (tile.projection * vec4(position, 1.0)).w;
    vec4 clip = tile.projection * vec4(position + normal * texel_width * 0.1 * float(RIGWORK_SHADOW_LIFT_TENTHS), 1.0);
    // What is behind the light is put outside the tile.
    return clip.w > 0.0 ? clip.xyz / clip.w : vec3(2.0);
}

// From 0 in shadow to 1 in full sun, by the sharpest cascade that holds `position`.
float rigwork_filter_cascades(vec3 position, vec3 normal, RigworkShadowFilter blur) {
    if (!rigwork_has(RIGWORK_SHADOWS)) return 1.0;
    float lit = 0.0, left = 1.0;
    for (uint index = 0u; index < rigwork_frame.cascade_count && left > 0.0; index++) {
        RigworkShadowTile tile = rigwork_frame.shadow_tiles[index];
        vec3 mapped = rigwork_map_to_tile(tile, position, normal);
        float share = left * (1.0 - smoothstep(1.0 - RIGWORK_TILE_BORDER, 1.0, max(abs(mapped.x), abs(mapped.y))));
        if (share > 0.0) lit += share * rigwork_filter_tile(tile, mapped, blur);
        left -= share;
    }
    return lit + left;
}

// The same over a disc of `radius` texels.
float rigwork_filter_shadow(vec3 position, int taps, float radius, float turn) {
    return rigwork_filter_cascades(position, vec3(0.0), RigworkShadowFilter(taps, turn, 0.0, vec2(radius)));
}

const RigworkShadowFilter RIGWORK_SURFACE_BLUR = RigworkShadowFilter(8, 0.0, 0.0, vec2(0.1 * float(RIGWORK_SHADOW_LIFT_TENTHS)));

float rigwork_sunlit(vec3 position, vec3 geometry_normal) {
    return rigwork_filter_cascades(position, geometry_normal, RIGWORK_SURFACE_BLUR);
}

// The same for a light whose shadow is in the tile `index`, or that has none.
float rigwork_lit_in_tile(uint index, vec3 position, vec3 geometry_normal) {
    if (index == RIGWORK_NONE) return 1.0;
    RigworkShadowTile tile = rigwork_frame.shadow_tiles[index];
    vec3 mapped = rigwork_map_to_tile(tile, position, geometry_normal);
    return max(abs(mapped.x), abs(mapped.y)) < 1.0 ? rigwork_filter_tile(tile, mapped, RIGWORK_SURFACE_BLUR) : 1.0;
}

#endif
