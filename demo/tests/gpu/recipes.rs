//! Posing on the GPU gives the palettes and morph weights that the CPU writes.

use std::path::{Path, PathBuf};

use glam::{Quat, Vec2, Vec3};
use rigwork_anim::{Animator, Animators, BlendSpace, BoneMask, LayerBlend, LookAt, Rig, RigOptions, RootMotion};
use rigwork_scene::{
    Channel, Clip, ClipId, Interpolation, Light, LightKind, Mat3x4, Material, MaterialId, Mesh, Model,
};
use rigwork_scene::{
    ModelBuilder, MorphTarget, Node, NodeId, NodePart, Projection, Property, Scene, Transform, View, shapes,
};
use rigwork_vulkan::ash::vk;
use rigwork_vulkan::{Lighting, PictureChannel, Posing, Renderer, Viewport};

use crate::validated;

/// How far a number of a matrix may be off, as a share of the largest of its kind in the palette, or of one.
const TOLERANCE: f32 = 3e-4;

/// Marks what lies between the last pose of a window and the next window.
const GAP: f32 = 0.123_456_79;

/// The poses that the device has for every instance, and how many the GPU made. Nothing is drawn.
fn poses(
    renderer: &mut Renderer,
    posing: Posing,
    scene: &Scene,
    animators: &mut Animators,
) -> (Vec<Mat3x4>, Vec<f32>, usize) {
    renderer.settings_mut().posing = posing;
    renderer.settings_mut().motion = true;
    let mut view = View::default();
    view.projection = Projection::Orthographic { half_width: 1e9, half_height: 1e9, near: -1e9, far: 1e9 };
    let everything = Viewport::casters(&mut view, vk::Extent2D { width: 1, height: 1 }.into());
    let mut frame = renderer.begin_views(scene, &mut [everything]).unwrap();
    animators.write_recipes(frame.recipes());
    let targets = frame.poses();
    targets.palettes.fill(Mat3x4 { rows: [[GAP; 4]; 3] });
    targets.weights.fill(GAP);
    animators.evaluate(targets);
    frame.draw().unwrap();
    let (palettes, weights) = renderer.read_poses().unwrap();
    (palettes, weights, renderer.stats().posed_on_gpu)
}

/// Returns how many instances the GPU posed, and the largest error.
#[track_caller]
fn assert_agree(renderer: &mut Renderer, scene: &Scene, animators: &mut Animators, what: &str) -> (usize, f32) {
    // The GPU goes first, so that it cannot find the right answer in its buffer.
    let (palettes, weights, on_gpu) = poses(renderer, Posing::Gpu, scene, animators);
    let (expected, expected_weights, none) = poses(renderer, Posing::Cpu, scene, animators);
    assert_eq!((none, palettes.len(), weights.len()), (0, expected.len(), expected_weights.len()));
    let largest = |columns: std::ops::Range<usize>| {
        expected
            .iter()
            .flat_map(|matrix| &matrix.rows)
            .flat_map(|row| &row[columns.clone()])
            .fold(1.0, |most, number| number.abs().max(most))
    };
    let error = |ours: &f32, theirs: &f32| if *theirs == GAP { 0.0 } else { (ours - theirs).abs() };
    let sizes: [f32; 2] = [largest(0..3), largest(3..4)];
    let numbers = palettes
        .iter()
        .zip(&expected)
        .flat_map(|(ours, theirs)| ours.rows.as_flattened().iter().zip(theirs.rows.as_flattened()));
    let errors = numbers.enumerate().map(|(index, (ours, theirs))| error(ours, theirs) / sizes[index % 4 / 3]);
    let mut worst = 0.0_f32;
    for (index, error) in
        errors.chain(weights.iter().zip(&expected_weights).map(|(ours, theirs)| error(ours, theirs))).enumerate()
    {
        assert!(error <= TOLERANCE, "{what}: number {index} is off by {error}");
        worst = worst.max(error);
    }
    (on_gpu, worst)
}

/// A xorshift generator.
struct Dice(u64);

impl Dice {
    fn share(&mut self) -> f32 {
        for shift in [13, -7, 17_i32] {
            self.0 ^= if shift > 0 { self.0 << shift } else { self.0 >> -shift };
        }
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f32) as usize
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.share(), self.share(), self.share()) * 2.0 - 1.0
    }

    fn value(&mut self, property: Property) -> Vec<f32> {
        match property {
            // Any sign, and turns that stay clear of the half turn at which a blend jumps.
            Property::Rotation => {
                (Quat::from_scaled_axis(self.vector() * 0.7) * (self.share() - 0.5).signum()).to_array().into()
            }
            Property::Scale => (self.vector() * 0.15 + 1.0).to_array().into(),
            _ => (self.vector() * 0.5).to_array().into(),
        }
    }

    fn channel(&mut self, node: NodeId, property: Property, shared_times: &[f32]) -> Channel {
        let own = [0.1, 0.15, 0.15 + self.share(), 1.3];
        let times = if self.share() < 0.6 { shared_times } else { &own[self.below(4)..] };
        let interpolation =
            [Interpolation::Linear, Interpolation::Linear, Interpolation::Step, Interpolation::CubicSpline]
                [self.below(4)];
        let mut values = Vec::new();
        for _ in times {
            let value = self.value(property);
            if interpolation == Interpolation::CubicSpline {
                let tangent: Vec<f32> = value.iter().map(|_| self.share() - 0.5).collect();
                // A spline between opposite signs would pass through zero.
                let sign = if property == Property::Rotation { value[3].signum() } else { 1.0 };
                values.extend([tangent.clone(), value.iter().map(|number| number * sign).collect(), tangent].concat());
            } else {
                values.extend(value);
            }
        }
        Channel::new(node, property, interpolation, times, values)
    }

    /// A tree in which most nodes draw a mesh with three targets and a few have a matrix, with five clips.
    fn model(&mut self, node_count: usize) -> Model {
        let mut builder = ModelBuilder::new();
        let mut geometry = shapes::plane(Vec2::ONE, 1);
        geometry.morph_targets = vec![MorphTarget::new("", vec![[0.0, 1.0, 0.0]; 4]); 3];
        let part =
            NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(Material::new("plain")));
        let mut draws = Vec::new();
        for index in 0..node_count {
            let rest = Transform {
                translation: self.vector(),
                rotation: Quat::from_scaled_axis(self.vector() * 0.5),
                scale: self.vector() * 0.1 + 1.0,
            };
            let mut node = Node::new("joint").with_transform(rest);
            node.parent = (index > 0).then(|| NodeId::new(self.below(index)));
            node.matrix = (index > 1 && self.share() < 0.1).then(|| rest.into());
            draws.push(index == 0 || self.share() < 0.7);
            builder.add_node(if draws[index] { node.with_part(part.clone()) } else { node });
        }
        for _ in 0..5 {
            let times: Vec<f32> = (0..2 + self.below(6)).map(|key| key as f32 * 0.25).collect();
            let mut channels = Vec::new();
            for (index, &draws) in draws.iter().enumerate() {
                for property in [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights] {
                    if self.share() < 0.5 && (draws || property != Property::MorphWeights) {
                        channels.push(self.channel(NodeId::new(index), property, &times));
                    }
                }
            }
            builder.add_clip(Clip::new("clip", channels));
        }
        builder.build().unwrap()
    }

    /// Any mixture of what a recipe can hold.
    fn drive(&mut self, animator: &mut Animator, node_count: usize) {
        let clip = |dice: &mut Self| ClipId::new(dice.below(5));
        if self.share() < 0.3 {
            let corners = [Vec2::ZERO, Vec2::X, Vec2::Y].into_iter().enumerate();
            let space = BlendSpace::plane(corners.map(|(index, at)| (ClipId::new(index), at)));
            let space = animator.add_blend_space("space", &space).unwrap();
            animator.play(space).unwrap();
            animator.set_blend_position(space, Vec2::new(self.share(), self.share()) * 0.5, 0.0).unwrap();
        }
        for _ in 0..self.below(5) {
            animator.start(clip(self), self.share(), 0.0).unwrap();
        }
        for _ in 0..self.below(4) {
            let mask = BoneMask::new(animator.rig())
                .with_branch(NodeId::new(self.below(node_count.min(4))), self.share())
                .unwrap();
            let blend = [LayerBlend::Override, LayerBlend::Additive, LayerBlend::AdditiveFromRest][self.below(3)];
            let layer = animator.add_layer(blend, (self.share() < 0.5).then_some(&mask)).unwrap();
            let mut layer = animator.layer_mut(layer).unwrap();
            layer.set_weight(self.share(), 0.0).unwrap();
            for _ in 0..=self.below(2) {
                layer.start(clip(self), self.share(), 0.0).unwrap();
            }
        }
        if self.share() < 0.3 {
            animator.set_root_motion(Some(RootMotion::new(NodeId::new(0)).with_turning())).unwrap();
        }
        if self.share() < 0.3 {
            animator.set_morph_weight("1", self.share()).unwrap();
        }
        animator.advance(self.share() * 3.0).unwrap();
    }
}

#[test]
fn random_rigs_and_recipes_agree_among_characters_that_need_the_cpu() {
    validated(1, PictureChannel::BaseColor, |renderer| {
        for (seed, node_count) in (1..).zip([1, 2, 7, 16, 17, 33, 40, 70, 300]) {
            let mut dice = Dice(0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(seed));
            let model = dice.model(node_count);
            let rigs = [RigOptions::new().with_clip_error(0.0).prepare(&model), Rig::new(&model)];
            let mut scene = Scene::new();
            let mut animators = Animators::new();
            animators.set_storing_poses(seed % 2 == 0);
            scene.add(model.instance());
            for index in 0..24 {
                let id = scene.add(model.instance());
                let animator = animators.attach(id, &rigs[index / 3 % 2]);
                dice.drive(animator, node_count);
                match index % 6 {
                    2 => animator.override_translation(NodeId::new(0), Vec3::X, 0.5).unwrap(),
                    4 if node_count > 2 => {
                        scene[id].nodes_mut().set_visible(NodeId::new(node_count - 1), false).unwrap()
                    }
                    _ => {}
                }
            }
            // Some crowds take several windows of the buffers.
            renderer.limit_storage_range(if node_count == 33 { 1 } else { u32::MAX });
            for step in 0..2 {
                animators.advance(dice.share(), &mut scene).unwrap();
                let (on_gpu, worst) =
                    assert_agree(renderer, &scene, &mut animators, &format!("seed {seed}, step {step}"));
                assert_eq!(on_gpu, 20, "seed {seed}");
                println!("seed {seed}: off by {worst}");
            }
        }
    });
}

fn gltf_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            gltf_files(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb") {
            found.push(path);
        }
    }
}

#[test]
fn every_clip_of_the_corpus_agrees() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/gltf");
    if !folder.is_dir() {
        return println!("SKIPPED the real glTF files: no {}", folder.display());
    }
    let mut files = Vec::new();
    gltf_files(&folder, &mut files);
    validated(1, PictureChannel::BaseColor, |renderer| {
        let mut posed_models = 0;
        for path in &files {
            let Some(mut model) = Model::load(path).ok().filter(|model| !model.assets().clips().is_empty()) else {
                continue;
            };
            // Blended models are posed on the CPU in a small crowd, and images only take time here.
            for index in 0..model.assets().materials().len() {
                model.edit_material(MaterialId::new(index), |material| *material = Material::new("plain")).unwrap();
            }
            let rig = Rig::new(&model);
            let mut scene = Scene::new();
            let mut animators = Animators::new();
            animators.set_storing_poses(false);
            for (index, clip) in model.assets().clips().iter().enumerate() {
                for phase in [0.0, 0.23, 0.61, 0.97] {
                    let animator = animators.attach(scene.add(model.instance()), &rig);
                    animator.play(ClipId::new(index)).unwrap();
                    animator.seek(ClipId::new(index), phase * clip.duration()).unwrap();
                }
            }
            animators.advance(0.0, &mut scene).unwrap();
            let (on_gpu, worst) = assert_agree(renderer, &scene, &mut animators, &path.display().to_string());
            println!("{}: {on_gpu} of {} on the GPU, off by {worst}", path.display(), scene.len());
            posed_models += usize::from(on_gpu > 0);
        }
        assert!(posed_models >= 10, "{posed_models}");
    });
}

#[test]
fn a_mixed_crowd_is_one_draw_and_looks_the_same_either_way() {
    let mut model = rigwork::character();
    model.generate_lods(&rigwork_scene::LodGeneration::new(2)).unwrap();
    let rig = Rig::new(&model);
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    animators.set_storing_poses(false);
    let head = rig.find_bone("Head").unwrap();
    for (index, clip) in ["Run", "Wave", "Walk"].into_iter().enumerate() {
        let animator = animators.attach(scene.add(model.instance().at(Vec3::X * (index as f32 - 1.0) * 0.8)), &rig);
        animator.play(clip).unwrap();
        if index == 1 {
            animator.set_look_at(LookAt::new(head, Vec3::new(3.0, 1.5, 1.0))).unwrap();
        }
    }
    validated(128, PictureChannel::Motion, |renderer| {
        let [(cpu, cpu_bytes), (gpu, gpu_bytes)] = [(Posing::Cpu, 0), (Posing::Gpu, 2)].map(|(posing, on_gpu)| {
            renderer.settings_mut().posing = posing;
            let mut scene = scene.clone();
            let mut animators = animators.clone();
            let mut view = View::looking_at(Vec3::new(0.5, 1.2, 3.6), Vec3::Y * 0.75);
            view.lod.forced_level = Some(0);
            for seconds in [0.4, 0.03, 0.03] {
                animators.advance(seconds, &mut scene).unwrap();
                let mut frame = renderer.begin(&scene, &mut view).unwrap();
                animators.write_recipes(frame.recipes());
                animators.evaluate(frame.poses());
                frame.draw().unwrap();
            }
            assert_eq!((renderer.stats().draw_calls, renderer.stats().posed_on_gpu), (1, on_gpu));
            (renderer.read_picture().unwrap(), renderer.stats().frame_bytes)
        });
        assert!(cpu.rgba().chunks(4).filter(|pixel| pixel[3] > 0 && pixel[1].abs_diff(128) > 4).count() > 200);
        assert!(cpu.rgba().iter().zip(gpu.rgba()).filter(|(cpu, gpu)| cpu.abs_diff(**gpu) > 2).count() < 20);
        let palette_bytes = (model.nodes().layout().palette_len() * size_of::<Mat3x4>()) as u64;
        assert!(gpu_bytes + 2 * (palette_bytes - 64) <= cpu_bytes, "{gpu_bytes} and {cpu_bytes}");
    });
}

#[test]
fn a_light_on_a_bone_follows_the_pose_without_it_being_stored() {
    let mut builder = ModelBuilder::new();
    let mut torch = Node::new("torch");
    torch.light = Some(builder.add_light(Light::new(LightKind::Point)));
    let torch = builder.add_node(torch);
    let floor = builder.add_mesh(Mesh::new(shapes::plane(Vec2::splat(8.0), 1)).unwrap());
    let floor = NodePart::new(floor, builder.add_material(Material::new("floor")));
    builder.add_node(Node::new("floor").with_part(floor));
    let sweep =
        Channel::new(torch, Property::Translation, Interpolation::Linear, [0.0, 1.0], [-3.0, 0.5, 0.0, 3.0, 0.5, 0.0]);
    builder.add_clip(Clip::new("Sweep", vec![sweep]));
    let model = builder.build().unwrap();
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    animators.attach(scene.add(model.instance()), &Rig::new(&model)).play("Sweep").unwrap();

    validated(32, PictureChannel::Shaded, |renderer| {
        renderer.settings_mut().lighting = Lighting::File;
        renderer.settings_mut().posing = Posing::Gpu;
        let mut view = View::looking_at(Vec3::Y * 5.0, Vec3::ZERO);
        view.projection = Projection::Orthographic { half_width: 4.0, half_height: 4.0, near: 0.0, far: 9.0 };
        for (seconds, column) in [(0.1875, 8), (0.5, 20)] {
            animators.advance(seconds, &mut scene).unwrap();
            let mut frame = renderer.begin(&scene, &mut view).unwrap();
            animators.write_recipes(frame.recipes());
            animators.evaluate(frame.poses());
            frame.draw().unwrap();
            let picture = renderer.read_picture().unwrap();
            assert_eq!((0..32).max_by_key(|x| picture.rgba()[(16 * 32 + x) * 4]), Some(column));
        }
    });
}
