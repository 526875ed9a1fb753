#version 450
#extension GL_GOOGLE_include_directive : require
// Bricks that look wet where the red channel is painted. The instance's user id picks the bricks' shades, and the
// first number of its user data says how soaked it is.
#include "rigwork/fragment.glsl"

float random(vec2 cell) {
    uint bits = (uint(cell.x + 64.0) * 73u + uint(cell.y + 64.0) * 9277u + rigwork_user_id() * 26699u) * 2654435761u;
    return float(((bits ^ (bits >> 15)) * 2246822519u) >> 8) / 16777216.0;
}

void main() {
    // The paint is data here, so it is not given to rigwork_surface as a colour.
    RigworkSurface surface = rigwork_surface(vec4(1.0));

    vec2 grid = rigwork_uv0() * vec2(6.0, 14.0);
    grid.x += 0.5 * mod(floor(grid.y), 2.0);
    vec2 inside = fract(grid) - 0.5;
    vec2 edge = smoothstep(vec2(0.43, 0.35), vec2(0.48, 0.46), abs(inside));
    float mortar = max(edge.x, edge.y), shade = random(floor(grid));
    surface.base_color.rgb = mix(surface.base_color.rgb * (0.7 + 0.6 * shade), vec3(0.4, 0.38, 0.34), mortar);
    vec2 slope = sign(inside) * edge * (1.0 - edge) * 2.0 + (vec2(shade, fract(shade * 17.0)) - 0.5) * 0.12;
    surface.normal = normalize(surface.normal + vec3(slope.x, -slope.y, 0.0));

    // Water fills the pores, which darkens and deepens the colour, and leaves a smooth film.
    float wet = smoothstep(0.2, 0.6, rigwork_vertex_color().r) * rigwork_user_data().x;
    surface.base_color.rgb = mix(surface.base_color.rgb, 0.6 * pow(surface.base_color.rgb, vec3(1.4)), wet);
    surface.roughness = mix(surface.roughness, 0.15, wet);
    rigwork_finish(surface);
}
