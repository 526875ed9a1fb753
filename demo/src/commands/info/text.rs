//! The report for people.

use indicatif::DecimalBytes;
use rigwork_scene::{Clip, Image, RecoilProperties};

use super::credits::Credits;
use super::sizes::{clip_bytes, format_name, gpu_bytes, image_bytes, key_count};
use super::{Report, alpha_mode_name, why_nothing_is_drawn};
use crate::output::printable;

/// Longer lists are cut short; `--json` has them whole.
const MOST_LINES: usize = 100;
const DEEPEST_INDENT: usize = 24;

impl Report<'_> {
    pub(super) fn to_text(&self) -> String {
        let model = self.model;
        let assets = self.model.assets();
        let mut lines = self.summary();
        let mut section = |title: &str, items: Vec<String>| {
            if !items.is_empty() {
                lines.push(format!("\n{title} ({})", items.len()));
                lines.extend(items.iter().take(MOST_LINES).map(|item| format!("  {}", printable(item))));
                let left_out = items.len().saturating_sub(MOST_LINES);
                lines.extend((left_out > 0).then(|| format!("  and {left_out} more; --json lists them all")));
            }
        };
        section("Nodes", self.node_lines());
        section("Materials", self.material_lines());
        section(
            "Skins",
            numbered(assets.skins(), |skin| format!("{}: {} joints", named(&skin.name), skin.joints.len())),
        );
        section("Images", numbered(assets.images(), image_line));
        section("Clips", numbered(assets.clips(), clip_line));
        section("Morphs", self.morph_names().collect());
        section("Scenes", numbered(model.scenes(), |scene| named(&scene.name).to_owned()));
        section("Cameras", numbered(assets.cameras(), |camera| named(&camera.name).to_owned()));
        section("Lights", numbered(assets.lights(), |light| named(&light.name).to_owned()));
        section("Variants", assets.variants().to_vec());
        if self.levels().count() > 1 {
            let describe = |(triangles, size)| format!("{triangles} triangles, below screen size {size:.3}");
            section("Levels of detail", numbered(self.levels(), describe));
        }
        section("Extensions", model.extensions_used().to_vec());
        section("Recoil", model.recoil().map(recoil_lines).unwrap_or_default());
        section("Warnings", model.warnings().iter().map(ToString::to_string).collect());
        lines.join("\n")
    }

    fn summary(&self) -> Vec<String> {
        let surface = &self.surface;
        let mut lines = vec![
            format!("Triangles  {}", surface.triangles),
            format!("Vertices   {}", self.vertices()),
            format!("Parts      {}", self.parts(0).len()),
        ];
        lines.extend(why_nothing_is_drawn(self.model).map(|why| format!("Note       {why}")));
        lines.extend((self.file_bytes > 0).then(|| format!("On disk    {}", DecimalBytes(self.file_bytes))));
        lines.push(format!("On the GPU about {}", DecimalBytes(gpu_bytes(self.model.assets()) as u64)));
        if surface.triangles > 0 {
            let size = surface.bounds.size().to_array().map(|side| short(side.into()));
            lines.push(format!("Size       {} m", size.join(" x ")));
            lines.push(format!("Area       {} m²", short(surface.area)));
            lines.push(format!("Volume     {} m³", short(surface.volume)));
        }
        let copyright = self.model.copyright();
        lines.extend((!copyright.is_empty()).then(|| format!("Copyright  {}", printable(copyright))));
        let Credits { authors, license } = Credits::of(self.model);
        lines.extend((!authors.is_empty()).then(|| format!("Author     {}", printable(&authors.join(", ")))));
        lines.extend(license.map(|license| format!("Licence    {}", printable(&license))));
        lines
    }

    fn node_lines(&self) -> Vec<String> {
        let nodes = self.model.nodes();
        let mut depths = vec![0; nodes.id_count()];
        let lines = nodes.parents_first().map(|node| {
            let depth = node.parent().map_or(0, |parent| depths[parent.index()] + 1);
            depths[node.id().index()] = depth;
            let parts = match node.parts().len() {
                0 => String::new(),
                1 => ", 1 part".to_owned(),
                count => format!(", {count} parts"),
            };
            let hidden = if node.is_shown() { "" } else { ", not shown" };
            format!("{}{}{parts}{hidden}", "  ".repeat(depth.min(DEEPEST_INDENT)), named(node.name()))
        });
        lines.collect()
    }

    fn material_lines(&self) -> Vec<String> {
        numbered(self.model.assets().materials().iter().zip(self.triangles_by_material()), |(material, triangles)| {
            let alpha_mode = alpha_mode_name(material.alpha_mode);
            let textures: String = material.textures().map(|(slot, _)| format!(", {} map", slot.name())).collect();
            format!("{}: {triangles} triangles, {alpha_mode}{textures}", named(&material.name))
        })
    }
}

fn image_line(image: &Image) -> String {
    let bytes = DecimalBytes(image_bytes(image) as u64);
    format!("{}: {}x{} {}, {bytes}", named(&image.name), image.width(), image.height(), format_name(image))
}

fn clip_line(clip: &Clip) -> String {
    let bytes = DecimalBytes(clip_bytes(clip) as u64);
    format!(
        "{}: {:.2} s, {} keys in {} channels, {bytes}",
        clip.name,
        clip.duration(),
        key_count(clip),
        clip.channels.len()
    )
}

fn recoil_lines(recoil: &RecoilProperties) -> Vec<String> {
    let RecoilProperties { tex1, tex2, mid_position, mins, maxs, height, radius, .. } = recoil;
    vec![
        format!("tex1 {tex1:?}, tex2 {tex2:?}"),
        format!("mins {mins}, maxs {maxs}"),
        format!("midpos {mid_position}, height {height}, radius {radius}"),
        format!("fliptextures {}, invertteamcolor {}", recoil.flip_textures, recoil.invert_team_color),
        format!("s3ocompat {}", recoil.s3o_compat),
    ]
}

fn numbered<T>(items: impl IntoIterator<Item = T>, describe: impl Fn(T) -> String) -> Vec<String> {
    items.into_iter().enumerate().map(|(index, item)| format!("{index} {}", describe(item))).collect()
}

fn named(name: &str) -> &str {
    if name.is_empty() { "(unnamed)" } else { name }
}

/// Four significant digits, since models range from millimetres to kilometres.
fn short(number: f64) -> String {
    format!("{number:.3e}").parse::<f64>().unwrap_or(number).to_string()
}
