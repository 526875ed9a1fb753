//! A scene with its animators, and the instances in it.

use std::collections::HashMap;

use bytemuck::Zeroable;
use rigwork_anim::{Animator, Animators};
use rigwork_scene::{InstanceId, Mat3x4, MaterialId, ModelInstance, NodeId, PoseRequest, Scene, Stamp};

use crate::failure::{Failure, Result, RigworkResult, guard};
use crate::handles::{Handle, bad_handle, handle};
use crate::model::RigworkModel;
use crate::pointers::{In, Out};
use crate::values::{RigworkBounds, RigworkMatrix, finite, optional_index};

/// Owns instances and their animators.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkScene {
    pub bits: u64,
}
handle!(RigworkScene, World, "scene");

/// A placed copy of a model. It belongs to the scene that gave it, and means nothing to another.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkInstance {
    pub bits: u64,
}

impl From<InstanceId> for RigworkInstance {
    fn from(id: InstanceId) -> Self {
        Self { bits: id.to_bits() }
    }
}

impl RigworkInstance {
    pub(crate) fn id(self) -> InstanceId {
        InstanceId::from_bits(self.bits)
    }
}

pub struct World {
    pub scene: Scene,
    pub animators: Animators,
    /// By its key, the handle of each model that has had instances here.
    pub models: HashMap<Stamp, RigworkModel>,
    /// Kept so that posing allocates nothing.
    pub requests: Vec<PoseRequest>,
}

impl World {
    pub(crate) fn instance(&self, instance: RigworkInstance) -> Result<&ModelInstance> {
        self.scene.get(instance.id()).ok_or_else(|| bad_handle("instance", instance.bits))
    }

    pub(crate) fn instance_mut(&mut self, instance: RigworkInstance) -> Result<&mut ModelInstance> {
        self.scene.get_mut(instance.id()).ok_or_else(|| bad_handle("instance", instance.bits))
    }

    /// Checks them all before any is changed.
    pub(crate) fn instances<'a>(
        &self,
        instances: &'a In<RigworkInstance>,
        count: usize,
    ) -> Result<&'a [RigworkInstance]> {
        let instances = instances.slice(count, "instances")?;
        for &instance in instances {
            self.instance(instance)?;
        }
        Ok(instances)
    }

    pub(crate) fn animator(&self, instance: RigworkInstance) -> Result<&Animator> {
        self.instance(instance)?;
        self.animators.get(instance.id()).ok_or_else(no_animator)
    }

    pub(crate) fn animator_mut(&mut self, instance: RigworkInstance) -> Result<&mut Animator> {
        self.instance(instance)?;
        self.animators.get_mut(instance.id()).ok_or_else(no_animator)
    }
}

fn no_animator() -> Failure {
    Failure::invalid("the instance has no animator; give it one with rigwork_crowd_attach")
}

pub(crate) fn change_scene(scene: RigworkScene, change: impl FnOnce(&mut World) -> Result) -> RigworkResult {
    guard(|| scene.write(change))
}

pub(crate) fn read_scene(scene: RigworkScene, read: impl FnOnce(&World) -> Result) -> RigworkResult {
    guard(|| scene.read(read))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_create(scene: Out<RigworkScene>) -> RigworkResult {
    guard(|| {
        let mut animators = Animators::new();
        animators.set_storing_poses(false);
        let world = World { scene: Scene::new(), animators, models: HashMap::new(), requests: Vec::new() };
        scene.put("scene", || Ok(RigworkScene::create(world)))
    })
}

/// Also removes its instances.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_destroy(scene: RigworkScene) -> RigworkResult {
    guard(|| scene.destroy())
}

/// Adds `count` instances of a model. With null `placements`, all stand at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_add(
    scene: RigworkScene,
    model: RigworkModel,
    placements: In<RigworkMatrix>,
    count: usize,
    mut instances: Out<RigworkInstance>,
) -> RigworkResult {
    change_scene(scene, |world| {
        model.read(|source| {
            let placements = placements.optional(count, "placements")?.unwrap_or_default();
            finite(placements, "placements")?;
            for (index, added) in instances.slice(count, "instances")?.iter_mut().enumerate() {
                let placement = placements.get(index).map_or(Mat3x4::IDENTITY, |&matrix| bytemuck::cast(matrix));
                *added = world.scene.add(source.instance().with_placement(placement)).into();
            }
            world.models.insert(source.key(), model);
            Ok(())
        })
    })
}

/// Removes instances with their animators.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_remove(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
) -> RigworkResult {
    change_scene(scene, |world| {
        for instance in world.instances(&instances, count)? {
            world.scene.remove(instance.id());
        }
        Ok(())
    })
}

/// Sets each instance's transform from the model's space to the world.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_set_placements(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    placements: In<RigworkMatrix>,
) -> RigworkResult {
    change_scene(scene, |world| {
        let instances = world.instances(&instances, count)?;
        let placements = placements.slice(count, "placements")?;
        finite(placements, "placements")?;
        for (&instance, &placement) in instances.iter().zip(placements) {
            world.instance_mut(instance)?.set_placement(bytemuck::cast::<_, Mat3x4>(placement));
        }
        Ok(())
    })
}

/// Root motion and riding on a bone change them too.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_placements(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    mut placements: Out<RigworkMatrix>,
) -> RigworkResult {
    read_scene(scene, |world| {
        for (&instance, placement) in
            world.instances(&instances, count)?.iter().zip(placements.slice(count, "placements")?)
        {
            *placement = (*world.instance(instance)?.placement()).into();
        }
        Ok(())
    })
}

/// Sets the linear RGBA, four numbers for each instance, that multiplies its base colours.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_set_tints(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    tints: In<f32>,
) -> RigworkResult {
    change_scene(scene, |world| {
        let instances = world.instances(&instances, count)?;
        let tints = tints.slice(count * 4, "tints")?;
        finite(tints, "tints")?;
        for (&instance, &tint) in instances.iter().zip(tints.as_chunks().0) {
            world.instance_mut(instance)?.set_tint(tint);
        }
        Ok(())
    })
}

/// Draws one instance with another of its model's materials in place of material `slot`. RIGWORK_NONE undoes that.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_instance_set_material(
    scene: RigworkScene,
    instance: RigworkInstance,
    slot: u32,
    material: u32,
) -> RigworkResult {
    change_scene(scene, |world| {
        let material = optional_index(material).map(MaterialId::new);
        Ok(world.instance_mut(instance)?.set_material(MaterialId::new(slot as usize), material)?)
    })
}

/// Shows or hides one instance's node, and what is below it.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_instance_set_node_visible(
    scene: RigworkScene,
    instance: RigworkInstance,
    node: u32,
    visible: bool,
) -> RigworkResult {
    change_scene(scene, |world| {
        Ok(world.instance_mut(instance)?.nodes_mut().set_visible(NodeId::new(node as usize), visible)?)
    })
}

/// Draws an instance at one level of detail, or with RIGWORK_NONE at the one that suits its size on screen.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_instance_set_forced_lod(
    scene: RigworkScene,
    instance: RigworkInstance,
    level: u32,
) -> RigworkResult {
    change_scene(scene, |world| {
        world.instance_mut(instance).map(|instance| instance.set_forced_lod(optional_index(level)))
    })
}

/// A box around every instance, in the world, as they stand at rest.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_scene_bounds(scene: RigworkScene, bounds: Out<RigworkBounds>) -> RigworkResult {
    read_scene(scene, |world| bounds.put("bounds", || Ok(world.scene.bounds().into())))
}
