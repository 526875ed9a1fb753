// How a surface with layers answers the sun, punctual lights and the environment.
//
// From the top: a coat, a sheen, the mirror-like reflection that a film may colour, and under it whatever is not metal:
// diffuse reflection, diffuse transmission and clear transmission. Each takes its share of the light from those below,
// as its KHR_materials_* specification says.
#ifndef RIGWORK_LAYERED_LIGHT
#define RIGWORK_LAYERED_LIGHT

#include "layers.glsl"
#include "sheen.glsl"
#include "thin_film.glsl"

float rigwork_largest(vec3 color) { return max(color.r, max(color.g, color.b)); }

// All that depends on the eye and not on the light. The shares of layers that a pipeline lacks are constants.
struct RigworkStack {
    vec3 toward_eye;
    float facing;
    // A non-metal's reflectance head on and at the horizon.
    vec3 head_on;
    float horizon;
    // The share that a film covers, and its reflectance over a non-metal and over a metal.
    float film;
    vec3 film_on_dielectric;
    vec3 film_on_metal;
    // The share that the coat reflects, and that white fibres would.
    float coat;
    float sheen;
    // The share that the coat and the sheen let through.
    float uncovered;
    // The colours that a non-metal scatters back, scatters through and lets straight through.
    vec3 diffuse;
    vec3 translucent;
    vec3 clear;
};

RigworkStack rigwork_stack(RigworkSurface surface, RigworkLayers layers) {
    RigworkStack stack;
    stack.toward_eye = rigwork_toward_eye(surface.position);
    stack.facing = clamp(dot(surface.normal, stack.toward_eye), 0.0, 1.0);

    // The bare surface.
    stack.head_on = vec3(RIGWORK_DIELECTRIC);
    stack.horizon = 1.0;
    if (rigwork_shades(RIGWORK_FEATURE_SPECULAR)) {
        float amplitude = (layers.ior - 1.0) / (layers.ior + 1.0);
        stack.head_on = min(amplitude * amplitude * layers.specular_color, 1.0) * layers.specular;
        stack.horizon = layers.specular;
    }

    // The film on it.
    stack.film = 0.0;
    stack.film_on_dielectric = stack.film_on_metal = vec3(0.0);
    if (rigwork_shades(RIGWORK_FEATURE_IRIDESCENCE) && min(layers.iridescence, layers.iridescence_thickness) > 0.0) {
        float ior = layers.iridescence_ior, thickness = layers.iridescence_thickness;
        stack.film = layers.iridescence;
        stack.film_on_dielectric = rigwork_thin_film(stack.head_on, ior, thickness, stack.facing);
        stack.film_on_metal = rigwork_thin_film(surface.base_color.rgb, ior, thickness, stack.facing);
    }

    // What lies over it.
    stack.coat = stack.sheen = 0.0;
    if (rigwork_shades(RIGWORK_FEATURE_CLEARCOAT)) {
        float schlick = rigwork_schlick(abs(dot(layers.clearcoat_normal, stack.toward_eye)));
        stack.coat = layers.clearcoat * mix(RIGWORK_DIELECTRIC, 1.0, schlick);
    }
    if (rigwork_shades(RIGWORK_FEATURE_SHEEN)) stack.sheen = rigwork_sheen_albedo(layers.sheen_roughness, stack.facing);
    stack.uncovered = (1.0 - stack.coat) * (1.0 - stack.sheen * rigwork_largest(layers.sheen_color));

    // What lies under it.
    float clear = rigwork_uses(RIGWORK_FEATURE_TRANSMISSION) ? layers.transmission : 0.0;
    float translucent = rigwork_shades(RIGWORK_FEATURE_DIFFUSE_TRANSMISSION) ? layers.diffuse_transmission : 0.0;
    stack.diffuse = surface.base_color.rgb * (1.0 - translucent) * (1.0 - clear);
    stack.translucent = layers.diffuse_transmission_color * layers.attenuation * translucent * (1.0 - clear);
    stack.clear = surface.base_color.rgb * layers.attenuation * clear;
    return stack;
}

// A non-metal's reflectance where the eye meets a facet at this cosine.
vec3 rigwork_dielectric_fresnel(RigworkStack stack, float cosine) {
    vec3 bare = mix(stack.head_on, vec3(stack.horizon), rigwork_schlick(cosine));
    return mix(bare, stack.film_on_dielectric, stack.film);
}

// The share of the light that reaches what is under the reflection, where a non-metal reflects `fresnel`.
float rigwork_entering(RigworkSurface surface, RigworkStack stack, vec3 fresnel) {
    return max(1.0 - rigwork_largest(fresnel), 0.0) * (1.0 - surface.metallic) * stack.uncovered;
}

// Roughness blurs what is seen through a surface only as far as the surface bends light: not at all at an index of 1.
float rigwork_transmission_blur(float ior) { return ior == 0.0 ? 1.0 : clamp(2.0 * ior - 2.0, 0.0, 1.0); }

// GGX with a greater roughness along the direction of the anisotropy.
float rigwork_stretched_microfacets(RigworkSurface surface, RigworkLayers layers, vec3 toward_eye, vec3 toward_light) {
    vec3 across = rigwork_unit(cross(surface.normal, layers.anisotropy_direction));
    mat3 axes = mat3(cross(across, surface.normal), across, surface.normal);
    float roughness = max(surface.roughness, RIGWORK_LEAST_ROUGHNESS);
    float alpha = roughness * roughness;
    vec3 stretch = vec3(mix(alpha, 1.0, layers.anisotropy * layers.anisotropy), alpha, 1.0);

    vec3 eye = toward_eye * axes, light = toward_light * axes;
    vec3 slope = rigwork_unit(eye + light) / stretch;
    float spread = max(dot(slope, slope), 1e-6);
    float distribution = 1.0 / (RIGWORK_PI * stretch.x * stretch.y * spread * spread);
    float masking = abs(light.z) * length(eye * stretch) + abs(eye.z) * length(light * stretch);
    return distribution * 0.5 / max(masking, 1e-6);
}

// The share of a light's illuminance that leaves toward the eye, from either side of the surface.
vec3 rigwork_scatter(RigworkSurface surface, RigworkLayers layers, RigworkStack stack, vec3 toward_light) {
    // A light behind the surface meets the same facets as its mirror image in front.
    float height = dot(surface.normal, toward_light);
    vec3 in_front = toward_light - 2.0 * min(height, 0.0) * surface.normal;
    vec3 halfway = rigwork_unit(stack.toward_eye + in_front);
    float front = clamp(height, 0.0, 1.0), back = clamp(-height, 0.0, 1.0);
    float facet = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float on_facet = dot(stack.toward_eye, halfway);

    // The mirror-like reflection.
    float specular = rigwork_shades(RIGWORK_FEATURE_ANISOTROPY) && layers.anisotropy > 0.0
        ? rigwork_stretched_microfacets(surface, layers, stack.toward_eye, in_front)
        : rigwork_microfacets(surface.roughness, front, stack.facing, facet);
    vec3 fresnel = rigwork_dielectric_fresnel(stack, on_facet);
    vec3 metal = mix(surface.base_color.rgb, vec3(1.0), rigwork_schlick(on_facet));
    metal = mix(metal, stack.film_on_metal, stack.film);
    vec3 light = mix(fresnel, metal, surface.metallic) * specular * front * stack.uncovered;

    // What lies under it.
    vec3 body = (stack.diffuse * front + stack.translucent * back) / RIGWORK_PI;
    if (rigwork_uses(RIGWORK_FEATURE_TRANSMISSION)) {
        float roughness = surface.roughness * sqrt(rigwork_transmission_blur(layers.ior));
        body += stack.clear * rigwork_microfacets(roughness, back, stack.facing, facet) * back;
    }
    light += body * rigwork_entering(surface, stack, fresnel);

    // What lies over it.
    if (rigwork_shades(RIGWORK_FEATURE_SHEEN)) {
        float fibres = rigwork_fibres(layers.sheen_roughness, front, stack.facing, facet);
        light += layers.sheen_color * fibres * front * (1.0 - stack.coat);
    }
    if (rigwork_shades(RIGWORK_FEATURE_CLEARCOAT)) {
        mat3 directions = mat3(toward_light, stack.toward_eye, rigwork_unit(stack.toward_eye + toward_light));
        vec3 cosines = clamp(layers.clearcoat_normal * directions, 0.0, 1.0);
        float coat = rigwork_microfacets(layers.clearcoat_roughness, cosines.x, cosines.y, cosines.z);
        light += stack.coat * coat * cosines.x;
    }
    return light;
}

// Fine grooves mirror the environment as a cylinder along them would, so the normal leans toward that cylinder's.
// McAuley, "Rendering the World of Far Cry 4" (2015).
vec3 rigwork_grooved_normal(RigworkSurface surface, RigworkLayers layers, vec3 toward_eye) {
    if (!rigwork_shades(RIGWORK_FEATURE_ANISOTROPY)) return surface.normal;
    vec3 groove = rigwork_unit(cross(surface.normal, layers.anisotropy_direction));
    vec3 cylinder = rigwork_unit(toward_eye - groove * dot(groove, toward_eye));
    float kept = 1.0 - layers.anisotropy * (1.0 - surface.roughness);
    return rigwork_unit(mix(cylinder, surface.normal, kept * kept * kept * kept));
}

vec3 rigwork_layered_ambient(RigworkSurface surface, RigworkLayers layers, RigworkStack stack) {
    // The shares that one bounce and the later ones reflect, of a non-metal and of a metal.
    vec2 split = rigwork_split_sum(surface.roughness, stack.facing);
    vec3 color = surface.base_color.rgb;
    vec3 dielectric = max(stack.head_on * split.x + stack.horizon * split.y, 0.0);
    dielectric = mix(dielectric, stack.film_on_dielectric * (split.x + split.y), stack.film);
    vec3 metal = mix(max(color * split.x + split.y, 0.0), stack.film_on_metal * (split.x + split.y), stack.film);
    vec3 later_dielectric = rigwork_later_bounces(dielectric, stack.head_on, split);
    vec3 later = mix(later_dielectric, rigwork_later_bounces(metal, color, split), surface.metallic);

    // The mirror-like reflection.
    vec3 around = rigwork_surroundings(surface.normal, 1.0);
    vec3 normal = rigwork_grooved_normal(surface, layers, stack.toward_eye);
    vec3 mirrored = rigwork_mirrored(normal, stack.toward_eye, surface.roughness);
    vec3 light = (mix(dielectric, metal, surface.metallic) * mirrored + later * around) * stack.uncovered;

    // What lies under it.
    vec3 body = stack.diffuse * around;
    if (rigwork_shades(RIGWORK_FEATURE_DIFFUSE_TRANSMISSION)) {
        body += stack.translucent * rigwork_surroundings(-surface.normal, 1.0);
    }
    light += body * rigwork_entering(surface, stack, dielectric + later_dielectric);

    // What lies over it.
    if (rigwork_shades(RIGWORK_FEATURE_SHEEN)) {
        // Fibres gather light from a wide ring, however straight they stand.
        vec3 gathered = rigwork_mirrored(surface.normal, stack.toward_eye, mix(0.5, 1.0, layers.sheen_roughness));
        light += layers.sheen_color * stack.sheen * gathered * (1.0 - stack.coat);
    }
    if (rigwork_shades(RIGWORK_FEATURE_CLEARCOAT)) {
        light += stack.coat * rigwork_mirrored(layers.clearcoat_normal, stack.toward_eye, layers.clearcoat_roughness);
    }
    return light * surface.occlusion * rigwork_openness();
}

// A surface that passes light is lit from behind too. Its shadow is then looked up where the light went in.
float rigwork_layered_sunlit(RigworkSurface surface, RigworkLayers layers) {
    bool passes = rigwork_uses(RIGWORK_FEATURE_TRANSMISSION) || rigwork_shades(RIGWORK_FEATURE_DIFFUSE_TRANSMISSION);
    bool behind = passes && dot(surface.geometry_normal, rigwork_frame.toward_sun) < 0.0;
    vec3 position = surface.position + rigwork_frame.toward_sun * (behind ? layers.thickness : 0.0);
    return rigwork_sunlit(position, behind ? -surface.geometry_normal : surface.geometry_normal);
}

// All the light that leaves toward the eye, before exposure, except for the scene that shows through.
vec3 rigwork_light(RigworkSurface surface, RigworkLayers layers) {
    RigworkStack stack = rigwork_stack(surface, layers);
    vec3 sun = rigwork_frame.sun_color * rigwork_layered_sunlit(surface, layers);
    vec3 light = surface.emissive * (1.0 - stack.coat);
    light += sun * rigwork_scatter(surface, layers, stack, rigwork_frame.toward_sun);
    if (rigwork_has(RIGWORK_ENVIRONMENT)) light += rigwork_layered_ambient(surface, layers, stack);
    if (rigwork_has(RIGWORK_LIGHTS)) {
        RigworkLightWalk walk = rigwork_lights_at(surface.position);
        RigworkLight lamp;
        uint tile;
        while (rigwork_next_light(walk, lamp, tile)) {
            vec4 toward_light = rigwork_toward_light(lamp, surface.position);
            // A surface that passes light is lit from behind too, and its shadow is looked up on that side.
            vec3 lit_side = faceforward(surface.geometry_normal, -toward_light.xyz, surface.geometry_normal);
            vec3 arriving = lamp.color_cone_offset.rgb * toward_light.w * rigwork_lit_in_tile(tile, surface.position, lit_side);
            light += arriving * rigwork_scatter(surface, layers, stack, toward_light.xyz);
        }
    }
    return light;
}

#endif
