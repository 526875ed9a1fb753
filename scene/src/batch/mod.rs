//! From what a view sees to a few instanced draws, for any graphics API.
//!
//! The only work for each instance is a counting sort into *groups* that draw the same things. Everything about parts,
//! materials and winding is then worked out once a group, and a part's items are filled in from the group's members.

mod blend;
mod group;
mod models;
mod output;
mod plan;
mod poses;
mod records;
mod run;
mod window;

pub use models::DrawnModel;
pub use output::{Batch, BatchOptions, GroupRoom, Item, ItemRoom, Phase};
pub use records::{Record, RecordState};
pub use window::{WindowSizes, Windows};

use self::group::Groups;
use self::models::Models;
use self::plan::Plan;
use self::poses::Poses;
use crate::{Mat3x4, PoseTargets, Result, Scene, Visibility};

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
/// let (mut records, mut palettes, mut weights, mut items, mut paint) = (vec![], vec![], vec![], vec![], vec![]);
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
    groups: Groups,
    poses: Poses,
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
            groups: Groups::default(),
            poses: Poses::new(sizes),
            plan: Plan::new(sizes),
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
        self.plan.begin(visibility.view);
        self.models.begin_frame(visibility.digest.shapes.list().len());
        self.groups.make(visibility, &mut self.models);
        self.poses.lay_out(visibility, &mut self.groups, &self.models)?;
        Ok(GroupRoom {
            records: self.groups.record_count(),
            matrices: self.poses.matrix_count(),
            weights: self.poses.weight_count(),
        })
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
        state.update(visibility, &self.groups, records, make);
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
        let Self { sizes, models, groups, poses, plan } = self;
        plan.make(&plan::Input { scene, models, groups, poses, sizes: *sizes }, options)
    }

    /// Writes the items that the batches' ranges refer to, and their paint as linear RGBA.
    pub fn write_items(&self, scene: &Scene, items: &mut [Item], paint: &mut [[u8; 4]]) {
        let Self { sizes, models, groups, poses, plan } = self;
        plan.write(&plan::Input { scene, models, groups, poses, sizes: *sizes }, items, paint);
    }

    /// The draws, phase by phase. Within a phase they are ordered to change little state, and blended ones back to
    /// front.
    pub fn batches(&self) -> &[Batch] {
        self.plan.batches()
    }

    /// The models that the frame draws, known from [`group`](Self::group) on.
    pub fn models(&self) -> &[DrawnModel] {
        self.models.drawn()
    }

    /// How many instances are in view at each level of detail.
    pub fn visible_by_level(&self) -> &[usize] {
        self.groups.visible_by_level()
    }

    /// Lets go of the [`models`](Self::models)' assets, which an edit to a model would otherwise have to copy.
    pub fn end_frame(&mut self) {
        self.models.end_frame();
    }
}
