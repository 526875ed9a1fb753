//! SIMD skeletal and morph animation for crowds: sampling, blending, IK and skinning.
