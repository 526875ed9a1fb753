//! Screenshots of a script's world, and where its floor lies.

use rigwork_scene::Aabb;

use super::scenery::widen_floor;
use super::world::World;
use crate::Result;
use crate::output::PictureFile;
use crate::stage::{self, Subject};

impl World {
    /// Poses the nodes, which the camera, the lights and the floor go by, and measures them.
    pub fn ready_to_draw(&mut self) -> Result<Subject> {
        self.settle()?;
        self.animators.store_poses(&mut self.scene)?;
        let subject = stage::subject_of(&self.scene)?;
        self.floor = widen_floor(self.floor, subject.bounds);
        if self.scenery.ground_height.is_none() && !subject.bounds.is_empty() {
            self.scenery.ground_height = Some(self.first_ground_height(&subject.bounds));
        }
        Ok(subject)
    }

    /// Where the models would stand had the script lifted none of them, or under whatever reaches lower.
    fn first_ground_height(&self, scene: &Aabb) -> f32 {
        let assets = self.actors.iter().filter_map(|actor| actor.asset.as_ref());
        let as_loaded = assets.map(|asset| asset.borrow().model.bounds().min.y).fold(f32::INFINITY, f32::min);
        // A shape around its own origin has to be lifted to stand on anything.
        as_loaded.max(0.0).min(scene.min.y)
    }

    pub fn screenshot(&mut self, path: &str) -> Result<()> {
        let subject = self.ready_to_draw()?;
        self.scenery.place_camera(&mut self.flags.camera);
        let (mut view, _) = subject.view(&self.flags.camera, self.flags.picture.aspect(), false);
        self.scenery.bias_levels(&mut view.lod);

        let mut picture = PictureFile::create(&self.path(path), self.flags.picture.size, None)?;
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            empty => empty.insert(self.flags.offscreen_renderer()?),
        };
        self.scenery.light(renderer.settings_mut());
        if let Some(ground) = &mut renderer.settings_mut().ground {
            ground.bounds = Some(self.floor);
            ground.height = self.scenery.ground_height;
        }

        let mut frame = renderer.begin(&self.scene, &mut view)?;
        self.animators.write_recipes(frame.recipes());
        self.animators.evaluate(frame.poses());
        frame.draw()?;
        picture.add(&renderer.read_picture()?)?;
        picture.finish()
    }
}
