//! The renderer together with animation, the codecs and the built-in character.

#![cfg(feature = "cli")]

mod agreement;
mod allocation;
mod compressed;
mod glossiness;
mod recipes;

use rigwork_scene::{Pixels, Scene, View};
use rigwork_vulkan::{Background, PictureChannel, Renderer, RendererOptions};

/// Runs `test` with a small renderer of one channel over nothing, and fails if validation says anything.
fn validated(side: u32, channel: PictureChannel, test: impl FnOnce(&mut Renderer)) {
    let mut options = RendererOptions::new(side, side);
    options.validate = true;
    let mut renderer = Renderer::offscreen(&options).unwrap();
    let settings = renderer.settings_mut();
    settings.samples = 1;
    settings.channel = channel;
    settings.background = Background::Transparent;
    test(&mut renderer);
    let log = renderer.validation_log();
    drop(renderer);
    assert_eq!(log.take(), [""; 0]);
}

fn picture(renderer: &mut Renderer, scene: &Scene, view: &mut View) -> Pixels {
    renderer.draw(scene, view).unwrap();
    renderer.read_picture().unwrap()
}
