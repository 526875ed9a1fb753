//! The peer: culls an array of instances, picks their levels, and gathers them in a hash map of batches.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

use glam::{Affine3A, Vec3A, Vec4};
use rigwork_scene::{DepthDirection, Mat3x4, Model, ModelInstance, View};

use super::{ASPECT, Drawn};

struct Level {
    /// It is used below this screen size.
    screen_size: f32,
    /// Each part's mesh and material.
    parts: Vec<(u32, u32)>,
}

struct PlainModel {
    center: Vec3A,
    radius: f32,
    levels: Vec<Level>,
}

struct Instance {
    placement: Affine3A,
    tint: Vec4,
    model: u32,
    user_id: u32,
}

/// What a shader reads.
#[derive(Clone, Copy)]
struct InstanceData {
    placement: Affine3A,
    _tint: Vec4,
    user_id: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchKey {
    model: u32,
    mesh: u32,
    material: u32,
    mirrored: bool,
}

pub struct Batcher<S> {
    view: View,
    models: Vec<PlainModel>,
    instances: Vec<Instance>,
    batches: HashMap<BatchKey, Vec<InstanceData>, S>,
    buffer: Vec<InstanceData>,
    draws: Vec<(BatchKey, Range<usize>)>,
}

impl PlainModel {
    fn new(model: &Model) -> Self {
        let (sphere, layout) = (model.bounds().sphere(), model.nodes().layout());
        let level = |level| Level {
            screen_size: model.assets().lod_screen_size(level),
            parts: layout
                .parts(level)
                .iter()
                .map(|part| (part.mesh.index() as u32, part.material.index() as u32))
                .collect(),
        };
        Self {
            center: sphere.center.into(),
            radius: sphere.radius,
            levels: (0..layout.level_count()).map(level).collect(),
        }
    }
}

impl<S: BuildHasher + Default> Batcher<S> {
    pub fn new<'a>(models: &[Model], instances: impl Iterator<Item = &'a ModelInstance>, view: View) -> Self {
        let instance = |instance: &ModelInstance| Instance {
            placement: (*instance.placement()).into(),
            tint: instance.tint().into(),
            model: models.iter().position(|model| model.key() == instance.model_key()).expect("its model is listed")
                as u32,
            user_id: instance.user_id(),
        };
        let (instances, models) = (instances.map(instance).collect(), models.iter().map(PlainModel::new).collect());
        Self { view, models, instances, batches: HashMap::default(), buffer: Vec::new(), draws: Vec::new() }
    }

    /// Calls `on_visible` with the index of each instance that it draws.
    pub fn run(&mut self, mut on_visible: impl FnMut(usize)) {
        let projection = self.view.projection_matrix(ASPECT, DepthDirection::Reversed);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| (projection * self.view.view_matrix()).row(row));
        let planes = [w + x, w - x, w + y, w - y, w - z, z].map(|plane| plane / plane.truncate().length());
        let (eye, zoom) = (Vec3A::from(self.view.eye), projection.y_axis.y);

        self.batches.values_mut().for_each(Vec::clear);
        for (index, &Instance { placement, tint, model: model_index, user_id }) in self.instances.iter().enumerate() {
            let (model, axes) = (&self.models[model_index as usize], placement.matrix3);
            let scale =
                axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared());
            let (center, radius) = (placement.transform_point3a(model.center), model.radius * scale.sqrt());
            if planes.iter().any(|plane| plane.dot(center.extend(1.0)) < -radius) {
                continue;
            }
            let screen_size = radius * zoom / center.distance(eye);
            let level = model.levels[1..].iter().take_while(|level| screen_size < level.screen_size).count();
            let mirrored = axes.determinant() < 0.0;
            for &(mesh, material) in &model.levels[level].parts {
                let batch = self.batches.entry(BatchKey { model: model_index, mesh, material, mirrored }).or_default();
                batch.push(InstanceData { placement, _tint: tint, user_id });
            }
            on_visible(index);
        }

        self.buffer.clear();
        self.draws.clear();
        for (&key, batch) in self.batches.iter().filter(|(_, batch)| !batch.is_empty()) {
            self.draws.push((key, self.buffer.len()..self.buffer.len() + batch.len()));
            self.buffer.extend_from_slice(batch);
        }
    }

    /// Asserts that the last run made as many draws as `ours`, of the same meshes at the same places.
    pub fn assert_agrees(&self, ours: &super::ours::Frame) {
        let mut drawn: Vec<(Drawn, Mat3x4)> = Vec::new();
        for (key, range) in &self.draws {
            drawn.extend(
                self.buffer[range.clone()].iter().map(|data| ((key.mesh, data.user_id), data.placement.into())),
            );
        }
        drawn.sort_by_key(|&(key, _)| key);
        assert!(!drawn.is_empty() && drawn == ours.drawn(), "the sides draw different things");
        assert_eq!(self.draws.len(), ours.draw_count());
    }
}
