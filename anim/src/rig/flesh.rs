//! How much each joint carries: a radius around its vertices, for ranking joints and for measuring a clip's error.

use std::collections::HashSet;

use rigwork_scene::{Aabb, Assets, Mat3x4, NodeRef, Nodes};

/// Radii about each node's origin, in its own space, by node id. Hidden parts count, since an instance may show them.
pub(super) struct Flesh {
    /// Around the vertices that the node moves itself.
    pub own: Vec<f32>,
    /// Around those of its whole branch, at rest.
    pub branch: Vec<f32>,
}

impl Flesh {
    pub fn new(nodes: &Nodes, assets: &Assets) -> Self {
        // A skinned mesh counts for its joints, and any other for the node that has it.
        let mut own = vec![0.0_f32; nodes.id_count()];
        let mut measured_skins = HashSet::new();
        for node in nodes.iter() {
            let mut rigid = Aabb::EMPTY;
            for part in node.parts() {
                for level in part.levels.iter().flatten() {
                    let mesh = &assets.meshes()[level.mesh.index()];
                    let Some(skin) = part.skin.filter(|_| mesh.joint_count() > 0) else {
                        rigid = rigid.union(mesh.bounds());
                        continue;
                    };
                    if measured_skins.insert((skin, level.mesh)) {
                        let skin = &assets.skins()[skin.index()];
                        for ((joint, to_joint), bounds) in
                            skin.joints.iter().zip(&skin.inverse_binds).zip(mesh.joint_bounds())
                        {
                            own[joint.index()] = own[joint.index()].max(radius(bounds, to_joint));
                        }
                    }
                }
            }
            own[node.id().index()] = own[node.id().index()].max(radius_of_copies(&node, &rigid));
        }

        // Children first, each hands its radius up to its parent.
        let mut branch = own.clone();
        let order: Vec<_> = nodes.parents_first().collect();
        for node in order.iter().rev() {
            let below = branch[node.id().index()];
            if let Some(parent) = node.parent().filter(|_| below > 0.0) {
                let reach = node.local().translation().length() + node.local().max_stretch() * below;
                branch[parent.index()] = branch[parent.index()].max(reach);
            }
        }
        Self { own, branch }
    }
}

fn radius_of_copies(node: &NodeRef, bounds: &Aabb) -> f32 {
    if node.copies().is_empty() {
        return radius(bounds, &Mat3x4::IDENTITY);
    }
    node.copies().iter().map(|&copy| radius(bounds, &copy.into())).fold(0.0, f32::max)
}

/// How far from the origin `matrix` takes any point of `bounds`.
fn radius(bounds: &Aabb, matrix: &Mat3x4) -> f32 {
    if bounds.is_empty() {
        return 0.0;
    }
    bounds.corners().into_iter().map(|corner| matrix.transform_point(corner).length()).fold(0.0, f32::max)
}
