//! Simple solids, centred on the origin, with normals, UVs and tangents.
//!
//! Sizes are in metres and should be positive. Round shapes stand along Y, and `segments` is the number of edges
//! around them, clamped to 3..=1024. Seen from outside, an image is upright and not mirrored.
//!
//! ```
//! use rigwork_scene::{Material, Mesh, ModelBuilder, Node, NodePart, shapes};
//!
//! let mut builder = ModelBuilder::new();
//! let mesh = builder.add_mesh(Mesh::new(shapes::sphere(0.5, 32))?);
//! let material = builder.add_material(Material::new("rubber"));
//! builder.add_node(Node::new("ball").with_part(NodePart::new(mesh, material)));
//! assert_eq!(builder.build()?.bounds().max.y, 0.5);
//! # Ok::<(), rigwork_scene::Error>(())
//! ```

mod flat;
mod round;

use glam::{Vec2, Vec3};

pub use flat::{cuboid, plane};
pub use round::{capsule, cone, cylinder, sphere};

use crate::Geometry;

/// The most edges along one side of a shape, which keeps the largest near a million vertices.
const MOST_SEGMENTS: u32 = 1024;

struct Vertex {
    position: Vec3,
    normal: Vec3,
    /// The direction in which U grows.
    tangent: Vec3,
    uv: Vec2,
}

fn empty_shape(name: &str) -> Geometry {
    Geometry { name: name.to_owned(), indices: Some(Vec::new()), uv_sets: vec![Vec::new()], ..Geometry::default() }
}

/// Adds a grid of quads whose columns run to the right and whose rows run down, seen from the front.
fn add_grid(shape: &mut Geometry, columns: u32, rows: u32, vertex_at: impl Fn(u32, u32) -> Vertex) {
    let first = shape.positions.len() as u32;
    let cells = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    for (column, row) in cells(columns + 1, rows + 1) {
        let Vertex { position, normal, tangent, uv } = vertex_at(column, row);
        shape.positions.push(position.into());
        shape.normals.push(normal.into());
        shape.tangents.push(tangent.extend(1.0).into());
        shape.uv_sets[0].push(uv.into());
    }
    for (column, row) in cells(columns, rows) {
        let top = first + row * (columns + 1) + column;
        let bottom = top + columns + 1;
        for triangle in [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]] {
            // At a pole, half of each quad has no area.
            let [a, b, c] = triangle.map(|vertex| shape.positions[vertex as usize]);
            if a != b && b != c && c != a {
                shape.indices.get_or_insert_default().extend(triangle);
            }
        }
    }
}
