//! From what a view sees to a few instanced draws, for any graphics API.
//!
//! The only work for each instance is a sort into *groups* that draw the same things. Everything about parts,
//! materials and winding is then worked out once a group, and a part's items are filled in from the group's members.
//!
//! A frame takes four steps:
//!
//! | step | in | gives |
//! | --- | --- | --- |
//! | group | `group`, `sort` | each view's instances, sorted by shape, level and pass |
//! | lay out | `poses` | where each palette and its morph weights lie |
//! | plan | `plan` | *runs* of items for each part of each group, and the batches that hold them |
//! | write | `records`, `run` | the records that changed, and every item |

mod blend;
mod copies;
mod group;
mod input;
mod models;
mod order;
mod output;
mod picked;
mod plan;
mod poses;
mod recipe_targets;
mod records;
mod run;
mod sort;
mod span;
mod trail;
mod window;

use std::ops::Range;

pub use copies::{PoseCopies, PoseCopy};
pub use models::DrawnModel;
pub use output::{Batch, BatchOptions, GroupRoom, Item, ItemRoom, Phase};
pub use picked::Picked;
pub use recipe_targets::RecipeTargets;
pub use records::{Record, RecordState};
pub use trail::Trail;
pub use window::{WindowSizes, Windows};

use self::group::{ExtraRecord, Groups};
use self::input::Input;
use self::models::Models;
use self::plan::Plan;
use self::poses::Poses;
use self::window::Cursor;
use crate::mask::{BLOCK, set_lane};
use crate::recipe::Recipes;
use crate::{InstanceId, Mat3x4, PoseTargets, Result, Scene, Visibility};

/// Turns what a view sees into instanced draws, and fills the buffers that they read. It calls no graphics API, and
/// once warm it allocates nothing.
///
/// A [`Batch`] is one instanced draw of a mesh with a material. Each "instance" of that draw is an [`Item`], which
/// points into the other buffers:
///
/// | buffer | holds | written by |
/// | --- | --- | --- |
/// | records | a struct of yours for each instance: its placement, tint and so on | [`write_records`](Self::write_records) |
/// | palettes, weights | model-space matrices and morph weights, as each [`Layout`](crate::Layout) places them | an animator through [`poses`](Self::poses), then [`finish_poses`](Self::finish_poses) |
/// | items, paint | an `Item` for each part drawn, and painted vertex colours | [`write_items`](Self::write_items) |
///
/// The buffers may be mapped GPU memory: nothing is read back from them. Records are kept from frame to frame, so a
/// still instance's is written once.
///
/// A frame calls the methods in the order below, all with the scene that was culled and with no change to it between
/// them. Otherwise they may panic, as they do when a slice has less room than was asked for.
///
/// ```
/// use rigwork_scene::glam::Vec3;
/// use rigwork_scene::*;
///
/// # let mut builder = ModelBuilder::new();
/// # let mesh = builder.add_mesh(Mesh::new(shapes::sphere(0.5, 8))?);
/// # let material = builder.add_material(Material::new("stone"));
/// # builder.add_node(Node::new("rock").with_part(NodePart::new(mesh, material)));
/// # let rock = builder.build()?;
/// let mut scene = Scene::new();
/// for x in [-1.0, 0.0, 1.0, 500.0] {
///     scene.add(rock.instance().at(Vec3::X * x));
/// }
/// let mut view = View::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
///
/// // These last from frame to frame. The vectors stand for your GPU buffers.
/// let mut batcher = Batcher::new();
/// let mut record_state = RecordState::new();
/// let mut records = Vec::new();
/// let mut palettes = Vec::new();
/// let mut weights = Vec::new();
/// let mut items = Vec::new();
/// let mut paint = Vec::new();
///
/// let visibility = view.cull(&scene, 16.0 / 9.0);
/// let room = batcher.group(&visibility)?;
/// // A buffer that loses its content when it grows needs a new `RecordState` too.
/// records.resize(room.records, Mat3x4::IDENTITY);
/// batcher.write_records(&visibility, &mut record_state, &mut records, |record| *record.instance.placement());
///
/// palettes.resize(room.matrices, Mat3x4::IDENTITY);
/// weights.resize(room.weights, 0.0);
/// // With animators: `animators.evaluate(batcher.poses(&scene, &mut palettes, &mut weights))`.
/// batcher.finish_poses(&scene, &mut palettes, &mut weights);
///
/// let room = batcher.plan(&scene, BatchOptions::default())?;
/// items.resize(room.items, Item::default());
/// paint.resize(room.paint, [0; 4]);
/// batcher.write_items(&scene, &mut items, &mut paint);
///
/// for batch in batcher.batches() {
///     let mesh = &batcher.models()[batch.model].assets.meshes()[batch.mesh.index()];
///     // Bind the mesh and its material, and draw the "instances" `batch.visible`.
///     assert_eq!((batch.phase, batch.visible.len()), (Phase::Opaque, 3));
///
///     // What the vertex shader does for a rigid mesh:
///     let item = items[batch.visible.start as usize];
///     let to_world = records[item.record as usize] * palettes[item.matrix as usize];
///     assert_eq!(mesh.bounds().transformed(&to_world).max.y, 0.5);
/// }
/// batcher.end_frame();
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Batcher {
    sizes: WindowSizes,
    models: Models,
    poses: Poses,
    /// The frame has the first `view_count`. The others keep their memory for a later one.
    views: Vec<ViewDraws>,
    view_count: usize,
    paint: Cursor,
    /// For each block, the slots whose records say where their poses are.
    pointing: Vec<u64>,
}

#[derive(Debug, Default)]
struct ViewDraws {
    groups: Groups,
    plan: Plan,
}

impl Default for Batcher {
    fn default() -> Self {
        Self::new()
    }
}

impl Batcher {
    /// For buffers that are bound whole.
    pub fn new() -> Self {
        Self::with_window_sizes(WindowSizes::default())
    }

    /// For a device that binds only so much of a buffer at a time.
    pub fn with_window_sizes(sizes: WindowSizes) -> Self {
        Self {
            sizes,
            models: Models::default(),
            poses: Poses::new(sizes),
            views: vec![ViewDraws::default()],
            view_count: 0,
            paint: Cursor::new(sizes.paint, "painted vertices in a mesh"),
            pointing: Vec::new(),
        }
    }

    /// What it was made for.
    pub fn window_sizes(&self) -> WindowSizes {
        self.sizes
    }

    /// Starts a frame: groups the instances and lays out their poses.
    ///
    /// # Errors
    /// [`Limit`](crate::ErrorKind::Limit) when one instance's pose is larger than a window.
    pub fn group(&mut self, visibility: &Visibility) -> Result<GroupRoom> {
        self.begin(visibility);
        self.add_view(visibility);
        self.lay_out()
    }

    /// Writes the records that the frame reads and that `records` does not already hold, as `state` remembers it.
    /// `make` is called for each by rising index, so an engine that uploads a copy learns what to upload.
    #[inline]
    pub fn write_records<T>(
        &self,
        visibility: &Visibility,
        state: &mut RecordState,
        records: &mut [T],
        make: impl FnMut(Record) -> T,
    ) {
        state.update(visibility, &self.poses, &self.pointing, self.extra_records(), records, make);
    }

    /// What the frame asks of an animator. Give the same slices to [`finish_poses`](Self::finish_poses).
    pub fn poses<'a>(
        &'a mut self,
        scene: &'a Scene,
        palettes: &'a mut [Mat3x4],
        weights: &'a mut [f32],
    ) -> PoseTargets<'a> {
        self.poses.targets(scene, palettes, weights)
    }

    /// Writes the poses that no animator did, as the nodes stand.
    pub fn finish_poses(&mut self, scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        self.poses.finish(scene, palettes, weights);
    }

    /// Works out the [`batches`](Self::batches).
    ///
    /// # Errors
    /// [`Limit`](crate::ErrorKind::Limit) when the frame has more items than 32 bits count, or one mesh's paint is
    /// larger than a window.
    pub fn plan(&mut self, scene: &Scene, options: BatchOptions) -> Result<ItemRoom> {
        let Self { sizes, models, poses, paint, .. } = self;
        let mut items = 0;
        paint.rewind();
        for ViewDraws { groups, plan } in &mut self.views[..self.view_count] {
            items = plan.make(&Input { scene, models, groups, poses, sizes: *sizes }, options, items, paint)?;
        }
        Ok(ItemRoom { items, paint: paint.len() })
    }

    /// Writes the items that the batches' ranges refer to, and their paint as linear RGBA.
    pub fn write_items(&self, scene: &Scene, items: &mut [Item], paint: &mut [[u8; 4]]) {
        for view in &self.views[..self.view_count] {
            view.plan.write(&self.input(scene, view), items, paint);
        }
    }

    /// The draws, phase by phase. Within a phase they are ordered to change little state, and blended ones back to
    /// front.
    pub fn batches(&self) -> &[Batch] {
        self.batches_of(0)
    }

    /// The models that the frame draws, known from [`group`](Self::group) on.
    pub fn models(&self) -> &[DrawnModel] {
        self.models.drawn()
    }

    /// Lets go of the [`models`](Self::models)' assets, which an edit to a model would otherwise have to copy.
    pub fn end_frame(&mut self) {
        self.models.end_frame();
        self.poses.end();
    }

    fn input<'a>(&'a self, scene: &'a Scene, view: &'a ViewDraws) -> Input<'a> {
        Input { scene, models: &self.models, groups: &view.groups, poses: &self.poses, sizes: self.sizes }
    }

    fn extra_records(&self) -> impl Iterator<Item = (usize, &ExtraRecord)> + Clone {
        self.views[..self.view_count].iter().flat_map(|view| view.groups.extra_records())
    }
}

/// What `rigwork-vulkan` needs to draw several views in one frame, and to pick.
#[doc(hidden)]
impl Batcher {
    /// Starts a frame of several views, given what any of them sees. [Add](Self::add_view) each, and then
    /// [lay them out](Self::lay_out); for one view, the three together are [`group`](Self::group).
    pub fn begin(&mut self, visibility: &Visibility) {
        self.view_count = 0;
        self.models.begin_frame(visibility.digest.shapes.list().len());
        self.poses.begin(&visibility.digest);
    }

    /// Groups what one view sees, and returns the view's number, counting from zero. All views share the buffers, so an
    /// instance is posed once however many see it.
    ///
    /// # Panics
    /// If the scene or one of its models has changed since the frame began.
    pub fn add_view(&mut self, visibility: &Visibility) -> usize {
        let number = self.view_count;

        // Its extra records follow those of the view before, or else the scene's own.
        let first_extra =
            self.views[..number].last().map_or(visibility.scene.slot_count(), |last| last.groups.record_count());
        self.views.resize_with(self.views.len().max(number + 1), ViewDraws::default);
        self.poses.add_view(visibility);
        self.views[number].plan.begin(visibility.view);
        self.views[number].groups.make(visibility, &mut self.models, first_extra);
        self.view_count += 1;
        number
    }

    /// How many views have been added.
    pub fn view_count(&self) -> usize {
        self.view_count
    }

    /// Lays out the poses of all that the views see.
    ///
    /// # Errors
    /// As [`group`](Self::group).
    pub fn lay_out(&mut self) -> Result<GroupRoom> {
        let views = &mut self.views[..self.view_count];
        self.poses.lay_out(views.iter_mut().map(|view| &mut view.groups), &self.models)?;

        // A shader of the caller's may ask a record where its pose is, so note the slots whose records must say.
        self.pointing.clear();
        self.pointing.resize(self.poses.seen().len(), 0);
        for ViewDraws { groups, .. } in &*views {
            for group in &groups.list {
                if !self.models.drawn()[group.model as usize].traits.has_shaders {
                    continue;
                }
                for &member in groups.members_in(&group.members) {
                    let slot = groups.slot_of(member);
                    set_lane(&mut self.pointing[slot / BLOCK], slot % BLOCK, true);
                }
            }
        }

        let [matrices, weights] = self.poses.lengths();
        Ok(GroupRoom { records: views.last().map_or(0, |last| last.groups.record_count()), matrices, weights })
    }

    /// The items of one view's batches.
    pub fn items_of(&self, view: usize) -> Range<usize> {
        self.views[view].plan.items()
    }

    /// Writes an id for each of [one view's items](Self::items_of), which [`Picked`] explains. It needs
    /// [`BatchOptions::ids`].
    pub fn write_ids(&self, scene: &Scene, view: usize, ids: &mut [[u32; 2]]) {
        let view = &self.views[view];
        view.plan.write_ids(&self.input(scene, view), ids);
    }

    /// The draws of one of [several views](Self::add_view).
    pub fn batches_of(&self, view: usize) -> &[Batch] {
        self.views[view].plan.batches()
    }

    /// How many instances one view has in sight at each level of detail.
    pub fn visible_by_level_of(&self, view: usize) -> &[usize] {
        self.views[view].groups.visible_by_level()
    }
}

/// What `rigwork-vulkan` needs to pose on the GPU and to give motion vectors.
#[doc(hidden)]
impl Batcher {
    /// Lends out the frame's [models](Self::models), or takes them back. Posing does without them; planning does not.
    pub fn swap_models(&mut self, other: &mut Vec<DrawnModel>) {
        self.models.swap_drawn(other);
    }

    /// How many of the frame's instances are animated.
    pub fn animated_count(&self) -> usize {
        self.poses.animated_count()
    }

    /// What the frame offers to pose from recipes. Use it before all else that concerns poses.
    pub fn recipes<'a>(&'a mut self, scene: &'a Scene, recipes: &'a mut Recipes) -> RecipeTargets<'a> {
        RecipeTargets::new(scene, &mut self.poses, recipes)
    }

    /// How many matrices and weights are left for the CPU to write, which is how long its slices must be.
    pub fn written_poses(&mut self, scene: &Scene) -> [usize; 2] {
        self.poses.request(scene)
    }

    /// From those slices to where the items expect the poses.
    pub fn pose_copies(&self) -> &PoseCopies {
        self.poses.copies()
    }

    /// The index of each record that the frame reads, rising, with its instance.
    pub fn drawn_records(&self, scene: &Scene) -> impl Iterator<Item = (usize, InstanceId)> + Clone {
        let own = self.poses.seen_slots().map(|slot| (slot, slot));
        let extra = self.extra_records().map(|(index, record)| (index, record.slot as usize));
        own.chain(extra).map(|(index, slot)| (index, scene.id_at(slot)))
    }

    /// Moves `trail` on to this frame.
    pub fn follow(&self, scene: &Scene, trail: &mut Trail) {
        trail.follow(scene, &self.poses);
    }
}
