//! A fast, validating glTF 2.0 and GLB parser.
