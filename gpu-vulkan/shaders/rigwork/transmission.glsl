// What shows through a transmissive surface: a picture of the opaque scene, read where the bent ray leaves the volume
// and at a mip level that grows with roughness.
#ifndef RIGWORK_TRANSMISSION
#define RIGWORK_TRANSMISSION

#include "layered_light.glsl"

layout(set = 0, binding = 9) uniform sampler2D rigwork_scene_color;

// The scene in line with `position`, premultiplied by alpha. `blur` runs from one pixel at 0 to the picture at 1.
vec4 rigwork_scene_behind(vec3 position, float blur) {
    if (rigwork_frame.scene_color == RIGWORK_SCENE_COLOR_NONE) return vec4(0.0);
    vec4 clip = rigwork_draw.view_projection * vec4(position, 1.0);
    vec2 on_screen = clip.xy / max(clip.w, 1e-9);

    // Four taps around the point round off the squares that one coarse level would show.
    vec2 size = vec2(textureSize(rigwork_scene_color, 0));
    float level = blur * log2(max(size.x, size.y));
    vec4 area = rigwork_frame.scene_area;
    vec2 centre = area.xy + clamp(on_screen, -1.0, 1.0) * area.zw, reach = 0.5 * (exp2(level) - 1.0) / size;
    vec4 seen = vec4(0.0);
    for (int tap = 0; tap < 4; tap++) {
        vec2 corner = vec2(tap & 1, tap >> 1) * 2.0 - 1.0;
        seen += 0.25 * textureLod(rigwork_scene_color, centre + corner * reach, level);
    }
    if (rigwork_frame.scene_color == RIGWORK_SCENE_COLOR_GIVEN) return vec4(seen.rgb, 1.0);

    // Our copy lacks the background, which is only added to the finished picture.
    float outward = rigwork_vignette(centre * 2.0 - 1.0);
    return seen + mix(rigwork_frame.background_centre, rigwork_frame.background_corner, outward) * (1.0 - seen.a);
}

vec4 rigwork_refracted(RigworkSurface surface, RigworkLayers layers, vec3 toward_eye, float ior) {
    vec3 ray = refract(-toward_eye, surface.normal, ior == 0.0 ? 0.0 : 1.0 / max(ior, 1.0));
    float blur = surface.roughness * rigwork_transmission_blur(ior);
    return rigwork_scene_behind(surface.position + ray * layers.thickness, blur);
}

// The exposed light that comes through the surface, and in alpha how much the surface hides of what is already drawn.
// Where there is no scene to look at, that makes it blend, with neither bending nor blur.
vec4 rigwork_transmitted(RigworkSurface surface, RigworkLayers layers) {
    if (!rigwork_uses(RIGWORK_FEATURE_TRANSMISSION)) return vec4(0.0, 0.0, 0.0, 1.0);
    RigworkStack stack = rigwork_stack(surface, layers);
    vec4 seen = rigwork_refracted(surface, layers, stack.toward_eye, layers.ior);
    if (rigwork_shades(RIGWORK_FEATURE_DISPERSION) && layers.dispersion > 0.0 && layers.ior > 0.0) {
        // Dispersion is 20 over the Abbe number, which gives the span of the index from red to blue.
        float half_span = 0.5 * (layers.ior - 1.0) * layers.dispersion / 20.0;
        seen.r = rigwork_refracted(surface, layers, stack.toward_eye, max(layers.ior - half_span, 1.0)).r;
        seen.b = rigwork_refracted(surface, layers, stack.toward_eye, layers.ior + half_span).b;
    }
    vec3 passed = stack.clear * rigwork_entering(surface, stack, rigwork_dielectric_fresnel(stack, stack.facing));
    return vec4(passed * seen.rgb, 1.0 - min(dot(passed, vec3(1.0 / 3.0)), 1.0) * (1.0 - seen.a));
}

#endif
