// A Mat3x4 is three rows, which WGSL reads as three columns. So the point goes on the left of a product.

struct Item { record: u32, matrix: u32, weights: u32, paint: u32 }

@group(0) @binding(0) var<storage> to_clip: mat4x4f;
@group(0) @binding(1) var<storage> placements: array<mat3x4f>;
@group(0) @binding(2) var<storage> palettes: array<mat3x4f>;
@group(0) @binding(3) var<storage> items: array<Item>;

@group(1) @binding(0) var<storage> base_color: vec4f;
@group(1) @binding(1) var base_texture: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) joints: vec4u,
    @location(3) shares: vec4f,
}

struct Fragment { @builtin(position) clip: vec4f, @location(0) world: vec3f, @location(1) uv: vec2f }

@vertex
fn place(vertex: Vertex, @builtin(instance_index) index: u32) -> Fragment {
    let item = items[index];
    var posed = vec3f();
    for (var influence = 0; influence < 4; influence++) {
        posed += vertex.shares[influence] * (vec4f(vertex.position, 1) * palettes[item.matrix + vertex.joints[influence]]);
    }
    let world = vec4f(posed, 1) * placements[item.record];
    return Fragment(to_clip * vec4f(world, 1), world, vertex.uv);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(fragment.world), dpdx(fragment.world)));
    let light = 0.25 + 0.75 * max(dot(normal, normalize(vec3f(1, 2, 2))), 0);
    return vec4f(base_color.rgb * textureSample(base_texture, base_sampler, fragment.uv).rgb * light, 1);
}
