#version 450
#extension GL_GOOGLE_include_directive : require
#define SCENE_SAMPLER sampler2DMS
#include "output.glsl"
