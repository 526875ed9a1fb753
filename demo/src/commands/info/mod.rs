//! `rigwork info`.

mod credits;
mod json;
mod sizes;
mod text;

use std::collections::HashSet;
use std::path::PathBuf;

use rigwork_anim::{Animator, PosedMeshes, RigOptions, Surface};
use rigwork_scene::{AlphaMode, DrawPart, Model};

use crate::flags::{LoadingFlags, PosingFlags};
use crate::{Result, output};

#[derive(Debug, clap::Args)]
pub struct Info {
    /// A glTF, GLB, VRM, FBX, BVH or OBJ file [default: the built-in character]
    file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: LoadingFlags,
    #[command(flatten)]
    posing: PosingFlags,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let file = self.file.as_deref();
        let model = self.loading.load(file)?;
        let surface = self.posed_surface(&model).map_err(|failure| crate::about(file, failure))?;
        let report = Report { model: &model, surface, file_bytes: crate::inputs::bytes_read() };
        output::print(&if self.json { report.to_json() } else { report.to_text() })
    }

    fn posed_surface(&self, model: &Model) -> Result<Surface> {
        let mut instance = model.instance();
        let clip = self.posing.clip(model)?;
        if clip.is_some() || self.posing.has_morphs() {
            let mut animator = Animator::new(&RigOptions::new().with_clip_error(0.0).prepare(model));
            self.posing.pose(&mut animator, clip, self.posing.time)?;
            animator.update(0.0, &mut instance)?;
        }
        Ok(PosedMeshes::new().surface(&instance)?)
    }
}

/// The facts that both forms of output give.
struct Report<'a> {
    model: &'a Model,
    surface: Surface,
    /// Of the model's file and all that it refers to.
    file_bytes: u64,
}

impl Report<'_> {
    fn parts(&self, level: usize) -> &[DrawPart] {
        self.model.nodes().layout().parts(level)
    }

    fn triangles_in(&self, part: &DrawPart) -> usize {
        self.model.assets().meshes()[part.mesh.index()].triangle_count() * part.copy_count()
    }

    fn vertices(&self) -> usize {
        let of_part =
            |part: &DrawPart| self.model.assets().meshes()[part.mesh.index()].vertex_count() * part.copy_count();
        self.parts(0).iter().map(of_part).sum()
    }

    fn triangles_by_material(&self) -> Vec<usize> {
        let mut triangles = vec![0; self.model.assets().materials().len()];
        for part in self.parts(0) {
            triangles[part.material.index()] += self.triangles_in(part);
        }
        triangles
    }

    /// The triangles and screen size of each level of detail.
    fn levels(&self) -> impl Iterator<Item = (usize, f32)> {
        (0..self.model.nodes().layout().level_count()).map(|level| {
            let triangles = self.parts(level).iter().map(|part| self.triangles_in(part)).sum();
            (triangles, self.model.assets().lod_screen_size(level))
        })
    }

    /// Each name once, in the order met. An unnamed target goes by its index, as it does for `--morph`.
    fn morph_names(&self) -> impl Iterator<Item = String> {
        let mut seen = HashSet::new();
        let targets = self.model.assets().meshes().iter().flat_map(|mesh| mesh.morph_names().iter().enumerate());
        let names = targets.map(|(index, name)| if name.is_empty() { index.to_string() } else { name.clone() });
        names.filter(move |name| seen.insert(name.clone()))
    }
}

/// `None` if the model draws something.
pub fn why_nothing_is_drawn(model: &Model) -> Option<&'static str> {
    let assets = model.assets();
    match (assets.meshes(), assets.clips()) {
        _ if !model.nodes().layout().parts(0).is_empty() => None,
        ([], []) => Some("the file has nothing to draw"),
        ([], _) => Some("the file has clips and nothing to draw; --clips-from plays them on another model"),
        _ => Some("the file has meshes, but no visible node of this scene draws one"),
    }
}

fn alpha_mode_name(mode: AlphaMode) -> &'static str {
    match mode {
        AlphaMode::Mask { .. } => "mask",
        AlphaMode::Blend => "blend",
        _ => "opaque",
    }
}
