//! What a VRM file says about its character.
