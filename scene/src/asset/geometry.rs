//! Vertex and index arrays.

use glam::Vec3;

use super::all_finite;
use crate::error::ensure;
use crate::{Attribute, Extras, MorphTarget, Result};

/// Weights whose sum is this near to one are as near as `f32` comes, and keep their bits.
const WEIGHT_SUM_ROUNDING: f64 = 2e-7;

/// How consecutive corners form shapes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum PrimitiveMode {
    /// Each is a point.
    Points,
    /// Each pair is a line.
    Lines,
    /// A line strip whose end joins its start.
    LineLoop,
    /// Each joins the one before.
    LineStrip,
    /// Each three are a triangle, anticlockwise from the front.
    #[default]
    Triangles,
    /// Each makes a triangle with the two before.
    TriangleStrip,
    /// Each makes a triangle with the one before and the first.
    TriangleFan,
}

/// Four of the joints that move each vertex. A mesh has as many sets as it needs.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct InfluenceSet {
    /// For each vertex, indices into the skin's joints.
    pub joints: Vec<[u16; 4]>,
    /// For each vertex, the share of each of those joints.
    pub weights: Vec<[f32; 4]>,
}

/// The arrays of one glTF primitive, at full precision. Each attribute is empty or has one entry a vertex.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// Need not be unique. The primitives of one glTF mesh share its name.
    pub name: String,
    /// How the corners form shapes.
    pub mode: PrimitiveMode,
    /// The vertex at each corner; `None` takes the vertices in order.
    pub indices: Option<Vec<u32>>,
    /// In metres.
    pub positions: Vec<[f32; 3]>,
    /// Unit vectors. Without them, triangles are shaded flat as posed.
    pub normals: Vec<[f32; 3]>,
    /// Unit vectors, and the sign of the bitangent.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, with the origin at the top left.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Linear RGBA.
    pub colors: Vec<[f32; 4]>,
    /// Skin weights. In a [`Mesh`](crate::Mesh), each vertex's weights sum to one over all sets.
    pub influences: Vec<InfluenceSet>,
    /// Further colour sets and custom attributes, which are kept but not drawn.
    pub attributes: Vec<Attribute>,
    /// Morph targets. In a [`Mesh`](crate::Mesh), those that move few vertices are sparse.
    pub morph_targets: Vec<MorphTarget>,
    /// The glTF primitive's application data.
    pub extras: Extras,
    /// The application data of the glTF mesh that held the primitive.
    pub group_extras: Extras,
}

impl Geometry {
    /// Geometry with positions alone.
    pub fn new(mode: PrimitiveMode, positions: Vec<[f32; 3]>) -> Self {
        Self { mode, positions, ..Self::default() }
    }

    /// The number of indices, or of vertices when there are none.
    pub fn corner_count(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.len(), Vec::len)
    }

    /// The number of triangles, degenerate ones too; zero for points and lines.
    pub fn triangle_count(&self) -> usize {
        match self.mode {
            PrimitiveMode::Triangles => self.corner_count() / 3,
            PrimitiveMode::TriangleStrip | PrimitiveMode::TriangleFan => self.corner_count().saturating_sub(2),
            _ => 0,
        }
    }

    /// The vertices of each triangle, anticlockwise from the front whatever the mode.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + Clone {
        (0..self.triangle_count()).map(|triangle| {
            let corners = match self.mode {
                // Every other triangle of a strip is turned over.
                PrimitiveMode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
                PrimitiveMode::TriangleFan => [triangle + 1, triangle + 2, 0],
                _ => [triangle * 3, triangle * 3 + 1, triangle * 3 + 2],
            };
            corners.map(|corner| self.vertex_at(corner))
        })
    }

    /// The vertices of each line; none for points and triangles.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone {
        let corners = self.corner_count();
        let (count, step) = match self.mode {
            PrimitiveMode::Lines => (corners / 2, 2),
            PrimitiveMode::LineStrip => (corners.saturating_sub(1), 1),
            PrimitiveMode::LineLoop if corners > 1 => (corners, 1),
            _ => (0, 1),
        };
        (0..count).map(move |line| [line * step, (line * step + 1) % corners].map(|corner| self.vertex_at(corner)))
    }

    #[inline]
    pub(crate) fn vertex_at(&self, corner: usize) -> u32 {
        self.indices.as_ref().map_or(corner as u32, |indices| indices[corner])
    }

    /// The joints that have a share in `vertex`, each with its weight.
    pub(crate) fn influences_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let sets = self.influences.iter();
        let pairs = sets.flat_map(move |set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
        pairs.filter(|&(_, weight)| weight > 0.0).map(|(joint, weight)| (usize::from(joint), weight))
    }

    /// The positions with each morph target added by its weight.
    pub(crate) fn morphed_positions(&self, weights: &[f32]) -> Vec<Vec3> {
        let mut positions: Vec<Vec3> = self.positions.iter().copied().map(Vec3::from).collect();
        for (target, &weight) in self.morph_targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
            for (entry, &offset) in target.positions.iter().enumerate() {
                positions[target.vertex(entry)] += Vec3::from(offset) * weight;
            }
        }
        positions
    }

    /// For each vertex, the sum of the normals of its triangles, each as long as twice its area. A triangle with an
    /// index out of range adds nothing.
    #[cfg(any(feature = "gltf", feature = "export"))]
    pub(crate) fn summed_triangle_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.triangles() {
            let corners = triangle.map(|vertex| self.positions.get(vertex as usize).copied().map(Vec3::from));
            if let [Some(a), Some(b), Some(c)] = corners {
                for vertex in triangle {
                    sums[vertex as usize] += (b - a).cross(c - a);
                }
            }
        }
        sums
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let vertices = self.positions.len();
        ensure!(u32::try_from(vertices).is_ok(), "has {vertices} vertices, more than 32-bit indices reach");
        let attribute = |name: &str, count: usize, numbers: &[f32]| {
            ensure!(count == 0 || count == vertices, "has {count} {name} for {vertices} vertices");
            ensure!(all_finite(numbers), "has {name} that are not finite");
            Ok(())
        };
        attribute("positions", vertices, self.positions.as_flattened())?;
        attribute("normals", self.normals.len(), self.normals.as_flattened())?;
        attribute("tangents", self.tangents.len(), self.tangents.as_flattened())?;
        attribute("colours", self.colors.len(), self.colors.as_flattened())?;
        for uvs in &self.uv_sets {
            attribute("UVs", uvs.len(), uvs.as_flattened())?;
        }
        for set in &self.influences {
            let joints = set.joints.len();
            let weights = set.weights.len();
            let complete = joints == vertices && weights == vertices;
            ensure!(complete, "has {joints} joint entries and {weights} weight entries for {vertices} vertices");
        }
        for attribute in &self.attributes {
            attribute.validate(vertices)?;
        }
        if let Some(highest) = self.indices.as_ref().and_then(|indices| indices.iter().copied().max()) {
            ensure!((highest as usize) < vertices, "index {highest} is past its {vertices} vertices");
        }
        for target in &self.morph_targets {
            target.validate(vertices)?;
        }
        Ok(())
    }

    /// Makes each vertex's weights sum to one, and points unused influences at joint 0 so that any may be read.
    /// A vertex with no weight follows its first joint. The influence sets must be complete.
    pub(crate) fn normalize_weights(&mut self) {
        if self.influences.is_empty() {
            return;
        }
        for vertex in 0..self.positions.len() {
            // Sum the usable weights, and clear the others.
            let first_joint = self.influences[0].joints[vertex][0];
            let mut sum = 0.0;
            for set in &mut self.influences {
                for (joint, weight) in set.joints[vertex].iter_mut().zip(&mut set.weights[vertex]) {
                    if !(*weight > 0.0 && weight.is_finite()) {
                        *joint = 0;
                        *weight = 0.0;
                    }
                    sum += f64::from(*weight);
                }
            }

            // Make the sum one.
            if sum == 0.0 {
                let first = &mut self.influences[0];
                first.joints[vertex][0] = first_joint;
                first.weights[vertex][0] = 1.0;
            } else if (sum - 1.0).abs() > WEIGHT_SUM_ROUNDING {
                for weight in self.influences.iter_mut().flat_map(|set| &mut set.weights[vertex]) {
                    *weight = (f64::from(*weight) / sum) as f32;
                }
            }
        }
    }
}
