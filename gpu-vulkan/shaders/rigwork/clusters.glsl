// Lists the punctual lights that may reach a point. src/light/clusters.rs says how they are sorted into clusters.
//
//     RigworkLightWalk walk = rigwork_lights_at(position);
//     RigworkLight light;
//     uint tile;
//     while (rigwork_next_light(walk, light, tile)) { ... }
#ifndef RIGWORK_CLUSTERS
#define RIGWORK_CLUSTERS

#include "bindings.glsl"

struct RigworkListedLight {
    RigworkLight light;
    uint shadow_tile;
};

layout(set = 0, binding = 12, std430) readonly buffer RigworkLightList { RigworkListedLight rigwork_light_list[]; };
layout(set = 0, binding = 13, std430) readonly buffer RigworkLightMasks { uint rigwork_light_masks[]; };

struct RigworkLightWalk {
    // Where the masks of the cluster's column, row and slice start.
    uvec3 masks;
    uint next_word;
    uint end_word;
    // Of the word before the next, the lights that are still to come.
    uint bits;
};

RigworkLightWalk rigwork_lights_at(vec3 position) {
    const uint SIDE = uint(RIGWORK_CLUSTER_SIDE);

    // The point's column, row and slice. Slices grow with the square of their number.
    vec4 seen = rigwork_frame.to_clusters * vec4(position, 1.0);
    vec2 across = (seen.xy / max(seen.w, 1e-20) * 0.5 + 0.5) * float(SIDE);
    float deep = (seen.z - rigwork_frame.cluster_depths.x) * rigwork_frame.cluster_depths.y;
    uvec3 cell = uvec3(clamp(vec3(across, sqrt(max(deep, 0.0)) * float(SIDE)), 0.0, float(SIDE - 1u)));

    // The masks follow a range of words for each slice.
    uint ranges = rigwork_frame.first_light_mask;
    uvec3 masks = ranges + 2u * SIDE + (cell + uvec3(0u, SIDE, 2u * SIDE)) * rigwork_frame.light_words;
    return RigworkLightWalk(masks, rigwork_light_masks[ranges + 2u * cell.z], rigwork_light_masks[ranges + 2u * cell.z + 1u], 0u);
}

bool rigwork_next_light(inout RigworkLightWalk walk, out RigworkLight light, out uint shadow_tile) {
    // Go on to a word that has a light in all three masks.
    while (walk.bits == 0u && walk.next_word < walk.end_word) {
        uvec3 at = walk.masks + walk.next_word++;
        walk.bits = rigwork_light_masks[at.x] & rigwork_light_masks[at.y] & rigwork_light_masks[at.z];
    }
    if (walk.bits == 0u) return false;

    // Take its lowest bit.
    uint index = rigwork_frame.first_light + 32u * (walk.next_word - 1u) + uint(findLSB(walk.bits));
    walk.bits &= walk.bits - 1u;
    light = rigwork_light_list[index].light;
    shadow_tile = rigwork_light_list[index].shadow_tile;
    return true;
}

#endif
