#version 450
#extension GL_GOOGLE_include_directive : require
#define SCENE_SAMPLER sampler2D
#include "output.glsl"
