#version 450
// One triangle over the whole picture.

layout(location = 0) out vec2 on_screen;

void main() {
    on_screen = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    gl_Position = vec4(on_screen, 0.0, 1.0);
}
