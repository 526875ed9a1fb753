//! Sorts lights into the clusters of a view, so that a pixel looks only at those that may reach it.
//!
//! The view is cut into columns, rows and slices of depth, and each of those has a mask with a bit for every light. A
//! cluster's lights are those in all three of its masks. So there is no list to overflow, and the memory is the same
//! wherever the lights stand. After Drobot, "Improved Culling for Tiled and Clustered Rendering" (2017).

use glam::{Mat4, Vec3, Vec4};

use super::punctual::Punctuals;
use crate::constants::shared;
use crate::layouts::{FrameData, LightData, ListedLight, MAX_CASCADES, MAX_LIGHTS};
use crate::viewport::Camera;

const SIDE: usize = shared("CLUSTER_SIDE") as usize;

/// The lights in one word of a mask.
const WORD_BITS: usize = u32::BITS as usize;

/// In metres, what the slices span when no light has a range.
const LEAST_SPAN: f32 = 1e-6;

/// A light that may be seen.
struct Reach {
    light: usize,
    /// The first and the last column and row that it touches.
    across: [[usize; 2]; 2],
    /// Its least and greatest depth, which are infinite if it has no range.
    depths: [f32; 2],
}

/// Those of all the views of a frame, one view after another.
#[derive(Default)]
pub(crate) struct Clusters {
    pub(crate) lights: Vec<ListedLight>,
    /// For each view: the range of words that each slice has lights in, and then the masks.
    pub(crate) masks: Vec<u32>,
    reaches: Vec<Reach>,
    nearest: Vec<LightData>,
}

/// The planes at the edges of the columns, or of the rows, facing the way that their numbers rise.
fn edges(across: Vec4, divisor: Vec4) -> [Vec4; SIDE + 1] {
    std::array::from_fn(|edge| {
        // An edge is where `across` over `divisor` has one value, from -1 for the first to 1 for the last.
        let plane = across - divisor * (2.0 * edge as f32 / SIDE as f32 - 1.0);
        plane / plane.truncate().length()
    })
}

/// The first and the last cell between `edges` that a sphere touches, if it touches any.
fn cells(edges: &[Vec4; SIDE + 1], centre: Vec3, radius: f32) -> Option<[usize; 2]> {
    let past = |edge: &Vec4| edge.dot(centre.extend(1.0));
    // From the last edge that it is wholly past, to the first that it is wholly before.
    let first = edges.iter().rposition(|edge| past(edge) > radius).unwrap_or(0);
    let end = edges.iter().position(|edge| past(edge) < -radius).unwrap_or(SIDE);
    (first < end).then(|| [first, end - 1])
}

impl Clusters {
    pub(crate) fn clear(&mut self) {
        self.lights.clear();
        self.masks.clear();
    }

    /// Adds one view's, and tells its `data` where they are.
    pub(crate) fn add(&mut self, camera: &Camera, lights: &Punctuals, data: &mut FrameData) {
        self.list_nearest(camera, lights, data);

        // The rows of a matrix that takes a point to its column and row, both times the divisor, and to its depth.
        let depth = camera.forward().extend(0.0);
        let divisor = if camera.is_orthographic { Vec4::W } else { depth };
        let [right, up] =
            [0, 1].map(|axis| (camera.rotation * Vec3::AXES[axis] / camera.half_extent[axis]).extend(0.0));
        data.to_clusters = Mat4::from_cols(right, up, depth, divisor).transpose().to_cols_array();

        // Find what each light touches. In the order of depth, a slice's lights lie in few words.
        let edges = [edges(right, divisor), edges(up, divisor)];
        self.reaches.clear();
        for (index, light) in lights.list.iter().enumerate() {
            let centre = light.position - camera.eye;
            let radius = light.range.unwrap_or(f32::INFINITY);
            let depths = [-radius, radius].map(|side| camera.forward().dot(centre) + side);
            let is_behind = !camera.is_orthographic && depths[1] < 0.0;
            if !is_behind && let [Some(columns), Some(rows)] = [0, 1].map(|axis| cells(&edges[axis], centre, radius)) {
                self.reaches.push(Reach { light: index, across: [columns, rows], depths });
            }
        }
        self.reaches.sort_unstable_by(|a, b| a.depths[0].total_cmp(&b.depths[0]).then(a.light.cmp(&b.light)));

        // The slices span the lights that have a range, and grow with the square of their number.
        let bounded = self.reaches.iter().filter(|reach| reach.depths[1].is_finite());
        let start = bounded.clone().next().map_or(0.0, |reach| reach.depths[0].max(0.0));
        let per_metre = bounded.map(|reach| reach.depths[1] - start).fold(LEAST_SPAN, f32::max).recip();
        let slice_at = |depth: f32| {
            let share = ((depth - start) * per_metre).max(0.0);
            (share.sqrt() * SIDE as f32).min(SIDE as f32 - 1.0) as usize
        };
        let words = self.reaches.len().div_ceil(WORD_BITS);
        data.cluster_depths = [start, per_metre];
        data.first_light = self.lights.len() as u32;
        data.first_light_mask = self.masks.len() as u32;
        data.light_words = words as u32;

        // Make room for each slice's first and end word, and for a mask of each column, row and slice.
        let first_word = self.masks.len();
        self.masks.resize(first_word + 2 * SIDE + 3 * SIDE * words, 0);
        let (ranges, masks) = self.masks[first_word..].split_at_mut(2 * SIDE);
        for (bit, reach) in self.reaches.iter().enumerate() {
            // Set the light's bit in all that it touches.
            let word = bit / WORD_BITS;
            let slices = reach.depths.map(slice_at);
            for (axis, [first, last]) in [reach.across[0], reach.across[1], slices].into_iter().enumerate() {
                for cell in first..=last {
                    masks[(axis * SIDE + cell) * words + word] |= 1 << (bit % WORD_BITS);
                }
            }

            // Stretch its slices' ranges to its word. Words only rise, so the first light of a slice sets the start.
            for [start, end] in &mut ranges.as_chunks_mut().0[slices[0]..=slices[1]] {
                *start = if *end == 0 { word as u32 } else { *start };
                *end = word as u32 + 1;
            }

            // List it at the index of its bit.
            let light = &lights.list[reach.light];
            let shadow_tile = light.shadow_tile.map_or(u32::MAX, |tile| (MAX_CASCADES + tile) as u32);
            self.lights.push(ListedLight { light: light.data(camera.eye), shadow_tile, padding: [0; 3] });
        }
    }

    /// For the caller's shaders that read the frame's own short list.
    fn list_nearest(&mut self, camera: &Camera, lights: &Punctuals, data: &mut FrameData) {
        self.nearest.clear();
        self.nearest.extend(lights.list.iter().map(|light| light.data(camera.eye)));
        if self.nearest.len() > MAX_LIGHTS {
            // Floats that are not negative sort as their bits do.
            self.nearest
                .select_nth_unstable_by_key(MAX_LIGHTS, |light| Vec3::from(light.position).length_squared().to_bits());
            self.nearest.truncate(MAX_LIGHTS);
        }
        data.light_count = self.nearest.len() as u32;
        data.lights[..self.nearest.len()].copy_from_slice(&self.nearest);
    }
}
