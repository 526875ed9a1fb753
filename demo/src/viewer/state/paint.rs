//! An instance's paint, held apart from it, so that it can be put back or laid on a new version of the model.

use std::collections::HashMap;

use rigwork_scene::{Geometry, Mesh, Model, ModelInstance, NodeId};

use crate::Result;

#[derive(Default)]
pub struct Paint(Vec<PaintedPart>);

struct PaintedPart {
    node: NodeId,
    part: usize,
    /// The finest level, whose vertices `colors` counts.
    mesh: Mesh,
    /// Only the vertices whose colour is not the mesh's own.
    colors: Vec<(usize, [u8; 4])>,
}

impl Paint {
    pub fn of(instance: &ModelInstance) -> Self {
        if !instance.is_painted() {
            return Self::default();
        }
        let mut plain = instance.clone();
        plain.clear_paint();
        Self::between(&plain, instance)
    }

    /// The paint of `instance`, on the parts that merging `model` will give. The merge itself says where each vertex goes.
    pub fn once_merged(model: &Model, instance: &ModelInstance) -> Result<Self> {
        let mut plain = model.with_paint(&model.instance())?;
        let mut painted = model.with_paint(instance)?;
        plain.merge_static()?;
        painted.merge_static()?;
        Ok(Self::between(&plain.instance(), &painted.instance()))
    }

    /// Where the colours of `painted` differ from those of `plain`, which has the same parts.
    fn between(plain: &ModelInstance, painted: &ModelInstance) -> Self {
        let mut parts = Vec::new();
        for node in painted.nodes().iter() {
            let node_id = node.id();
            for part in 0..node.parts().len() {
                let Some(mesh) = finest_mesh(painted, node_id, part) else { continue };
                let Ok(before) = plain.vertex_colors(node_id, part) else { continue };
                let Ok(after) = painted.vertex_colors(node_id, part) else { continue };
                let changed =
                    after.into_iter().enumerate().filter(|(vertex, color)| before.get(*vertex) != Some(color));
                let colors: Vec<_> = changed.collect();
                if !colors.is_empty() {
                    parts.push(PaintedPart { node: node_id, part, mesh, colors });
                }
            }
        }
        Self(parts)
    }

    /// Makes it the only paint of `instance`, on the vertices that are still there. `successor` gives the node that
    /// has taken the place of a painted one.
    pub fn lay_on(&self, instance: &mut ModelInstance, successor: impl Fn(NodeId) -> Option<NodeId>) -> Result<()> {
        instance.clear_paint();
        for painted in &self.0 {
            let Some(node) = successor(painted.node) else { continue };
            let Some(mesh) = finest_mesh(instance, node, painted.part) else { continue };
            let mut colors = instance.vertex_colors(node, painted.part)?;
            painted.carry_to(mesh.geometry()?, &mut colors)?;
            instance.set_vertex_colors(node, painted.part, &colors)?;
        }
        Ok(())
    }
}

impl PaintedPart {
    /// Paints `colors`, which are those of `geometry`.
    fn carry_to(&self, geometry: &Geometry, colors: &mut [[u8; 4]]) -> Result<()> {
        let original = self.mesh.geometry()?;
        if original.positions == geometry.positions {
            for &(vertex, color) in &self.colors {
                colors[vertex] = color;
            }
            return Ok(());
        }
        // The vertices were reordered or edited, so each is known by where it is and which way it faces.
        let paint: HashMap<_, _> =
            self.colors.iter().map(|&(vertex, color)| (vertex_key(original, vertex), color)).collect();
        for (vertex, color) in colors.iter_mut().enumerate() {
            *color = *paint.get(&vertex_key(geometry, vertex)).unwrap_or(color);
        }
        Ok(())
    }
}

fn vertex_key(geometry: &Geometry, vertex: usize) -> [[u32; 3]; 2] {
    let normal = geometry.normals.get(vertex).copied().unwrap_or_default();
    [geometry.positions[vertex], normal].map(|vector| vector.map(f32::to_bits))
}

fn finest_mesh(instance: &ModelInstance, node: NodeId, part: usize) -> Option<Mesh> {
    let finest = instance.nodes().get(node).ok()?.parts().get(part)?.levels.iter().flatten().next()?;
    Some(instance.assets().meshes()[finest.mesh.index()].clone())
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rigwork_scene::{Brush, Material, ModelBuilder, Node, NodePart, PrimitiveMode, Transform};

    use super::*;

    const WHITE: [u8; 4] = [255; 4];
    const RED: [u8; 4] = [255, 0, 0, 255];
    const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

    /// Two nodes that draw one triangle, the second of them 5 m along X.
    fn twins(corners: [[f32; 3]; 3]) -> Model {
        let mut builder = ModelBuilder::new();
        let mesh = builder.add_mesh(Mesh::new(Geometry::new(PrimitiveMode::Triangles, corners.into())).unwrap());
        let part = NodePart::new(mesh, builder.add_material(Material::new("")));
        for x in [0.0, 5.0] {
            let place = Transform::from_translation(Vec3::X * x);
            builder.add_node(Node::new("").with_transform(place).with_part(part.clone()));
        }
        builder.build().unwrap()
    }

    fn with_a_red_corner(model: &Model) -> ModelInstance {
        let mut instance = model.instance();
        instance.paint(&Brush::new(Vec3::X * 6.0, 0.1, [1.0, 0.0, 0.0, 1.0])).unwrap();
        instance
    }

    #[test]
    fn paint_follows_vertices_that_are_reordered() {
        let paint = Paint::of(&with_a_red_corner(&twins(TRIANGLE)));
        let mut reordered = twins([TRIANGLE[1], TRIANGLE[2], TRIANGLE[0]]).instance();
        paint.lay_on(&mut reordered, Some).unwrap();
        assert_eq!(reordered.vertex_colors(NodeId::new(0), 0).unwrap(), [WHITE; 3]);
        assert_eq!(reordered.vertex_colors(NodeId::new(1), 0).unwrap(), [RED, WHITE, WHITE]);
    }

    #[test]
    fn paint_follows_vertices_that_are_merged() {
        let mut model = twins(TRIANGLE);
        let paint = Paint::once_merged(&model, &with_a_red_corner(&model)).unwrap();
        model.merge_static().unwrap();
        let mut merged = model.instance();
        paint.lay_on(&mut merged, Some).unwrap();
        assert_eq!(merged.vertex_colors(NodeId::new(2), 0).unwrap(), [WHITE, WHITE, WHITE, WHITE, RED, WHITE]);
    }
}
