//! Both parsers read the same tables.

use gltf::scene::Transform;
use rigwork_glb::{Accessor, BufferView, Document, Material, Mesh, Node, Semantic};

pub fn assert_same(ours: &Document<'_>, peer: &gltf::Document) {
    pairs(&ours.nodes, peer.nodes()).for_each(same_node);
    pairs(&ours.meshes, peer.meshes()).for_each(same_mesh);
    pairs(&ours.materials, peer.materials()).for_each(same_material);
    pairs(&ours.accessors, peer.accessors()).for_each(same_accessor);
    pairs(&ours.buffer_views, peer.views()).for_each(same_view);
}

fn pairs<T, P: ExactSizeIterator>(ours: &[T], peer: P) -> impl Iterator<Item = (&T, P::Item)> {
    assert_eq!(ours.len(), peer.len());
    ours.iter().zip(peer)
}

/// The peer rounds to `f64` first, and not always to the nearest, so the last bit may differ.
fn assert_near(ours: &[f32], peer: &[f32]) {
    let near = ours.iter().zip(peer).all(|(ours, peer)| (ours - peer).abs() <= f32::EPSILON * ours.abs());
    assert!(near && ours.len() == peer.len(), "{ours:?} is not {peer:?}");
}

fn same_node((ours, peer): (&Node<'_>, gltf::Node<'_>)) {
    assert_eq!(ours.name.as_deref(), peer.name());
    assert_eq!(ours.mesh.map(|mesh| mesh.get()), peer.mesh().map(|mesh| mesh.index()));
    assert!(ours.children.iter().map(|child| child.get()).eq(peer.children().map(|child| child.index())));
    match peer.transform() {
        Transform::Matrix { matrix } => assert_near(ours.matrix.as_deref().map_or(&[], |m| m), matrix.as_flattened()),
        Transform::Decomposed { translation, rotation, scale } => {
            assert_near(&ours.translation, &translation);
            assert_near(&ours.rotation, &rotation);
            assert_near(&ours.scale, &scale);
        }
    }
}

fn same_mesh((ours, peer): (&Mesh<'_>, gltf::Mesh<'_>)) {
    for (ours, peer) in pairs(&ours.primitives, peer.primitives()) {
        let positions = peer.get(&gltf::Semantic::Positions).map(|accessor| accessor.index());
        assert_eq!(ours.attributes.get(&Semantic::Position).map(|accessor| accessor.get()), positions);
        assert_eq!(ours.indices.map(|accessor| accessor.get()), peer.indices().map(|accessor| accessor.index()));
        assert_eq!(ours.material.map(|material| material.get()), peer.material().index());
    }
}

fn same_material((ours, peer): (&Material<'_>, gltf::Material<'_>)) {
    assert_eq!(ours.double_sided, peer.double_sided());
    assert_near(&ours.pbr.base_color_factor, &peer.pbr_metallic_roughness().base_color_factor());
}

fn same_accessor((ours, peer): (&Accessor<'_>, gltf::Accessor<'_>)) {
    assert_eq!(ours.buffer_view.map(|view| view.get()), peer.view().map(|view| view.index()));
    assert_eq!((ours.count as usize, ours.byte_offset as usize), (peer.count(), peer.offset()));
    assert_eq!(ours.shape.components() * ours.component_type.size(), peer.size());
}

fn same_view((ours, peer): (&BufferView<'_>, gltf::buffer::View<'_>)) {
    assert_eq!((ours.byte_offset as usize, ours.byte_length as usize), (peer.offset(), peer.length()));
}
