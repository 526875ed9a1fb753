#version 450
// The edges that the wireframe setting draws over surfaces.

layout(location = 0) out vec4 target;

void main() {
    target = vec4(0.0, 0.01, 0.02, 0.85);
}
