use fastrand::Rng;
use rigwork_anim::{MorphTarget, PreparedMorphs};
use rigwork_scene::{Geometry, PrimitiveMode};

use crate::random;
use crate::skinning::{on_each_path, random_vertices};

fn morphed(geometry: &Geometry, weights: &[f32]) -> Vec<Geometry> {
    let morphs = PreparedMorphs::new(geometry.positions.len(), &geometry.morph_targets).unwrap();
    on_each_path(geometry, |deformer, source, out| deformer.morph(&morphs, weights, source, out).unwrap())
}

#[test]
fn dense_and_sparse_targets_add_up() {
    let mut geometry = Geometry::new(PrimitiveMode::Points, vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    let mut sparse = MorphTarget::new("", vec![[0.0, 0.0, 8.0]]);
    sparse.vertices = Some(vec![1]);
    geometry.morph_targets = vec![MorphTarget::new("", vec![[2.0, 0.0, 0.0], [0.0, 4.0, 0.0]]), sparse];
    for out in morphed(&geometry, &[0.5, -0.25]) {
        assert_eq!(out.positions, [[2.0, 2.0, 3.0], [4.0, 7.0, 4.0]]);
    }
}

#[test]
fn the_offsets_of_a_quantised_file_keep_their_values() {
    let shorts = [[32767, -32767, 1, 32767], [-32767, 0, 0, 1], [-32768; 4], [40000, 1, 0, 0], [128, -128, 0, 1]];
    let bytes = [[127, -127, 127, -127], [-127; 4], [127, 0, -127, 0], [127, 1, -127, -1], [0, 0, 0, 1], [1, 0, 0, 0]];
    let whole_steps = shorts.iter().chain(&bytes).map(|steps| steps.map(|steps| steps as f32));
    let pairs = [[32767.0, -32767.0], [-32767.0, 0.0], [0.0, 1.0], [-32768.0, -32768.0], [40000.0, 0.5]];
    let cases = whole_steps.chain(pairs.map(|[first, second]| [first, second, 0.0, 0.0]));
    for steps_a_unit in [1.0, 127.0, 32767.0] {
        for steps in cases.clone() {
            // Floats that are eight apart share words.
            let mut offsets = vec![[0.0; 3]; 9];
            for (offset, steps) in offsets.as_flattened_mut().iter_mut().step_by(8).zip(steps) {
                *offset = steps / steps_a_unit;
            }
            let mut geometry = Geometry::new(PrimitiveMode::Points, vec![[0.0; 3]; 9]);
            geometry.morph_targets = vec![MorphTarget::new("", offsets.clone())];
            for out in morphed(&geometry, &[1.0]) {
                for (got, want) in out.positions.as_flattened().iter().zip(offsets.as_flattened()) {
                    assert!((got - want).abs() <= want.abs() * 3e-7, "{got} is not {want}");
                }
            }
        }
    }
}

/// Its offsets are arbitrary, or whole multiples of a step as in a quantised file.
fn random_target(rng: &mut Rng, vertex_count: usize, quantised: bool) -> MorphTarget {
    let mut target = MorphTarget::default();
    let share = rng.f32().powi(3);
    target.vertices = rng.bool().then(|| (0..vertex_count as u32).filter(|_| rng.f32() < share).collect());
    let entries = target.vertices.as_ref().map_or(vertex_count, Vec::len);
    for offsets in [&mut target.positions, &mut target.normals, &mut target.tangents] {
        if rng.u8(..4) > 0 {
            let offset =
                |_| Some(random::vector(rng)).map(|by| if quantised { (by * 127.0).round() / 127.0 } else { by });
            *offsets = (0..entries).filter_map(offset).map(Into::into).collect();
        }
    }
    target
}

#[test]
fn random_targets_follow_the_specification() {
    let sizes = [(0, 2), (1, 0), (1, 1), (11, 200), (63, 3), (64, 3), (65, 130), (2500, 6)];
    for (seed, (vertex_count, target_count)) in (0..).zip(sizes.into_iter().flat_map(|size| [size; 3])) {
        let rng = &mut Rng::with_seed(seed);
        let mut geometry = random_vertices(rng, vertex_count);
        // None of a mesh's targets is quantised, or all are, or every other one.
        let is_quantised = |target: usize| [false, true, target.is_multiple_of(2)][seed as usize % 3];
        geometry.morph_targets =
            (0..target_count).map(|target| random_target(rng, vertex_count, is_quantised(target))).collect();
        let weights: Vec<_> =
            (0..target_count).map(|target| if target % 3 == 2 { 0.0 } else { random::number(rng) }).collect();

        let mut want = geometry.clone();
        for (target, weight) in geometry.morph_targets.iter().zip(&weights) {
            let add = |numbers: &mut [f32], stride: usize, offsets: &[[f32; 3]]| {
                for (entry, offset) in offsets.iter().enumerate() {
                    for (sum, by) in numbers[target.vertex(entry) * stride..].iter_mut().zip(offset) {
                        *sum += by * weight;
                    }
                }
            };
            add(want.positions.as_flattened_mut(), 3, &target.positions);
            add(want.normals.as_flattened_mut(), 3, &target.normals);
            add(want.tangents.as_flattened_mut(), 4, &target.tangents);
        }
        let numbers = |of: &Geometry| {
            [of.positions.as_flattened(), of.normals.as_flattened(), of.tangents.as_flattened()].concat()
        };
        for out in morphed(&geometry, &weights) {
            assert!(
                numbers(&out).iter().zip(numbers(&want)).all(|(got, want)| (got - want).abs() < 1e-5),
                "seed {seed}"
            );
        }
    }
}
