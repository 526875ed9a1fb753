// For a fragment shader: the material, the lights and the output. The whole of ours is
//
//     void main() { rigwork_finish(rigwork_surface(rigwork_vertex_color())); }
#ifndef RIGWORK_FRAGMENT
#define RIGWORK_FRAGMENT

#include "surface.glsl"
// Materials with no layers get a shader without them, which binds fewer textures and is quicker to compile.
#ifndef RIGWORK_CORE_ONLY
#include "transmission.glsl"
#endif

layout(location = 0) out vec4 rigwork_target;
layout(location = 1) out vec2 rigwork_motion_target;
layout(location = 2) out uvec2 rigwork_id_target;

vec3 rigwork_eye() { return rigwork_frame.eye; }
vec2 rigwork_uv0() { return rigwork_varying_uvs.xy; }
vec2 rigwork_uv1() { return rigwork_varying_uvs.zw; }
uint rigwork_user_id() { return rigwork_instances[rigwork_varying_instance].user_id; }
vec4 rigwork_user_data() { return rigwork_instances[rigwork_varying_instance].user_data; }

// How far this point has moved since the frame before, as shares of the view's width and height, to the right and down.
vec2 rigwork_motion() {
    vec3 position = rigwork_varying_position, travel = vec3(rigwork_varying_travel_xy, rigwork_varying_travel_z);
    vec4 now = rigwork_frame.to_clip * vec4(position, 1.0);
    vec4 before = rigwork_frame.to_last_clip * vec4(position - travel, 1.0);
    // What was behind the camera comes from far outside the picture.
    return 0.5 * (now.xy / now.w - before.xy / max(before.w, 1e-4 * now.w));
}

// Neighbouring ids get unlike hues, by Knuth's multiplicative hash.
vec3 rigwork_id_color() {
    uint hash = (rigwork_varying_id.x * 0x9e3779b1u + rigwork_varying_id.y) * 0x85ebca6bu;
    hash = (hash ^ hash >> 15) * 0x9e3779b1u;
    return mix(vec3(0.15), vec3(1.0), unpackUnorm4x8(hash).yzw);
}

// Green, cyan, blue, violet, red, yellow and round again: a sixth of the circle of hues for each level.
vec3 rigwork_level_color() {
    vec3 hue = abs(fract(float(rigwork_draw.level) / 6.0 + 1.0 / 3.0 + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0;
    return mix(vec3(0.06), vec3(0.8), clamp(hue, 0.0, 1.0));
}

// The colour of the channel that the picture shows.
vec3 rigwork_channel(RigworkSurface surface) {
    if (rigwork_shows(RIGWORK_CHANNEL_BASE_COLOR)) return surface.base_color.rgb;
    if (rigwork_shows(RIGWORK_CHANNEL_NORMAL)) return surface.normal * 0.5 + 0.5;
    if (rigwork_shows(RIGWORK_CHANNEL_METALLIC)) return vec3(surface.metallic);
    if (rigwork_shows(RIGWORK_CHANNEL_ROUGHNESS)) return vec3(surface.roughness);
    if (rigwork_shows(RIGWORK_CHANNEL_OCCLUSION)) return vec3(surface.occlusion);
    if (rigwork_shows(RIGWORK_CHANNEL_EMISSIVE)) return surface.emissive;
    if (rigwork_shows(RIGWORK_CHANNEL_UV)) return vec3(fract(rigwork_uv0()), 0.0);
    if (rigwork_shows(RIGWORK_CHANNEL_VERTEX_COLOR)) return rigwork_vertex_color().rgb;
    if (rigwork_shows(RIGWORK_CHANNEL_ALPHA)) return vec3(surface.base_color.a);
    if (rigwork_shows(RIGWORK_CHANNEL_ID)) return rigwork_id_color();
    if (rigwork_shows(RIGWORK_CHANNEL_MOTION)) return vec3(clamp(0.5 + 8.0 * rigwork_motion(), 0.0, 1.0), 0.5);
    if (rigwork_has(RIGWORK_UNLIT)) return rigwork_expose(surface.base_color.rgb + surface.emissive);
    return rigwork_expose(rigwork_light(surface));
}

// Writes a linear colour with straight alpha, following the material's alpha mode.
void rigwork_write(vec4 color) {
    rigwork_cut_out(color.a);
    float alpha = rigwork_has(RIGWORK_BLEND) ? clamp(color.a, 0.0, 1.0) : 1.0;
    rigwork_target = vec4(color.rgb * alpha, alpha);
    if (rigwork_uses(RIGWORK_FEATURE_MOTION)) rigwork_motion_target = rigwork_motion();
    if (rigwork_uses(RIGWORK_FEATURE_IDS)) rigwork_id_target = rigwork_varying_id;
}

void rigwork_finish_core(RigworkSurface surface) {
    if (rigwork_has(RIGWORK_LOD_TINT)) surface.base_color.rgb = rigwork_level_color();
    rigwork_write(vec4(rigwork_channel(surface), surface.base_color.a));
}

#ifdef RIGWORK_CORE_ONLY

void rigwork_finish(RigworkSurface surface) { rigwork_finish_core(surface); }

#else

// Lights the surface under these layers and writes it.
void rigwork_finish(RigworkSurface surface, RigworkLayers layers) {
    if (!rigwork_shows(RIGWORK_CHANNEL_SHADED) || rigwork_has(RIGWORK_UNLIT)) {
        rigwork_finish_core(surface);
        return;
    }
    if (rigwork_has(RIGWORK_LOD_TINT)) surface.base_color.rgb = rigwork_level_color();
    // What is seen through the surface has had its exposure, and its tone map if there is one here.
    vec4 through = rigwork_transmitted(surface, layers);
    rigwork_write(vec4(rigwork_expose(rigwork_light(surface, layers)) + through.rgb, surface.base_color.a));
    rigwork_target.a *= through.a;
}

// Lights the surface under its material's layers and writes it.
void rigwork_finish(RigworkSurface surface) {
    if (rigwork_has_layers()) {
        rigwork_finish(surface, rigwork_layers(surface));
    } else {
        rigwork_finish_core(surface);
    }
}

#endif

#endif
