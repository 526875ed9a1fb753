//! Compares Rigwork's triangles with tobj's, corner by corner and exactly.
//!
//! tobj cuts every polygon as a fan, even a concave one, so within a polygon the corners may come in any order.

use rigwork_obj::Obj;

/// Position, texture coordinate and normal.
type Vertex<'a> = [Option<&'a [f32]>; 3];

pub fn same_triangles(ours: &Obj, theirs: &[tobj::Model]) -> bool {
    let mut our_corners = ours.triangles().corners(0..ours.triangles().len()).map(|corner| {
        [
            element(ours.positions().as_flattened(), 3, corner.position),
            element(ours.texcoords().as_flattened(), 2, corner.texcoord),
            element(ours.normals().as_flattened(), 3, corner.normal),
        ]
    });
    let mut their_corners = theirs.iter().flat_map(|model| their_corners(&model.mesh));
    let mut polygons = ours.polygons().peekable();
    let mut first = 0;
    while first < ours.triangles().len() {
        let count = polygons.next_if(|polygon| polygon.start == first).map_or(3, |polygon| polygon.len());
        let a: Vec<_> = our_corners.by_ref().take(count).collect();
        let b: Vec<_> = their_corners.by_ref().take(count).collect();
        if a != b && (count == 3 || !a.iter().all(|it| b.contains(it)) || !b.iter().all(|it| a.contains(it))) {
            return false;
        }
        first += count;
    }
    their_corners.next().is_none()
}

fn their_corners(mesh: &tobj::Mesh) -> impl Iterator<Item = Vertex<'_>> {
    mesh.indices.iter().enumerate().map(|(corner, &position)| {
        let index = |own: &[u32]| own.get(corner).copied().unwrap_or(position);
        [
            element(&mesh.positions, 3, position),
            element(&mesh.texcoords, 2, index(&mesh.texcoord_indices)),
            element(&mesh.normals, 3, index(&mesh.normal_indices)),
        ]
    })
}

fn element(values: &[f32], width: usize, index: u32) -> Option<&[f32]> {
    values.chunks_exact(width).nth(index as usize)
}
