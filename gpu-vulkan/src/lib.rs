//! A Vulkan renderer that draws crowds of skinned and morphed models in a few instanced draws.
