//! What a model knows of itself as a unit of the Recoil engine.

use glam::Vec3;

use crate::Model;

/// What the Recoil engine knows of a unit besides its geometry. Positions and lengths are in engine axes and units.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct RecoilProperties {
    /// `tex1`: the colour texture, whose alpha masks the team colour. Empty when there is none.
    pub tex1: String,
    /// `tex2`: the texture whose red glows, green shines and alpha cuts out. Empty when there is none.
    pub tex2: String,
    /// `midpos`. By default, the centre of `mins` and `maxs`.
    pub mid_position: Vec3,
    /// `mins`. By default, the low corner of the rest pose.
    pub mins: Vec3,
    /// `maxs`. By default, the high corner of the rest pose.
    pub maxs: Vec3,
    /// `height`. By default, the extent of `mins` and `maxs` in Y.
    pub height: f32,
    /// `radius`. By default, half the diagonal of `mins` and `maxs`.
    pub radius: f32,
    /// `fliptextures`: the engine turns the textures over, unless they are DDS, which it always turns.
    pub flip_textures: bool,
    /// `invertteamcolor`: the team colour shows where the alpha of `tex1` is low.
    pub invert_team_color: bool,
    /// `s3ocompat`: the source's (x, y, z) became (-x, z, y), and not (x, z, -y).
    pub s3o_compat: bool,
}

impl Model {
    /// The unit's properties, if it was loaded with [`Profile::Recoil`](crate::Profile::Recoil).
    pub fn recoil(&self) -> Option<&RecoilProperties> {
        self.notes.recoil.as_ref()
    }
}
