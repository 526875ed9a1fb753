//! View, inspect, render, convert and script glTF and OBJ models.
