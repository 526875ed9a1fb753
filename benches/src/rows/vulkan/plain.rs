//! The peer: culls an array of instances, picks their levels, and groups them by a counting sort.
//!
//! An instance's data is written once, whatever its number of parts, and the draws of its parts share it.

use std::collections::HashSet;
use std::ops::Range;

use glam::{Affine3A, Mat4, Vec3A, Vec4};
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
    /// It has two buckets for each level, the second for mirrored instances.
    first_bucket: usize,
}

struct Instance {
    placement: Affine3A,
    tint: Vec4,
    model: u32,
    user_id: u32,
}

/// What a shader reads.
#[derive(Clone, Copy, Default)]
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

pub struct Batcher {
    view: View,
    models: Vec<PlainModel>,
    instances: Vec<Instance>,
    /// The index and the bucket of each instance in view.
    visible: Vec<(u32, u32)>,
    /// For each bucket its count, and later the position of its next instance.
    buckets: Vec<u32>,
    buffer: Vec<InstanceData>,
    draws: Vec<(BatchKey, Range<usize>)>,
}

impl PlainModel {
    fn new(model: &Model, first_bucket: usize) -> Self {
        let sphere = model.bounds().sphere();
        let layout = model.nodes().layout();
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
            first_bucket,
        }
    }
}

impl Batcher {
    pub fn new<'a>(models: &[Model], instances: impl Iterator<Item = &'a ModelInstance>, view: View) -> Self {
        let instance = |instance: &ModelInstance| Instance {
            placement: (*instance.placement()).into(),
            tint: instance.tint().into(),
            model: models.iter().position(|model| model.key() == instance.model_key()).expect("its model is listed")
                as u32,
            user_id: instance.user_id(),
        };
        let instances: Vec<_> = instances.map(instance).collect();
        let mut bucket_count = 0;
        let model = |model: &Model| {
            let plain = PlainModel::new(model, bucket_count);
            bucket_count += plain.levels.len() * 2;
            plain
        };
        Self {
            view,
            models: models.iter().map(model).collect(),
            buffer: vec![InstanceData::default(); instances.len()],
            instances,
            visible: Vec::new(),
            buckets: vec![0; bucket_count],
            draws: Vec::new(),
        }
    }

    pub fn set_placement(&mut self, index: usize, placement: Affine3A) {
        self.instances[index].placement = placement;
    }

    /// Calls `on_visible` with the index of each instance that it draws.
    pub fn run(&mut self, mut on_visible: impl FnMut(usize)) {
        let projection = self.view.projection_matrix(ASPECT, DepthDirection::Reversed);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| (projection * self.view.view_matrix()).row(row));
        let planes = [w + x, w - x, w + y, w - y, w - z, z].map(|plane| plane / plane.truncate().length());
        let eye = Vec3A::from(self.view.eye);
        let zoom = projection.y_axis.y;

        let sides = [0, 1, 2, 3].map(|row| Mat4::from_cols(planes[0], planes[1], planes[2], planes[3]).row(row));

        // Cull, pick levels and count.
        self.visible.clear();
        self.buckets.fill(0);
        for (index, instance) in self.instances.iter().enumerate() {
            let model = &self.models[instance.model as usize];
            let axes = instance.placement.matrix3;
            let scale =
                axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared());
            let center = instance.placement.transform_point3a(model.center);
            let radius = model.radius * scale.sqrt();
            let inside_sides = sides[0] * center.x + sides[1] * center.y + sides[2] * center.z + sides[3];
            let inside_ends = planes[4].dot(center.extend(1.0)).min(planes[5].dot(center.extend(1.0)));
            if inside_sides.min(Vec4::splat(inside_ends)).cmplt(Vec4::splat(-radius)).any() {
                continue;
            }
            let screen_size = radius * zoom / center.distance(eye);
            let level = model.levels[1..].iter().filter(|level| screen_size < level.screen_size).count();
            let bucket = model.first_bucket + level * 2 + usize::from(axes.determinant() < 0.0);
            self.buckets[bucket] += 1;
            self.visible.push((index as u32, bucket as u32));
            on_visible(index);
        }

        // Turn the counts into positions, and list the draws.
        self.draws.clear();
        let mut start = 0;
        for (model_index, model) in (0..).zip(&self.models) {
            for (offset, bucket) in self.buckets[model.first_bucket..][..model.levels.len() * 2].iter_mut().enumerate()
            {
                let range = start..start + std::mem::replace(bucket, start as u32) as usize;
                for &(mesh, material) in model.levels[offset / 2].parts.iter().filter(|_| !range.is_empty()) {
                    self.draws.push((
                        BatchKey { model: model_index, mesh, material, mirrored: offset % 2 == 1 },
                        range.clone(),
                    ));
                }
                start = range.end;
            }
        }

        // Write each instance where it belongs.
        for &(index, bucket) in &self.visible {
            let Instance { placement, tint, user_id, .. } = self.instances[index as usize];
            let next = &mut self.buckets[bucket as usize];
            self.buffer[*next as usize] = InstanceData { placement, _tint: tint, user_id };
            *next += 1;
        }
    }

    /// Asserts that the last run drew the same meshes at the same places as `ours`, which has one draw for each key.
    pub fn assert_agrees(&self, ours: &super::ours::Frame) {
        let mut drawn: Vec<(Drawn, Mat3x4)> = Vec::new();
        for (key, range) in &self.draws {
            drawn.extend(
                self.buffer[range.clone()].iter().map(|data| ((key.mesh, data.user_id), data.placement.into())),
            );
        }
        drawn.sort_by_key(|&(key, _)| key);
        assert!(!drawn.is_empty() && drawn == ours.drawn(), "the sides draw different things");
        assert_eq!(self.draws.iter().map(|(key, _)| key).collect::<HashSet<_>>().len(), ours.draw_count());
    }
}
