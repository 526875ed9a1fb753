//! Vertex colours of one instance, over meshes that stay shared.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use super::nearest::NearestPoints;
use crate::error::ensure;
use crate::{
    Aabb, Assets, DrawPart, Error, Geometry, Mat3x4, Mesh, MeshId, ModelInstance, NodeId, NodePart, Result, Stamp,
};

/// A sphere that paints the vertices inside it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// In world space.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
    /// Linear RGBA, from 0 to 1.
    pub color: [f32; 4],
    /// How far one stroke moves a vertex toward `color`, from 0 to 1.
    pub strength: f32,
    /// The outer share of the radius over which the strength eases to nothing; 0 gives a hard edge.
    pub falloff: f32,
    /// Which of red, green, blue and alpha it changes.
    pub channels: [bool; 4],
}

impl Brush {
    /// A brush at full strength on every channel, which fades over the outer half of its radius.
    pub fn new(center: Vec3, radius: f32, color: [f32; 4]) -> Self {
        Self { center, radius, color, strength: 1.0, falloff: 0.5, channels: [true; 4] }
    }

    fn reaches(&self, bounds: &Aabb) -> bool {
        self.center.max(bounds.min).min(bounds.max).distance(self.center) <= self.radius
    }

    /// How far one stroke moves a vertex at `point` toward the colour.
    fn coverage(&self, point: Vec3) -> f32 {
        // From zero at the rim to one at the centre. Across the falloff, a smoothstep eases it in.
        let depth = 1.0 - point.distance(self.center) / self.radius;
        let eased = match depth {
            _ if depth >= self.falloff.max(0.0) => 1.0,
            _ if depth > 0.0 => (depth / self.falloff).powi(2) * (3.0 - 2.0 * depth / self.falloff),
            _ => 0.0,
        };
        eased * self.strength.clamp(0.0, 1.0)
    }

    fn apply(&self, color: &mut [u8; 4], coverage: f32) {
        let target = Vec4::select(self.channels.into(), self.color.into(), dequantize(*color));
        *color = quantize(dequantize(*color).lerp(target, coverage));
    }
}

fn quantize(color: Vec4) -> [u8; 4] {
    (color * 255.0).round().to_array().map(|channel| channel as u8)
}

fn dequantize(color: [u8; 4]) -> Vec4 {
    Vec4::from_array(color.map(f32::from)) / 255.0
}

/// The colours that one node's copy of one mesh is drawn with, in place of the mesh's own.
#[derive(Debug, Clone)]
pub(super) struct Paint {
    /// Linear RGBA, one a vertex.
    colors: Vec<[u8; 4]>,
    painted_mesh: Stamp,
}

impl Paint {
    fn new(mesh: &Mesh, colors: Vec<[u8; 4]>) -> Self {
        Self { colors, painted_mesh: mesh.stamp() }
    }
}

impl ModelInstance {
    /// Its paint on `node`'s copy of `mesh`, unless there is none or the mesh was replaced since.
    #[inline]
    pub(crate) fn paint_on(&self, assets: &Assets, node: NodeId, mesh: MeshId) -> Option<&[[u8; 4]]> {
        let paint = self.overrides.as_ref()?.paint.get(&(node, mesh))?;
        (paint.painted_mesh == assets.meshes.get(mesh.index())?.stamp()).then_some(&paint.colors)
    }

    /// Whether any of its vertices were painted.
    #[inline]
    pub fn is_painted(&self) -> bool {
        self.overrides.as_ref().is_some_and(|overrides| !overrides.paint.is_empty())
    }

    /// Paints the vertices inside `brush`, as the nodes stand, at every level of detail. Paint starts from the mesh's
    /// own vertex colours, or white, and takes their place. A node's copies share their paint.
    ///
    /// Returns how many vertices it touched. For an instance that an animator poses without touching its nodes, use
    /// [`Scene::paint_animated`](crate::Scene::paint_animated).
    ///
    /// # Errors
    /// When the model has released its CPU copies.
    pub fn paint(&mut self, brush: &Brush) -> Result<usize> {
        let nodes = self.nodes.clone();
        self.paint_posed(brush, nodes.palette(), nodes.morph_weights())
    }

    pub(crate) fn paint_posed(
        &mut self,
        brush: &Brush,
        palette: impl Iterator<Item = Mat3x4>,
        weights: &[f32],
    ) -> Result<usize> {
        let assets = self.assets();
        let nodes = self.nodes.clone();
        let layout = nodes.layout();
        // Counting from the brush keeps the shape of what is far from the origin.
        let to_brush = Mat3x4::from_translation(-brush.center) * self.placement;
        let palette: Vec<Mat3x4> = palette.map(|slot| to_brush * slot).collect();
        let brush = &Brush { center: Vec3::ZERO, ..*brush };

        // Each of a node's meshes is painted once, however many levels draw it.
        let parts = (0..layout.level_count()).flat_map(|level| layout.parts(level));
        let distinct: BTreeMap<_, _> = parts.map(|part| ((part.node, part.mesh), part)).collect();
        let mut touched = 0;
        for part in distinct.into_values() {
            let mesh = &assets.meshes[part.mesh.index()];
            let weights = &weights[part.weights.clone()];

            // Keep the skin, or those of the copies, whose bounds the brush reaches.
            let is_near = |matrices: &&[Mat3x4]| {
                brush.reaches(&mesh.posed_bounds(part.skinned, matrices.iter().copied(), weights))
            };
            let copies = palette[part.palette.clone()].chunks(if part.skinned { usize::MAX } else { 1 });
            let near: Vec<Mat3x4> = copies.filter(is_near).flatten().copied().collect();
            if near.is_empty() {
                continue;
            }

            // Paint the vertices that it covers, over what they have now.
            let strokes = strokes(brush, part, mesh.geometry()?, &near, weights);
            if !strokes.is_empty() {
                let mut colors = self.current_colors(&assets, part.node, part.mesh)?;
                for &(vertex, coverage) in &strokes {
                    brush.apply(&mut colors[vertex], coverage);
                }
                self.overrides_mut().paint.insert((part.node, part.mesh), Paint::new(mesh, colors));
                touched += strokes.len();
            }
        }
        Ok(touched)
    }

    /// The linear RGBA vertex colours of a node's part at its finest level: its paint, else the mesh's own colours,
    /// else white. [`set_vertex_colors`](Self::set_vertex_colors) puts them back.
    ///
    /// # Errors
    /// When there is no such part, or the model has released its CPU copies.
    pub fn vertex_colors(&self, node: NodeId, part: usize) -> Result<Vec<[u8; 4]>> {
        let meshes = self.meshes_of(node, part)?;
        self.current_colors(&self.assets(), node, meshes[0])
    }

    /// Paints every vertex of a node's part, given for its finest level. At coarser levels each vertex takes the
    /// colour of the nearest one.
    ///
    /// # Errors
    /// When there is no such part, `colors` has not one entry a vertex, or the model has released its CPU copies.
    pub fn set_vertex_colors(&mut self, node: NodeId, part: usize, colors: &[[u8; 4]]) -> Result<()> {
        let assets = self.assets();
        let meshes = self.meshes_of(node, part)?;
        let finest = &assets.meshes[meshes[0].index()];
        let given = colors.len();
        let needed = finest.vertex_count();
        ensure!(given == needed, "part {part} of {node} has {needed} vertices, and {given} colours were given");
        let mut painted = vec![((node, meshes[0]), Paint::new(finest, colors.to_vec()))];
        if meshes.len() > 1 {
            let source = NearestPoints::new(search_points(finest.geometry()?, finest));
            for &id in meshes.iter().filter(|&&id| id != meshes[0]) {
                let mesh = &assets.meshes[id.index()];
                let nearest = search_points(mesh.geometry()?, finest).map(|point| source.nearest(point));
                let carried = nearest.map(|vertex| vertex.map_or([u8::MAX; 4], |vertex| colors[vertex]));
                painted.push(((node, id), Paint::new(mesh, carried.collect())));
            }
        }
        self.overrides_mut().paint.extend(painted);
        Ok(())
    }

    /// Removes all its paint.
    pub fn clear_paint(&mut self) {
        if self.is_painted() {
            self.overrides_mut().paint.clear();
        }
    }

    /// The part's meshes, finest first; one at least.
    fn meshes_of(&self, node: NodeId, part: usize) -> Result<Vec<MeshId>> {
        let meshes = |part: &NodePart| part.levels.iter().flatten().map(|level| level.mesh).collect::<Vec<_>>();
        let found = self.nodes.get(node)?.parts().get(part).map(meshes).filter(|meshes| !meshes.is_empty());
        found.ok_or_else(|| Error::not_found(format_args!("part {part} with a mesh")).at(node))
    }

    fn current_colors(&self, assets: &Assets, node: NodeId, mesh: MeshId) -> Result<Vec<[u8; 4]>> {
        if let Some(colors) = self.paint_on(assets, node, mesh) {
            return Ok(colors.to_vec());
        }
        let geometry = assets.meshes[mesh.index()].geometry()?;
        let own = |vertex| geometry.colors.get(vertex).map_or(Vec4::ONE, |&color| Vec4::from_array(color));
        Ok((0..geometry.positions.len()).map(own).map(quantize).collect())
    }
}

/// Each vertex lifted a hair along its normal, which tells apart the vertices that meet at a hard edge.
fn search_points(geometry: &Geometry, scale_of: &Mesh) -> impl Iterator<Item = Vec3> {
    /// As a share of the mesh's size: well above rounding, and well below the length of an edge.
    const LIFT: f32 = 1e-4;
    let lift = scale_of.bounds().size().max_element() * LIFT;
    let normal = |vertex: usize| geometry.normals.get(vertex).map_or(Vec3::ZERO, |&normal| Vec3::from(normal));
    geometry.positions.iter().enumerate().map(move |(vertex, &position)| Vec3::from(position) + normal(vertex) * lift)
}

/// The vertices that `brush` reaches, each with its coverage. `palette` leads to the brush's space.
fn strokes(
    brush: &Brush,
    part: &DrawPart,
    geometry: &Geometry,
    palette: &[Mat3x4],
    weights: &[f32],
) -> Vec<(usize, f32)> {
    let positions = geometry.morphed_positions(weights);
    let coverage = |vertex: usize, position: Vec3| {
        if part.skinned {
            let shares = geometry.influences_of(vertex);
            brush.coverage(shares.map(|(joint, weight)| palette[joint].transform_point(position) * weight).sum())
        } else {
            palette.iter().map(|copy| brush.coverage(copy.transform_point(position))).fold(0.0, f32::max)
        }
    };
    let covered = positions.into_iter().enumerate().map(|(vertex, position)| (vertex, coverage(vertex, position)));
    covered.filter(|&(_, coverage)| coverage > 0.0).collect()
}
