//! Random edits to a model and its instances, mirrored on plain trees that share nothing.

use fastrand::Rng;
use rigwork_anim::glam::{DMat3, DMat4, DVec3};
use rigwork_anim::{Mat3x4, PosedMeshes, Transform};
use rigwork_scene::{InstanceId, MaterialId, MeshId, Node, NodeId, NodePart, Nodes, NodesMut, Scene};

use crate::queries::{model_of, tetrahedron};
use crate::random;
use crate::reference::{assert_matrix, widen};

#[derive(Clone, Default)]
struct PlainNode {
    name: String,
    parent: Option<usize>,
    transform: Transform,
    matrix: Option<Mat3x4>,
    hidden: bool,
    /// Whether each part is enabled. All are the same tetrahedron.
    parts: Vec<bool>,
}

/// Indexed by id, with `None` where a node was removed.
#[derive(Clone)]
struct PlainTree(Vec<Option<PlainNode>>);

impl PlainTree {
    fn get(&self, id: usize) -> Option<&PlainNode> {
        self.0.get(id)?.as_ref()
    }

    fn lineage(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.get(id).map(|_| id), |&id| self.get(id)?.parent)
    }

    fn global(&self, id: usize) -> DMat4 {
        let locals = self
            .lineage(id)
            .filter_map(|id| self.get(id))
            .map(|node| widen(node.matrix.unwrap_or(node.transform.into())));
        locals.fold(DMat4::IDENTITY, |below, local| local * below)
    }

    fn drawn(&self) -> impl Iterator<Item = usize> {
        let is_shown = |id| self.lineage(id).all(|id| self.get(id).is_some_and(|node| !node.hidden));
        (0..self.0.len()).filter(move |&id| self.get(id).is_some_and(|node| node.parts.contains(&true)) && is_shown(id))
    }

    fn assert_matches(&self, nodes: &Nodes) {
        assert_eq!(nodes.id_count(), self.0.len());
        for (id, plain) in self.0.iter().enumerate() {
            let node = nodes.get(NodeId::new(id)).ok();
            assert_eq!(node.is_some(), plain.is_some());
            if let Some((node, plain)) = node.zip(plain.as_ref()) {
                assert_eq!((node.name(), node.parent().map(NodeId::index)), (&*plain.name, plain.parent));
                assert_matrix(node.global(), self.global(id), 1e-5, "a global transform");
            }
        }
    }
}

fn part() -> NodePart {
    NodePart::new(MeshId::new(0), MaterialId::new(0))
}

/// Makes one edit to both, and checks that they agree on whether it is allowed. The ids may be removed or unused.
fn edit(rng: &mut Rng, nodes: &mut NodesMut, tree: &mut PlainTree) {
    let index = rng.usize(..=tree.0.len());
    let parent = (rng.u8(..4) > 0).then(|| rng.usize(..=tree.0.len()));
    let id = NodeId::new(index);
    let has_parent = parent.is_none_or(|parent| tree.get(parent).is_some());
    match rng.u8(..12) {
        0..4 => {
            let transform = random::transform(rng);
            let mut node = Node::new("new").with_transform(transform).with_part(part());
            node.parent = parent.map(NodeId::new);
            assert_eq!(nodes.add(node).ok(), has_parent.then_some(NodeId::new(tree.0.len())));
            let plain = PlainNode { name: "new".into(), parent, transform, parts: vec![true], ..PlainNode::default() };
            tree.0.extend(has_parent.then_some(Some(plain)));
        }
        4 => {
            assert_eq!(nodes.remove(id).is_ok(), tree.get(index).is_some());
            let doomed: Vec<_> =
                (0..tree.0.len()).filter(|&other| tree.lineage(other).any(|above| above == index)).collect();
            for other in doomed {
                tree.0[other] = None;
            }
        }
        5 | 6 => {
            let allowed = has_parent && parent.is_none_or(|parent| tree.lineage(parent).all(|above| above != index));
            let node = tree.0.get_mut(index).and_then(Option::as_mut).filter(|_| allowed);
            assert_eq!(
                nodes.set_parent(id, parent.map(NodeId::new)).is_ok(),
                node.map(|node| node.parent = parent).is_some()
            );
        }
        _ => match tree.0.get_mut(index).and_then(Option::as_mut) {
            Some(plain) => edit_one_node(rng, nodes, id, plain),
            None => assert!(nodes.transform_mut(id).is_err() && nodes.set_name(id, "").is_err()),
        },
    }
}

fn edit_one_node(rng: &mut Rng, nodes: &mut NodesMut, id: NodeId, plain: &mut PlainNode) {
    match rng.u8(..6) {
        0 => {
            plain.transform = random::transform(rng);
            plain.transform.scale.x *= random::number(rng).signum();
            *nodes.transform_mut(id).unwrap() = plain.transform;
        }
        1 => {
            plain.matrix =
                rng.bool().then(|| Mat3x4::from(random::transform(rng)) * Mat3x4::from(random::transform(rng)));
            nodes.set_matrix(id, plain.matrix).unwrap();
        }
        2 => {
            plain.hidden = !plain.hidden;
            nodes.set_visible(id, !plain.hidden).unwrap();
        }
        3 => {
            plain.name = rng.u8(..).to_string();
            nodes.set_name(id, plain.name.clone()).unwrap();
        }
        4 => {
            assert_eq!(nodes.add_part(id, part()).unwrap(), plain.parts.len());
            plain.parts.push(true);
        }
        _ => {
            let index = rng.usize(..plain.parts.len());
            plain.parts[index] = !plain.parts[index];
            nodes.set_part_enabled(id, index, plain.parts[index]).unwrap();
        }
    }
}

/// Tries every triangle, solving for the distance and two barycentric weights with a matrix inverse.
fn plain_raycast(
    scene: &Scene,
    trees: &[(InstanceId, PlainTree)],
    origin: DVec3,
    direction: DVec3,
) -> Option<(f64, InstanceId, usize, usize)> {
    let geometry = tetrahedron();
    let mut hits = Vec::new();
    for (instance, tree) in trees {
        for node in tree.drawn() {
            let to_world = widen(*scene[*instance].placement()) * tree.global(node);
            for (triangle, corners) in geometry.triangles().enumerate() {
                let [a, b, c] = corners
                    .map(|vertex| to_world.transform_point3(geometry.positions[vertex as usize].map(f64::from).into()));
                let solved = DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a);
                if solved.min_element() >= 0.0 && solved.x + solved.y <= 1.0 {
                    hits.push((solved.z, *instance, node, triangle));
                }
            }
        }
    }
    hits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn edited_trees_agree_with_plain_ones_on_ids_globals_and_ray_casts() {
    let mut meshes = PosedMeshes::new();
    let mut hit_count = 0;
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let mut model = model_of(tetrahedron());
        // With the identity it could coincide with a parent, and either would be the right hit.
        let transform = random::transform(rng);
        model.nodes_mut().transforms_mut()[0] = transform;
        let mut model_tree = PlainTree(vec![Some(PlainNode { transform, parts: vec![true], ..PlainNode::default() })]);
        let mut scene = Scene::new();
        let mut trees = Vec::<(InstanceId, PlainTree)>::new();
        for step in 0..60 {
            if step % 15 == 5 {
                let (instance, tree) = match trees.last().filter(|_| rng.bool()) {
                    Some((id, tree)) => (scene[*id].clone(), tree.clone()),
                    None => (model.instance(), model_tree.clone()),
                };
                trees.push((scene.add(instance.with_placement(random::transform(rng))), tree));
            }
            let chosen = rng.usize(..=trees.len());
            let (mut nodes, tree) = match trees.get_mut(chosen) {
                Some((id, tree)) => (scene[*id].nodes_mut(), tree),
                None => (model.nodes_mut(), &mut model_tree),
            };
            for _ in 0..rng.u8(1..4) {
                edit(rng, &mut nodes, tree);
            }
            drop(nodes);

            model.validate().unwrap();
            model_tree.assert_matches(model.nodes());
            for (id, tree) in trees.iter() {
                tree.assert_matches(scene[*id].nodes());
            }
            let origin = random::vector(rng) * 4.0;
            let direction = (random::vector(rng) - origin).normalize();
            let got = meshes.raycast(&scene, (origin, direction)).unwrap();
            let want = plain_raycast(&scene, &trees, origin.as_dvec3(), direction.as_dvec3());
            let named = got.map(|hit| (hit.instance, hit.node.index(), hit.triangle));
            assert_eq!(
                named,
                want.map(|(_, instance, node, triangle)| (instance, node, triangle)),
                "seed {seed}, step {step}"
            );
            if let Some((got, want)) = got.zip(want) {
                assert!(got.point.abs_diff_eq(origin + direction * want.0 as f32, 1e-3), "seed {seed}, step {step}");
                hit_count += 1;
            }
        }
    }
    assert!(hit_count > 100, "only {hit_count} rays hit anything");
}
