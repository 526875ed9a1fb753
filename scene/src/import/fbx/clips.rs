//! Takes to clips. ufbx bakes a take's layers, Euler curves and pivots into linear keys of whole transforms.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Importer, caches, convert, morphs, parse, place};
use crate::{Channel, Clip, Interpolation, NodeId, Property, Result, Transform};

/// Where a curve is not a straight line, it is sampled this often.
const KEYS_A_SECOND: f64 = 60.0;
/// ufbx cuts a gap between two keys into this many pieces at most. It is enough for a curve of a quarter of a minute.
const MOST_PIECES_A_GAP: usize = 1024;
/// FBX gives a blend channel's weight in percent.
const FULL_WEIGHT: f64 = 100.0;

impl Importer<'_, '_> {
    /// A take that animates nothing, as the "Take 001" of every Mixamo file, gives no clip.
    pub(super) fn add_clips(&mut self) -> Result<()> {
        for take in &self.scene.anim_stacks {
            let channels = self.channels(take).map_err(|error| error.at(place("take", &take.element)))?;
            if !channels.is_empty() {
                self.builder.add_clip(Clip::new(&*take.element.name, channels));
            }
        }
        // A cache plays in every take, and by itself where there is none.
        if self.builder.assets.clips.is_empty() && !self.cache_times.is_empty() {
            let times = || self.cache_times.values().flatten().copied();
            let mut timeline = Timeline::new(times().fold(f64::MAX, f64::min), times().fold(f64::MIN, f64::max));
            let channels = self.cache_channels(&mut timeline)?;
            self.builder.add_clip(Clip::new("Cache", channels));
        }
        Ok(())
    }

    fn channels(&self, take: &ufbx::AnimStack) -> Result<Vec<Channel>> {
        let options = ufbx::BakeOpts {
            temp_allocator: parse::allocator(self.context),
            result_allocator: parse::allocator(self.context),
            resample_rate: KEYS_A_SECOND,
            max_keyframe_segments: MOST_PIECES_A_GAP,
            key_reduction_enabled: true,
            ..ufbx::BakeOpts::default()
        };
        let baked = ufbx::bake_anim(self.scene, &take.anim, options);
        let baked = baked.map_err(|error| parse::convert_error(&error, self.context))?;
        self.context.spend(baked.metadata.result_memory_used as u64)?;
        // Some exporters state no range, and then the keys give it.
        let mut timeline = if take.time_begin < take.time_end {
            Timeline::new(take.time_begin, take.time_end)
        } else {
            Timeline::new(baked.key_time_min, baked.key_time_max)
        };

        let mut channels = Vec::new();
        let extrapolated = extrapolated_elements(take);
        for node in &baked.nodes {
            let id = NodeId::new(node.typed_id as usize);
            if extrapolated.contains(&node.element_id) {
                channels.extend(self.sampled_channels(take, id, &mut timeline)?);
                continue;
            }
            for (property, keys) in
                [(Property::Translation, &node.translation_keys), (Property::Scale, &node.scale_keys)]
            {
                channels.extend(timeline.channel(id, property, keys.iter().map(|key| key.time), |time, values| {
                    values.extend(convert::vector(ufbx::evaluate_baked_vec3(keys, time)).to_array());
                }));
            }
            let keys = &node.rotation_keys;
            channels.extend(timeline.channel(
                id,
                Property::Rotation,
                keys.iter().map(|key| key.time),
                |time, values| {
                    values.extend(convert::rotation(ufbx::evaluate_baked_quat(keys, time)));
                },
            ));
        }
        self.key_bone_copies(&mut channels)?;
        self.add_weight_channels(&baked, &mut timeline, &mut channels)?;
        if timeline.start < timeline.end {
            channels.extend(self.cache_channels(&mut timeline)?);
        }
        Ok(channels)
    }

    fn cache_channels(&self, timeline: &mut Timeline) -> Result<Vec<Channel>> {
        let mut channels = Vec::new();
        for (&mesh, times) in &self.cache_times {
            for node in &self.scene.meshes[mesh].element.instances {
                self.spend(times.len() + 2, size_of::<f32>() * times.len(), "keys")?;
                let push_weights = |time, values: &mut Vec<f32>| values.extend(caches::weights_at(times, time));
                let id = convert::node_id(node);
                channels.extend(timeline.channel(id, Property::MorphWeights, times.iter().copied(), push_weights));
            }
        }
        Ok(channels)
    }

    /// Baking stops at a curve's last key, so a node whose curves cycle or run on is sampled over the whole take.
    fn sampled_channels(&self, take: &ufbx::AnimStack, id: NodeId, timeline: &mut Timeline) -> Result<Vec<Channel>> {
        let count = ((timeline.end - timeline.start) * KEYS_A_SECOND) as usize;
        self.spend(count, size_of::<(f32, Transform)>(), "keys")?;
        let start = timeline.start;
        let times = (0..=count).map(|key| start + key as f64 / KEYS_A_SECOND).collect::<Vec<_>>();
        let local =
            |time| convert::transform(&ufbx::evaluate_transform(&take.anim, &self.scene.nodes[id.index()], time));
        let channels = [Property::Translation, Property::Rotation, Property::Scale].map(|property| {
            timeline.channel(id, property, times.iter().copied(), |time, values| match property {
                Property::Translation => values.extend(local(time).translation.to_array()),
                Property::Rotation => values.extend(local(time).rotation.to_array()),
                _ => values.extend(local(time).scale.to_array()),
            })
        });
        Ok(channels.into_iter().flatten().collect())
    }

    /// glTF keys all the weights of a node together, so each mesh gets the key times of all its blend channels.
    fn add_weight_channels(
        &self,
        baked: &ufbx::BakedAnim,
        timeline: &mut Timeline,
        out: &mut Vec<Channel>,
    ) -> Result<()> {
        let mut curves: HashMap<(u32, &str), &[ufbx::BakedVec3]> = HashMap::new();
        for element in &baked.elements {
            curves.extend(element.props.iter().map(|curve| ((element.element_id, &*curve.name), curve.keys.as_ref())));
        }
        if curves.is_empty() {
            return Ok(());
        }
        let is_cached = |mesh: &ufbx::Mesh| self.cache_times.contains_key(&(mesh.element.typed_id as usize));
        for mesh in self.scene.meshes.iter().filter(|mesh| mesh.num_triangles > 0 && !is_cached(mesh)) {
            // Old files key a weight on the mesh, under the channel's name.
            let curve_of = |channel: &ufbx::BlendChannel| {
                let places =
                    [(channel.element.element_id, "DeformPercent"), (mesh.element.element_id, &*channel.element.name)];
                places.into_iter().find_map(|place| curves.get(&place).copied())
            };
            let shapes = morphs::shapes(mesh);
            let mut times = Vec::new();
            for channel in mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
                let keys = curve_of(channel).unwrap_or_default();
                self.spend(keys.len(), size_of::<f64>() * channel.keyframes.len(), "keys")?;
                times.extend(keys.iter().map(|key| key.time));
                times.extend(times_of_in_betweens(channel, keys));
            }
            times.sort_by(f64::total_cmp);
            times.dedup();
            for node in mesh.element.instances.iter().filter(|_| !shapes.is_empty()) {
                self.spend(times.len() + 2, size_of::<f32>() * shapes.len(), "keys")?;
                let times = times.iter().copied();
                out.extend(timeline.channel(convert::node_id(node), Property::MorphWeights, times, |time, values| {
                    values.extend(shapes.iter().map(|shape| {
                        let keyed = curve_of(shape.channel).map(|keys| ufbx::evaluate_baked_vec3(keys, time).x);
                        shape.weight_at(keyed.map_or(shape.channel.weight, |percent| percent / FULL_WEIGHT))
                    }));
                }));
            }
        }
        Ok(())
    }
}

/// The ids of the elements with a curve that does not hold still outside its keys.
fn extrapolated_elements(take: &ufbx::AnimStack) -> HashSet<u32> {
    let runs_on = |curve: &ufbx::Ref<ufbx::AnimCurve>| {
        [&curve.pre_extrapolation, &curve.post_extrapolation]
            .iter()
            .any(|end| end.mode != ufbx::ExtrapolationMode::Constant)
    };
    let properties = take.layers.iter().flat_map(|layer| &layer.anim_props);
    let extrapolated = properties.filter(|property| property.anim_value.curves.iter().flatten().any(runs_on));
    extrapolated.map(|property| property.element.element_id).collect()
}

/// When the channel's weight passes zero or one of its in-between shapes, where the targets' weights turn a corner.
fn times_of_in_betweens(channel: &ufbx::BlendChannel, keys: &[ufbx::BakedVec3]) -> Vec<f64> {
    let mut times = Vec::new();
    if channel.keyframes.len() > 1 {
        for stop in channel.keyframes.iter().map(|keyframe| keyframe.target_weight * FULL_WEIGHT).chain([0.0]) {
            for [from, to] in keys.array_windows() {
                let along = (stop - from.value.x) / (to.value.x - from.value.x);
                if along > 0.0 && along < 1.0 {
                    times.push(from.time + (to.time - from.time) * along);
                }
            }
        }
    }
    times
}

/// The range of the file's time that a clip plays, from its own time zero.
struct Timeline {
    start: f64,
    end: f64,
    /// Neighbouring channels mostly have the same times, and then share them.
    last_times: Arc<[f32]>,
}

impl Timeline {
    fn new(start: f64, end: f64) -> Self {
        Self { start, end, last_times: Arc::from([]) }
    }

    /// Keys at both ends of the range and at the rising `key_times` inside it, if there are any `key_times` at all.
    fn channel(
        &mut self,
        node: NodeId,
        property: Property,
        key_times: impl ExactSizeIterator<Item = f64>,
        push_value: impl Fn(f64, &mut Vec<f32>),
    ) -> Option<Channel> {
        if key_times.len() == 0 {
            return None;
        }
        let inside = key_times.filter(|&time| time > self.start && time < self.end);
        let mut times: Vec<f32> = Vec::new();
        let mut values = Vec::new();
        for time in [self.start].into_iter().chain(inside).chain([self.end]) {
            let own_time = (time - self.start) as f32;
            if times.last().is_none_or(|&last| own_time > last) {
                times.push(own_time);
                push_value(time, &mut values);
            }
        }
        if *self.last_times != *times {
            self.last_times = times.into();
        }
        Some(Channel::new(node, property, Interpolation::Linear, self.last_times.clone(), values))
    }
}
