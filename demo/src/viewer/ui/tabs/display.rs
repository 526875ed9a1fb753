//! The Display tab: what the pixels show, the light and the camera.

use egui::Ui;
use rigwork_vulkan::{AmbientOcclusion, Background, Lighting, PictureChannel, Settings, Shadows, Tonemap};

use crate::viewer::state::Viewer;
use crate::viewer::ui::kit::{self, Scale};

pub const CHANNELS: [(PictureChannel, &str); 12] = [
    (PictureChannel::Shaded, "Shaded"),
    (PictureChannel::BaseColor, "Base colour"),
    (PictureChannel::Normal, "Normals"),
    (PictureChannel::Metallic, "Metallic"),
    (PictureChannel::Roughness, "Roughness"),
    (PictureChannel::Occlusion, "Occlusion"),
    (PictureChannel::Emissive, "Emissive"),
    (PictureChannel::Uv, "UV coordinates"),
    (PictureChannel::VertexColor, "Vertex colours"),
    (PictureChannel::Alpha, "Alpha"),
    (PictureChannel::Id, "Parts"),
    (PictureChannel::Motion, "Motion"),
];
const BACKGROUNDS: [(Background, &str); 5] = [
    (Background::Studio, "Studio"),
    (Background::Environment, "Environment"),
    (Background::Color([0; 3]), "Black"),
    (Background::Color([u8::MAX; 3]), "White"),
    (Background::Transparent, "Transparent"),
];
const LIGHTINGS: [(Lighting, &str); 4] = [
    (Lighting::Studio, "Studio"),
    (Lighting::File, "The file's lights"),
    (Lighting::Mixed, "Both"),
    (Lighting::Reference, "Reference"),
];
const TONEMAPS: [(Tonemap, &str); 2] = [(Tonemap::Neutral, "PBR Neutral"), (Tonemap::None, "None")];

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let settings = &mut viewer.settings;
    kit::heading(ui, "Picture", None);
    kit::choice(ui, "Channel", &mut settings.channel, &CHANNELS);
    kit::choice(ui, "Background", &mut settings.background, &BACKGROUNDS);
    if settings.background == Background::Environment {
        let scale = Scale::Linear(0.0, 1.0, 0.05);
        kit::slider(ui, "Blur", &mut settings.background_blur, scale, |blur| format!("{blur:.2}"));
    }
    let mut is_smooth = settings.samples > 1;
    if kit::switch(ui, "Smooth edges", &mut is_smooth) {
        settings.samples = if is_smooth { 4 } else { 1 };
    }
    kit::switch(ui, "Draft while moving, if slow", &mut viewer.allows_drafts);
    light(ui, settings);
    camera(ui, viewer);
}

fn light(ui: &mut Ui, settings: &mut Settings) {
    kit::heading(ui, "Light", None);
    kit::choice(ui, "Source", &mut settings.lighting, &LIGHTINGS);
    kit::choice(ui, "Tone mapping", &mut settings.tonemap, &TONEMAPS);
    let mut stops = settings.exposure.log2();
    if kit::slider(ui, "Exposure", &mut stops, Scale::Linear(-4.0, 4.0, 0.25), |stops| format!("{stops:+.2}")) {
        settings.exposure = stops.exp2();
    }
    ui.add_enabled_ui(settings.lighting != Lighting::Reference, |ui| {
        kit::slider(ui, "Sun", &mut settings.sun.illuminance, Scale::Linear(0.0, 8.0, 0.1), |lux| {
            format!("{lux:.1} lx")
        });
        let scale = Scale::Linear(0.0, 3.0, 0.05);
        kit::slider(ui, "Environment", &mut settings.environment_intensity, scale, |factor| format!("{factor:.2}×"));
        angle(ui, "Rotation", &mut settings.environment_rotation, Scale::Linear(-180.0, 180.0, 5.0));
        if kit::switch(ui, "Shadows", &mut settings.shadows.is_some()) {
            settings.shadows = settings.shadows.xor(Some(Shadows::default()));
        }
        if kit::switch(ui, "Ambient occlusion", &mut settings.ambient_occlusion.is_some()) {
            settings.ambient_occlusion = settings.ambient_occlusion.xor(Some(AmbientOcclusion::default()));
        }
    });
}

fn camera(ui: &mut Ui, viewer: &mut Viewer) {
    let camera = &mut viewer.camera;
    if kit::heading(ui, "Camera", Some("Reset")) {
        camera.go_home();
    }
    if let Some(assets) =
        viewer.world.instance().map(|instance| instance.assets()).filter(|assets| !assets.cameras().is_empty())
    {
        let own = assets
            .cameras()
            .iter()
            .zip(0..)
            .map(|(camera, index)| (Some(index), kit::name_or(&camera.name, "Camera", index)));
        let options: Vec<_> = [(None, "Free".to_owned())].into_iter().chain(own).collect();
        let mut chosen = camera.flags.index(&assets).unwrap_or_default();
        kit::choice(ui, "Look through", &mut chosen, &options);
        camera.flags.camera = chosen.map(|index| index.to_string());
    }
    ui.add_enabled_ui(!camera.flags.uses_file_camera(), |ui| {
        angle(ui, "Field of view", &mut camera.flags.fov, Scale::Linear(5.0, 100.0, 1.0));
        kit::switch(ui, "Turntable", &mut camera.is_turning);
    });
}

/// `scale` is in degrees.
fn angle(ui: &mut Ui, label: &str, radians: &mut f32, scale: Scale) {
    let mut degrees = radians.to_degrees();
    if kit::slider(ui, label, &mut degrees, scale, |degrees| format!("{degrees:.0}°")) {
        *radians = degrees.to_radians();
    }
}
