//! As many characters of one skeleton as a register has lanes.
//!
//! Each is staged in planes of its own. The block is then transposed in place: where character `c` held the register of
//! joints `g * width..`, there is now joint `g * width + c` of every character. With a width of two, and characters `a`
//! and `b`:
//!
//! ```text
//! staged       first planes: [a0 a1] [a2 a3]   second planes: [b0 b1] [b2 b3]
//! transposed   first planes: [a0 b0] [a2 b2]   second planes: [a1 b1] [a3 b3]
//! ```

use std::cell::Cell;

use rigwork_scene::{Mat3x4, Transform};

use super::staging::{Scratch, grow};
use super::walk::{JOINTS_A_PASS, ROTATION_FLOATS};
use super::{Goal, Scope, Staging};
use crate::SimdPath;
use crate::pose::{Coverage, Extent, Planes, Property, Selection, SkeletonData, Tree};
use crate::simd::matrix::MATRIX_FLOATS;
use crate::simd::{Floats16, Register, Stage, TILE, quaternion};

/// Room for two placed feet, two hands, a head and two eyes, so that setting a goal later allocates nothing here.
const USUAL_GOALS: usize = 9;

/// All calls between two of [`begin`](Self::begin) must be for the same skeleton.
#[derive(Debug, Clone, Default)]
pub(crate) struct Block {
    pub(super) path: SimdPath,
    /// One for each lane at least. Those past `count` hold anything.
    pub(super) characters: Vec<Character>,
    pub(super) count: usize,
    /// What is transposed, if the block is.
    transposed: Option<Extent>,
    /// The joints that any character wants.
    selection: Selection,
    pub(super) scratch: Scratch,
    /// The most that all the memory has room for.
    room: Extent,
    /// For the walk: its matrices, and where idle lanes write.
    pub(super) matrices: Vec<Floats16>,
    pub(super) discarded: Vec<Mat3x4>,
}

/// The memory of one lane. Once the block is transposed, `pose` holds some joints of every character.
#[derive(Debug, Clone, Default)]
pub(super) struct Character {
    pub pose: Planes,
    pub goals: Vec<Goal>,
    /// From model space to that of the goals.
    pub placement: Mat3x4,
}

impl Block {
    /// Empties the block, and gets it ready for characters of `skeleton` that are walked through `tree`.
    #[inline]
    pub fn begin(&mut self, path: SimdPath, skeleton: &SkeletonData, tree: &Tree) {
        self.path = path;
        self.clear();
        if self.characters.len() < path.width() || skeleton.whole().exceeds(self.room) {
            self.make_room(self.room.max(skeleton.whole()));
        }
        // The walk keeps one pass of rotations, the identity above the roots, and a matrix for each depth.
        let registers = JOINTS_A_PASS * ROTATION_FLOATS + (1 + tree.height) * MATRIX_FLOATS;
        grow(&mut self.matrices, (registers * path.width()).div_ceil(TILE));
        grow(&mut self.discarded, tree.slots.len().max(tree.joint_count()));
    }

    #[cold]
    fn make_room(&mut self, room: Extent) {
        self.room = room;
        self.scratch.make_room(room);
        grow(&mut self.characters, self.path.width());
        for character in &mut self.characters {
            character.pose.make_room(room);
            character.goals.reserve(USUAL_GOALS.saturating_sub(character.goals.len()));
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        for character in &mut self.characters[..self.count] {
            character.goals.clear();
        }
        self.count = 0;
        self.transposed = None;
        self.selection = Selection::NONE;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count == self.path.width()
    }

    /// The goals that the next character will have. There are none unless they are put here.
    #[inline(always)]
    pub fn next_goals(&mut self) -> &mut Vec<Goal> {
        &mut self.characters[self.count].goals
    }

    /// Adds a character in the rest pose. The block must be neither full nor transposed.
    #[inline]
    pub fn add<'a>(&'a mut self, skeleton: &'a SkeletonData, scope: Scope) -> Staging<'a> {
        let character = &mut self.characters[self.count];
        character.pose.extent = Extent::NOTHING;
        self.count += 1;
        self.selection = self.selection | scope.selection;
        Staging { path: self.path, skeleton, scope, pose: &mut character.pose, scratch: &mut self.scratch }
    }

    /// One character's pose so far. The block must not be transposed.
    #[inline]
    pub fn staged(&self, lane: usize) -> &Planes {
        &self.characters[lane].pose
    }

    /// Says what leads from model space to that of the goals, for the character that was added last.
    ///
    /// A goal turns only joints within the extent, so the character must be [ready](Staging::get_ready_to_turn).
    #[inline(always)]
    pub fn place_goals(&mut self, placement: &Mat3x4) {
        self.characters[self.count - 1].placement = *placement;
    }

    /// Takes a character back through further stages, as after its goals.
    #[inline(always)]
    pub fn restage<'a>(&'a mut self, lane: usize, skeleton: &'a SkeletonData, scope: Scope) -> Staging<'a> {
        if let Some(extent) = self.transposed.take() {
            self.swap_axes(extent);
        }
        Staging { path: self.path, skeleton, scope, pose: &mut self.characters[lane].pose, scratch: &mut self.scratch }
    }

    /// Puts a character in each lane, unless that is done, and gives the extent that all then have.
    pub(super) fn transpose(&mut self, skeleton: &SkeletonData) -> Extent {
        if let Some(extent) = self.transposed {
            return extent;
        }

        // Every character needs values as far as any has them. Morph weights stay with their characters.
        let characters = &mut self.characters[..self.count];
        let mut extent = characters.iter().fold(Extent::NOTHING, |all, character| all.max(character.pose.extent));
        extent[Property::MorphWeight] = 0;
        for character in characters {
            character.pose.cover(&skeleton.rest, extent);
        }
        self.swap_axes(extent);
        *self.transposed.insert(extent)
    }

    /// Transposes the block, which is also how that is undone.
    fn swap_axes(&mut self, extent: Extent) {
        self.path.run_stage(Transpose { characters: &mut self.characters, extent, selection: self.selection });
    }

    /// Brings the rotations to unit length, so that they can be read.
    pub fn normalise(&mut self, skeleton: &SkeletonData) {
        let extent = self.transpose(skeleton);
        for character in &mut self.characters[..self.path.width()] {
            self.path.run_stage(Normalise { pose: &mut character.pose, extent, selection: self.selection });
        }
    }

    /// One character's transform at a place. The block must have been [normalised](Self::normalise).
    #[inline]
    pub fn local(&self, lane: usize, place: usize, skeleton: &SkeletonData) -> Transform {
        let extent = self.transposed.expect("the block is normalised");

        // The joint is now in the planes of the character at its position in a register. The width is a power of two.
        let within = place & (self.path.width() - 1);
        let source = |property| match place < extent[property] as usize {
            true => (&self.characters[within].pose, place - within + lane),
            false => (&skeleton.rest, place),
        };
        let [moved, turned, scaled] = Property::OF_JOINTS.map(source);
        Transform {
            translation: moved.0.value(Property::Translation, moved.1).into(),
            rotation: glam::Quat::from_array(turned.0.value(Property::Rotation, turned.1)),
            scale: scaled.0.value(Property::Scale, scaled.1).into(),
        }
    }

    /// One character's morph weights, which are never transposed.
    #[inline]
    pub fn morph_weights<'a>(&'a mut self, lane: usize, skeleton: &'a SkeletonData) -> &'a [f32] {
        let pose = &mut self.characters[lane].pose;
        if pose.extent[Property::MorphWeight] == 0 {
            return &skeleton.rest.morph_weights()[..skeleton.weight_count];
        }
        pose.cover(&skeleton.rest, Extent::new(0, skeleton.weight_count).in_whole_registers(self.path.width()));
        &pose.morph_weights()[..skeleton.weight_count]
    }
}

struct Transpose<'a> {
    characters: &'a mut [Character],
    extent: Extent,
    selection: Selection,
}

impl Stage for Transpose<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        if R::WIDTH > 1 {
            self.transpose_plane::<R, 4>(Property::Rotation);
            self.transpose_plane::<R, 3>(Property::Translation);
            self.transpose_plane::<R, 3>(Property::Scale);
        }
    }
}

impl Transpose<'_> {
    #[inline(always)]
    fn transpose_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let coverage = Coverage::new(property, self.extent, self.selection);
        let len = coverage.tile_count() * N * R::PER_TILE;
        if len == 0 {
            return;
        }

        // See each character's plane as a list of registers. Cells let all of them be borrowed at once.
        let mut planes: [&[Cell<R>]; TILE] = [&[]; TILE];
        for (lane, character) in self.characters[..R::WIDTH].iter_mut().enumerate() {
            let registers: &mut [R] = bytemuck::cast_slice_mut(character.pose.plane_mut(property));
            planes[lane] = Cell::from_mut(&mut registers[..len]).as_slice_of_cells();
        }

        // The registers at one index, one from each character, make a square.
        for tile in 0..coverage.tile_count() {
            for register in (0..R::PER_TILE).filter(|&register| coverage.has::<R>(tile, register)) {
                for component in 0..N {
                    let index = (tile * N + component) * R::PER_TILE + register;
                    let mut square = [R::zeroed(); TILE];
                    for lane in 0..R::WIDTH {
                        square[lane] = planes[lane][..len][index].get();
                    }
                    R::transpose_square(&mut square);
                    for lane in 0..R::WIDTH {
                        planes[lane][..len][index].set(square[lane]);
                    }
                }
            }
        }
    }
}

/// Works alike whether the lanes are joints or characters.
pub(super) struct Normalise<'a> {
    pub pose: &'a mut Planes,
    pub extent: Extent,
    pub selection: Selection,
}

impl Stage for Normalise<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let coverage = Coverage::new(Property::Rotation, self.extent, self.selection);
        for (index, tile) in self.pose.tiles_mut(Property::Rotation)[..coverage.tile_count()].iter_mut().enumerate() {
            for register in (0..R::PER_TILE).filter(|&register| coverage.has::<R>(index, register)) {
                R::write_all(quaternion::unit(R::read_all(tile, register)), tile, register);
            }
        }
    }
}
