//! The formats that the command writes, and the names that would promise another.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::Result;

/// What other programs take a file to be. A name with any other ending, or none, promises nothing.
const KNOWN_ENDINGS: [&str; 4] = [
    "3ds 3mf abc blend bvh dae fbx glb gltf mtl obj ply s3o step stl usd usda usdc usdz vrm vrma x3d",
    "apng avif basis bmp dds exr gif hdr heic ico jpeg jpg jxl ktx ktx2 png ppm psd svg tga tif tiff webp",
    "avi mkv mov mp4 webm",
    "gz html json lua pdf zip",
];

#[derive(Debug, Clone, Copy)]
pub enum Format {
    Glb,
    Png,
}

impl Format {
    /// Its usual ending, and then those of the formats that are built on it.
    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Glb => &["glb", "vrm", "vrma"],
            Self::Png => &["png", "apng"],
        }
    }

    /// Refuses a name that promises another format.
    pub fn check_name(self, path: &Path) -> Result<()> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_known = KNOWN_ENDINGS.iter().flat_map(|line| line.split(' ')).any(|known| known == ending);
        if is_known && !self.endings().contains(&ending.as_str()) {
            let usual = self.endings()[0];
            return Err(format!("only {} is written, so name it .{usual}", usual.to_uppercase()).into());
        }
        Ok(())
    }

    /// Parses an argument that names a file to write in this format.
    pub fn path_parser(self) -> impl TypedValueParser<Value = PathBuf> {
        PathBufValueParser::new().try_map(move |path| self.check_name(&path).map(|()| path))
    }
}
