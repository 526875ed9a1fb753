#version 450
// Filters an equirectangular environment into one level of a cube, with the GGX lobe of that level's roughness.
//
// Each sample reads the source level whose texels are as large as the sample's share of the lobe: Krivanek and
// Colbert, "Real-time Shading with Filtered Importance Sampling" (2008).

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1, rgba16f) writeonly uniform image2DArray faces;
layout(push_constant) uniform Level { float roughness; uint samples; uint size; uint source_width; } level;

const float PI = 3.14159265;

// `texel.z` is the face, in Vulkan's order: +X, -X, +Y, -Y, +Z and -Z.
vec3 texel_direction(uvec3 texel) {
    vec2 at = (vec2(texel.xy) + 0.5) / float(level.size) * 2.0 - 1.0;
    float side = (texel.z & 1u) == 0u ? 1.0 : -1.0;
    if (texel.z < 2u) return vec3(side, -at.y, -side * at.x);
    if (texel.z < 4u) return vec3(at.x, side, side * at.y);
    return vec3(side * at.x, -at.y, side);
}

// The middle of the picture lies toward -Z. `angle` is the width of the patch to average, in radians.
vec3 radiance(vec3 direction, float angle) {
    vec2 uv = vec2(atan(direction.x, -direction.z) / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
    return textureLod(source, uv, log2(angle * float(level.source_width) / (2.0 * PI))).rgb;
}

// What a mirror of the level's roughness shows to an eye that looks along its normal.
vec3 lobe_average(vec3 normal) {
    vec3 tangent = normalize(cross(abs(normal.y) < 0.999 ? vec3(0, 1, 0) : vec3(1, 0, 0), normal));
    mat3 frame = mat3(tangent, cross(normal, tangent), normal);
    float alpha2 = pow(level.roughness, 4.0);
    // The share of the facets that reflect from above the horizon; no sample is spent on the others.
    float useful = 1.0 / (1.0 + alpha2);
    vec4 sum = vec4(0.0);
    for (uint index = 0u; index < level.samples; index++) {
        // Choose a facet by the inverse of GGX's distribution. `facet2` is its squared cosine with the normal.
        float share = (float(index) + 0.5) / float(level.samples) * useful;
        float facet2 = (1.0 - share) / (1.0 + (alpha2 - 1.0) * share);
        // The ray that it reflects. From one sample to the next it turns by the golden angle.
        float height = 2.0 * facet2 - 1.0;
        float around = fract(float(index) * 0.38196601) * 2.0 * PI;
        vec3 direction = frame * vec3(vec2(cos(around), sin(around)) * sqrt(max(1.0 - height * height, 0.0)), height);
        // The likelier that ray is, the less of the sphere it stands for. The patches are made a little wide, to overlap.
        float spread = facet2 * (alpha2 - 1.0) + 1.0;
        float density = alpha2 / (4.0 * PI * spread * spread) / useful;
        sum += vec4(radiance(direction, 1.3 * inversesqrt(float(level.samples) * density)), 1.0) * height;
    }
    return sum.rgb / sum.a;
}

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    if (max(texel.x, texel.y) >= level.size) return;
    vec3 direction = normalize(texel_direction(texel));
    vec3 light = level.samples == 0u ? radiance(direction, 0.5 * PI / float(level.size)) : lobe_average(direction);
    imageStore(faces, ivec3(texel), vec4(light, 1.0));
}
