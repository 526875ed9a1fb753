//! Lays out a frame's palettes and morph weights, and writes those that no animator does.
//!
//! The animated instances come first, then those that stand in their own way, and then one pose for each shape whose
//! instances stand alike. Within each kind the addresses rise with the slots. An instance has one pose however many
//! views see it.
//!
//! Where a GPU makes some poses from recipes, the CPU writes the others *packed*, without the gaps, and they are copied
//! to their addresses.

use std::sync::Arc;

use super::WindowSizes;
use super::copies::PoseCopies;
use super::group::Groups;
use super::models::{Models, Traits};

use super::window::{Cursor, PoseAddress};
use crate::digest::{Digest, Shape};
use crate::mask::{BLOCK, has_lane, lanes, set_lane, slots_of};
use crate::recipe::{RecipeRequest, RecipeWriter, Recipes};
use crate::view::Lens;
use crate::{Mat3x4, Nodes, PoseRequest, PoseTargets, Result, Scene, Visibility};

/// Sorting blended parts by their animated positions takes a copy of the frame's palettes, which is made for at most
/// this many animated instances. In a larger crowd they are sorted as their nodes stand.
const MOST_POSES_COPIED_FOR_SORTING: usize = 1024;

#[derive(Debug)]
pub(super) struct Poses {
    /// From the start of a frame to its end.
    digest: Option<Arc<Digest>>,
    /// Of the views that make pictures. Shadows ask for no detail of their own.
    lenses: Vec<Lens>,
    palettes: Cursor,
    weights: Cursor,
    /// For each block, the slots that any view sees.
    seen: Vec<u64>,
    /// Those of them that are animated and have no recipe.
    wanted: Vec<u64>,
    animated_count: usize,
    /// By slot. It counts only for the instances in groups that share no pose.
    own: Vec<PoseAddress>,
    /// By shape.
    shared: Vec<Option<PoseAddress>>,
    /// By shape, whether the plan must read its animated palettes.
    is_read: Vec<bool>,
    /// Each with the slot of an instance that stands so.
    standing: Vec<(u32, PoseAddress)>,
    has_recipes: bool,
    /// The lengths of what the CPU writes, once the requests are made.
    written: Option<[usize; 2]>,
    requests: Vec<PoseRequest>,
    /// For each of `standing`, where it is written.
    standing_starts: Vec<[usize; 2]>,
    copies: PoseCopies,
    /// The requested palettes, when the plan must read them. GPU memory is too slow to read, so they are written here
    /// first. Otherwise it is empty.
    readable: Vec<Mat3x4>,
    /// By slot, where its palette starts in `readable`.
    readable_starts: Vec<usize>,
}

impl Poses {
    pub fn new(sizes: WindowSizes) -> Self {
        Self {
            digest: None,
            lenses: Vec::new(),
            palettes: Cursor::new(sizes.matrices, "matrices"),
            weights: Cursor::new(sizes.weights, "morph weights"),
            seen: Vec::new(),
            wanted: Vec::new(),
            animated_count: 0,
            own: Vec::new(),
            shared: Vec::new(),
            is_read: Vec::new(),
            standing: Vec::new(),
            has_recipes: false,
            written: None,
            requests: Vec::new(),
            standing_starts: Vec::new(),
            copies: PoseCopies::default(),
            readable: Vec::new(),
            readable_starts: Vec::new(),
        }
    }

    pub fn begin(&mut self, digest: &Arc<Digest>) {
        self.digest = Some(Arc::clone(digest));
        self.lenses.clear();
        self.seen.clear();
        self.seen.resize(digest.flags.len(), 0);
        self.has_recipes = false;
        self.written = None;
    }

    pub fn end(&mut self) {
        self.digest = None;
    }

    fn digest(&self) -> &Arc<Digest> {
        self.digest.as_ref().expect("a frame has begun")
    }

    pub fn add_view(&mut self, visibility: &Visibility) {
        assert!(Arc::ptr_eq(self.digest(), &visibility.digest), "a frame's views are of one scene, which is unchanged");
        if visibility.makes_picture {
            self.lenses.push(visibility.lens.clone());
        }
        for (seen, sight) in self.seen.iter_mut().zip(visibility.sights()) {
            *seen |= sight.seen();
        }
    }

    /// Gives every pose that a view sees its address.
    pub fn lay_out<'a>(&mut self, views: impl Iterator<Item = &'a mut Groups>, models: &Models) -> Result<()> {
        self.palettes.rewind();
        self.weights.rewind();
        self.standing.clear();
        let digest = Arc::clone(self.digest());
        let shapes = digest.shapes.list();
        self.own.resize(self.own.len().max(self.seen.len() * BLOCK), PoseAddress::default());

        // The animated instances.
        self.wanted.clear();
        self.wanted.extend(self.seen.iter().zip(&digest.flags).map(|(seen, flags)| seen & flags.animated));
        self.animated_count = self.wanted.iter().map(|mask| mask.count_ones() as usize).sum();
        for block in 0..self.seen.len() {
            for slot in lanes(self.wanted[block]).map(|lane| block * BLOCK + lane) {
                self.own[slot] = self.take(digest.shape(slot))?;
            }
        }

        // Those that stand in their own way.
        for (block, flags) in digest.flags.iter().enumerate() {
            for slot in lanes(self.seen[block] & flags.own_stance & !flags.animated).map(|lane| block * BLOCK + lane) {
                self.own[slot] = self.take(digest.shape(slot))?;
                self.standing.push((slot as u32, self.own[slot]));
            }
        }

        // One pose for each shape that shares one, which its groups are told.
        self.shared.clear();
        self.shared.resize(shapes.len(), None);
        self.is_read.clear();
        self.is_read.resize(shapes.len(), false);
        for group in views.flat_map(|groups| &mut groups.list) {
            let number = group.key.shape as usize;
            if self.shared[number].is_none() && shapes[number].shares_pose() {
                let pose = self.take(&shapes[number])?;
                self.standing.push((group.example, pose));
                self.shared[number] = Some(pose);
            }
            group.pose = self.shared[number];
            self.is_read[number] = group.animated && self.must_read(models.drawn()[group.model as usize].traits);
        }
        Ok(())
    }

    /// Whether animation decides the order or the winding of some part.
    fn must_read(&self, traits: Traits) -> bool {
        traits.clips_mirror || (traits.blends && self.animated_count <= MOST_POSES_COPIED_FOR_SORTING)
    }

    /// Makes room for one pose of `shape`.
    #[inline]
    fn take(&mut self, shape: &Shape) -> Result<PoseAddress> {
        Ok(PoseAddress {
            palette: self.palettes.take(shape.palette_len)?,
            weights: self.weights.take(shape.weight_count)?,
        })
    }

    /// Of the matrices and of the weights.
    pub fn lengths(&self) -> [usize; 2] {
        [self.palettes.len(), self.weights.len()]
    }

    /// Where a pose's matrices and weights start in the whole buffers.
    #[inline]
    pub fn indices(&self, pose: PoseAddress) -> [usize; 2] {
        [self.palettes.index(pose.palette), self.weights.index(pose.weights)]
    }

    pub fn animated_count(&self) -> usize {
        self.animated_count
    }

    /// For each block.
    pub fn seen(&self) -> &[u64] {
        &self.seen
    }

    pub fn seen_slots(&self) -> impl Iterator<Item = usize> + Clone {
        slots_of(&self.seen)
    }

    #[inline]
    pub fn shape(&self, slot: usize) -> &Shape {
        self.digest().shape(slot)
    }

    /// Where the pose of the instance in `slot` is, when its group shares none.
    #[inline]
    pub fn own(&self, slot: usize) -> PoseAddress {
        self.own[slot]
    }

    /// Where the pose of any instance that is seen is.
    #[inline]
    pub fn of_slot(&self, slot: usize) -> PoseAddress {
        self.shared[self.digest().shape_number(slot)].unwrap_or(self.own[slot])
    }

    pub fn shared_poses(&self) -> impl Iterator<Item = ([usize; 2], &Shape)> {
        let by_shape = self.shared.iter().zip(self.digest().shapes.list());
        by_shape.filter_map(|(&pose, shape)| Some((self.indices(pose?), shape)))
    }

    /// A matrix of the instance in `slot`, if it is animated and its palette can be read.
    #[inline]
    pub fn animated_matrix(&self, slot: usize, matrix: usize) -> Option<Mat3x4> {
        let is_readable = !self.readable.is_empty() && has_lane(self.wanted[slot / BLOCK], slot % BLOCK);
        is_readable.then(|| self.readable[self.readable_starts[slot] + matrix])
    }

    /// Asks `writer` for a recipe for each animated instance whose palette the plan need not read. One that gets it is
    /// no longer wanted from the CPU. Does nothing once matrices have been asked for.
    #[inline]
    pub fn offer_recipes(&mut self, scene: &Scene, recipes: &mut Recipes, writer: &mut impl RecipeWriter) {
        let Some(digest) = self.digest.as_deref().filter(|_| self.written.is_none()) else { return };
        let shapes = digest.shapes.list();
        let is_read = &self.is_read[..shapes.len()];
        let own = &self.own[..];
        for (block, wanted) in self.wanted.iter_mut().enumerate() {
            let mut declined = 0;
            for lane in lanes(*wanted) {
                let slot = block * BLOCK + lane;
                let number = digest.shape_number(slot);
                let request = RecipeRequest { instance: scene.id_at(slot), stamps: shapes[number].stamps() };
                let tables = if is_read[number] { None } else { writer.write(request, recipes) };
                let PoseAddress { palette, weights } = own[slot];
                let windows = [palette.window, weights.window];
                if !tables.is_some_and(|tables| recipes.finish(tables, windows, [palette.offset, weights.offset])) {
                    set_lane(&mut declined, lane, true);
                }
            }
            *wanted = declined;
        }
        self.has_recipes = recipes.count() > 0;
    }

    /// Makes the requests, once, and returns how many matrices and weights the CPU writes.
    pub fn request(&mut self, scene: &Scene) -> [usize; 2] {
        if let Some(written) = self.written {
            return written;
        }
        let digest = Arc::clone(self.digest());
        let Self { palettes, weights, copies, has_recipes, .. } = self;
        copies.clear();

        // Beside recipes, a pose is written right after the last and copied. Otherwise it is written at its address.
        let mut end = [0; 2];
        let mut start_of = |pose: PoseAddress, shape: &Shape| {
            let address = [palettes.index(pose.palette), weights.index(pose.weights)];
            let start = if *has_recipes { end } else { address };
            if *has_recipes {
                copies.add(start, address, shape.pose_len());
            }
            end = [start[0] + shape.palette_len, start[1] + shape.weight_count];
            start
        };

        // Request each animated pose, at the largest screen size that any picture gives it.
        self.requests.clear();
        let mut requested_matrices = 0;
        for (block, (&wanted, spheres)) in self.wanted.iter().zip(&digest.spheres).enumerate() {
            for lane in lanes(wanted) {
                let slot = block * BLOCK + lane;
                let shape = digest.shape(slot);
                let [palette_start, weights_start] = start_of(self.own[slot], shape);
                let mut screen_size = if self.lenses.is_empty() { f32::INFINITY } else { 0.0 };
                for lens in &self.lenses {
                    screen_size = lens.screen_size(spheres, lane).max(screen_size);
                }
                self.requests.push(PoseRequest::new(scene.id_at(slot), palette_start, weights_start, screen_size));
                requested_matrices = palette_start + shape.palette_len;
            }
        }

        // The standing poses follow.
        self.standing_starts.clear();
        for &(slot, pose) in &self.standing {
            self.standing_starts.push(start_of(pose, digest.shape(slot as usize)));
        }

        // With nothing packed, one copy takes everything.
        if !self.has_recipes {
            end = self.lengths();
            self.copies.add([0; 2], [0; 2], end);
        }

        // If the plan reads any animated palette, they all go to readable memory first.
        let is_read = self.is_read.contains(&true);
        self.readable.resize(if is_read { requested_matrices } else { 0 }, Mat3x4::IDENTITY);
        if is_read {
            self.readable_starts.resize(self.own.len(), 0);
            for request in &self.requests {
                self.readable_starts[request.instance.index()] = request.palette_start;
            }
        }
        *self.written.insert(end)
    }

    /// From where the CPU writes poses to their addresses.
    pub fn copies(&self) -> &PoseCopies {
        &self.copies
    }

    pub fn targets<'a>(
        &'a mut self,
        scene: &'a Scene,
        palettes: &'a mut [Mat3x4],
        weights: &'a mut [f32],
    ) -> PoseTargets<'a> {
        let [matrix_count, weight_count] = self.request(scene);
        let palettes = if self.readable.is_empty() { &mut palettes[..matrix_count] } else { &mut self.readable };
        PoseTargets::new(scene, &mut self.requests, palettes, &mut weights[..weight_count])
    }

    pub fn finish(&mut self, scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        self.request(scene);

        // Answer the requests that no animator did.
        let animated = if self.readable.is_empty() { &mut *palettes } else { &mut self.readable };
        for request in self.requests.iter().filter(|request| !request.written) {
            let nodes = scene[request.instance].nodes();
            write_standing(nodes, &mut animated[request.palette_start..], &mut weights[request.weights_start..]);
        }

        // Pass on what was written to readable memory.
        palettes[..self.readable.len()].copy_from_slice(&self.readable);

        // Write the standing poses.
        for (&(slot, _), &[palette_start, weights_start]) in self.standing.iter().zip(&self.standing_starts) {
            let nodes = scene.instance_at(slot as usize).nodes();
            write_standing(nodes, &mut palettes[palette_start..], &mut weights[weights_start..]);
        }
    }
}

fn write_standing(nodes: &Nodes, palette: &mut [Mat3x4], weights: &mut [f32]) {
    let layout = nodes.layout();
    let globals = nodes.globals();
    let slots = layout.slot_nodes().iter().zip(layout.slot_offsets());
    for (out, (node, &offset)) in palette[..layout.palette_len()].iter_mut().zip(slots) {
        *out = globals[node.index()] * offset;
    }
    weights[..layout.weight_count()].copy_from_slice(&nodes.morph_weights()[..layout.weight_count()]);
}
