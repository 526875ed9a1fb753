//! A drawn carrier is posed once for its riders and its palette, and that changes neither by a bit.

use fastrand::Rng;
use rigwork_anim::glam::Vec3;
use rigwork_anim::{Animators, Mat3x4, Rig, SimdPath};
use rigwork_scene::{InstanceId, NodeId, Scene};

use crate::mix::Mix;
use crate::pipeline::draw;
use crate::stock::{CLIPS, Stock};

struct Crowd {
    scene: Scene,
    animators: Animators,
    ids: Vec<InstanceId>,
    riders: Vec<InstanceId>,
}

impl Crowd {
    fn new(stock: &Stock, rig: &Rig, mixes: &[Mix], riders_each: usize) -> Self {
        let rng = &mut Rng::with_seed(1);
        let mut crowd = Self { scene: Scene::new(), animators: Animators::new(), ids: Vec::new(), riders: Vec::new() };
        crowd.animators.set_storing_poses(false);
        for mix in mixes {
            let id = crowd.scene.add(mix.instance(stock));
            mix.drive(crowd.animators.attach(id, rig)).unwrap();
            crowd.ids.push(id);
        }
        for &id in crowd.ids.iter().cycle().take(riders_each * mixes.len()) {
            let rider = crowd.scene.add(stock.model.instance());
            crowd.animators.attach_to_bone(rider, id, rng.usize(..stock.rest.locals.len()), Mat3x4::IDENTITY).unwrap();
            crowd.riders.push(rider);
        }
        crowd
    }

    /// Advances, and then does what a game may do before it draws.
    fn play(&mut self, frame: u64) {
        for _ in 0..if frame < 12 { 1 } else { 2 } {
            self.animators.advance(0.03, &mut self.scene).unwrap();
        }
        let rng = &mut Rng::with_seed(frame);
        let [played, moved, placed, hidden] = [(); 4].map(|()| self.ids[rng.usize(..self.ids.len())]);
        self.animators.get_mut(played).unwrap().play(rng.usize(..CLIPS)).unwrap();
        let bone = NodeId::new(rng.usize(..self.scene[moved].nodes().id_count()));
        self.scene[moved].nodes_mut().transform_mut(bone).unwrap().translation = Vec3::X * rng.f32();
        self.scene[placed].set_placement(Mat3x4::from_translation(Vec3::Y * rng.f32()));
        self.scene[hidden].nodes_mut().set_visible(bone, rng.bool()).unwrap();
        // It drops the head starts of the last step.
        if frame % 4 == 3 {
            self.animators.settle(&mut self.scene).unwrap();
        }
        self.animators.set_smallest_joint([0.0, 0.0, 0.01, 0.0, 0.2][frame as usize % 5]);
    }

    /// On every third frame some are out of view, and some are asked for twice.
    fn draw(&mut self, frame: u64) -> Vec<(Vec<Mat3x4>, Vec<f32>)> {
        let rng = &mut Rng::with_seed(frame);
        let pick = |&id| if frame % 3 == 2 { self.ids[rng.usize(..self.ids.len())] } else { id };
        let drawn: Vec<_> = self.ids.iter().map(pick).collect();
        draw(&mut self.animators, &self.scene, &drawn)
    }

    fn rider_placements(&self) -> Vec<Mat3x4> {
        self.riders.iter().map(|&rider| *self.scene[rider].placement()).collect()
    }
}

#[test]
fn carrying_changes_no_palette_and_being_drawn_moves_no_rider() {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let stock = Stock::new(rng, [17, 45][seed as usize % 2]);
        let mixes: Vec<_> = (0..27).map(|_| Mix::new(rng, &stock)).collect();
        for path in SimdPath::available() {
            let rig = Rig::new(&stock.model).with_path(path);
            let [mut armed, mut unseen, mut unarmed] = [2, 2, 0].map(|riders| Crowd::new(&stock, &rig, &mixes, riders));
            for frame in 0..16 {
                for crowd in [&mut armed, &mut unseen, &mut unarmed] {
                    crowd.play(frame);
                }
                let context = format!("seed {seed}, frame {frame} on {path}");
                // The second view comes after the first has taken up the edits.
                for view in 0..2 {
                    assert!(armed.draw(frame) == unarmed.draw(frame), "{context}: a palette differs in view {view}");
                }
                assert!(armed.rider_placements() == unseen.rider_placements(), "{context}: a rider differs");
            }
        }
    }
}
