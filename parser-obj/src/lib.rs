//! A fast, tolerant Wavefront OBJ and MTL parser with no dependencies.
