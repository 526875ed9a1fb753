//! Morphs and skins an engine's own vertex arrays on the CPU, with no model and no Vulkan.

use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{
    DataError, Deformer, InfluenceSet, Mat3x4, MorphTarget, PreparedMorphs, PreparedSkin, Transform, Vertices,
    VerticesMut,
};

fn main() -> Result<(), DataError> {
    // Three vertices along a limb. The middle one is shared by both joints, and has a muscle to flex.
    let positions = [[0.0, 0.1, 0.0], [1.0, 0.1, 0.0], [2.0, 0.1, 0.0]];
    let normals = [[0.0, 1.0, 0.0]; 3];
    let weights = vec![[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let flex = MorphTarget::new("flex", vec![[0.0; 3], [0.0, 0.2, 0.0], [0.0; 3]]);

    // Once for each mesh.
    let skin = PreparedSkin::new(&[InfluenceSet { joints: vec![[0, 1, 0, 0]; 3], weights }])?;
    let morphs = PreparedMorphs::new(positions.len(), &[flex])?;
    let mut deformer = Deformer::new();
    let [mut morphed, mut posed_positions, mut posed_normals] = [[[0.0; 3]; 3]; 3];

    // Each frame.
    let elbow = Transform { rotation: Quat::from_rotation_z(1.0), ..Transform::from_translation(Vec3::X) };
    let palette = [Mat3x4::IDENTITY, Mat3x4::from(elbow) * Mat3x4::from_translation(-Vec3::X)];
    let rest = Vertices { positions: &positions, normals: &normals, tangents: &[] };
    deformer.morph(&morphs, &[0.5], rest, VerticesMut { positions: &mut morphed, ..VerticesMut::default() })?;
    let out = VerticesMut { positions: &mut posed_positions, normals: &mut posed_normals, tangents: &mut [] };
    deformer.skin(&skin, &palette, Vertices { positions: &morphed, ..rest }, out)?;

    for (position, normal) in posed_positions.iter().zip(posed_normals) {
        println!("at {position:.2?}, facing {normal:.2?}");
    }
    Ok(())
}
