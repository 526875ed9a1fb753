//! 3D models, cheap instances and scenes, with glTF and OBJ import and GLB export.
