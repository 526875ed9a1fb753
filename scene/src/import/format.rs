//! Tells formats apart by content.

use crate::{Error, ErrorKind, ImageFormat, Result};

/// A model format that Rigwork reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// glTF 2.0, as `.gltf`, `.glb`, `.vrm` or `.vrma`. Needs the `gltf` feature.
    Gltf,
    /// Wavefront OBJ. Needs the `obj` feature.
    Obj,
    /// Autodesk FBX, binary or text. Needs the `fbx` feature.
    Fbx,
    /// Biovision BVH motion capture. Needs the `bvh` feature.
    Bvh,
}

const FBX_STARTS: [&[u8]; 3] = [b"Kaydara FBX Binary", b"; FBX", b"FBXHeaderExtension"];

/// How files of other formats start, so that the refusal can name them.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"solid ", "an STL file"),
    (b"solid\n", "an STL file"),
    (b"solid\r", "an STL file"),
    (b"ply\n", "a PLY file"),
    (b"ply\r", "a PLY file"),
    (b"OFF\n", "an OFF file"),
    (b"OFF\r", "an OFF file"),
    (b"BLENDER", "a Blender file"),
    (b"#usda", "a USD file"),
    (b"PXR-USDC", "a USD file"),
    (b"#VRML", "a VRML file"),
    (b"ISO-10303-21", "a STEP file"),
    (b"Spring unit\0", "an S3O file"),
    (b"DRACO", "a bare Draco file"),
    (b"IDP2", "an MD2 file"),
    (b"IDP3", "an MD3 file"),
    (b"xof ", "a DirectX .x file"),
    (b"b3dm", "a 3D Tiles (b3dm) file"),
    (b"%PDF-", "a PDF document"),
    (b"PK\x03\x04", "a ZIP archive (or 3MF or USDZ)"),
    (b"Rar!\x1A", "a RAR archive"),
    (b"7z\xBC\xAF", "a 7z archive"),
    (b"\x1F\x8B", "a gzip archive"),
    (b"\x28\xB5\x2F\xFD", "a Zstandard archive (or a compressed Blender file)"),
    (b"\x64\x86", "a compiler's COFF object file"),
    (b"\x7FELF", "an ELF program or object file"),
];

impl Format {
    /// OBJ has no signature, so it is whatever is nothing else; its parser has the last word.
    pub(super) fn detect(bytes: &[u8]) -> Result<Self> {
        refuse_lfs_pointer(bytes)?;
        let text = leading_text(bytes);
        if bytes.starts_with(b"glTF") {
            Ok(Self::Gltf)
        } else if FBX_STARTS.iter().any(|start| text.starts_with(start)) {
            Ok(Self::Fbx)
        } else if starts_with_word(text, b"HIERARCHY") {
            Ok(Self::Bvh)
        } else if let Some(other) = other_format(bytes, text) {
            Err(Error::new(
                ErrorKind::Unsupported,
                format!("this is {other}; Rigwork reads glTF 2.0, OBJ, FBX and BVH"),
            ))
        } else if text.is_empty() {
            Err(Error::invalid("the file is empty"))
        } else {
            Ok(if matches!(text[0], b'{' | b'[') { Self::Gltf } else { Self::Obj })
        }
    }

    /// Its name after an article, as in "an OBJ".
    pub(super) fn described(self) -> &'static str {
        match self {
            Self::Gltf => "a glTF",
            Self::Obj => "an OBJ",
            Self::Fbx => "an FBX",
            Self::Bvh => "a BVH",
        }
    }
}

/// Ignores case, and the zeros of UTF-16.
fn starts_with_word(text: &[u8], word: &[u8]) -> bool {
    let letters = text.iter().take(2 * word.len()).filter(|&&byte| byte != 0).map(u8::to_ascii_uppercase);
    letters.take(word.len()).eq(word.iter().copied())
}

/// A checkout made without Git LFS has these small text files in place of every large one.
pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    if leading_text(bytes).starts_with(b"version https://git-lfs") {
        return Err(Error::invalid("this is a Git LFS pointer, not the file itself; run `git lfs pull`"));
    }
    Ok(())
}

/// Skips byte order marks, blanks and the zeros that UTF-16 puts between them.
fn leading_text(bytes: &[u8]) -> &[u8] {
    let is_padding = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF);
    &bytes[bytes.iter().take_while(|byte| is_padding(byte)).count()..]
}

/// What the file is, if it is something that people mistake for a model that Rigwork reads.
fn other_format(bytes: &[u8], text: &[u8]) -> Option<&'static str> {
    /// Enough for a telling word to follow an XML declaration or an exporter's comments.
    const SEARCHED_BYTES: usize = 1024;
    // Binary STL has no signature. It is a comment, a count in four bytes, and that many triangles.
    const STL_COUNT_AT: usize = 80;
    const STL_TRIANGLE_BYTES: u64 = 50;

    let stl_length = |triangles: u64| STL_COUNT_AT as u64 + 4 + STL_TRIANGLE_BYTES * triangles;
    let number_at = |at: usize| Some(u64::from(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    let length = bytes.len() as u64;
    let start = text[..text.len().min(SEARCHED_BYTES)].to_ascii_lowercase();
    let mentions = |word: &[u8]| start.windows(word.len()).any(|window| window == word);
    if let Some(&(_, name)) = SIGNATURES.iter().find(|(signature, _)| text.starts_with(signature)) {
        Some(name)
    } else if number_at(STL_COUNT_AT).is_some_and(|triangles| triangles > 0 && stl_length(triangles) == length) {
        Some("a binary STL file")
    } else if bytes.starts_with(b"MM") && number_at(2) == Some(length) {
        Some("a 3DS file")
    } else if text.starts_with(b"<") {
        let kinds = [(&b"<collada"[..], "a COLLADA file"), (b"<html", "an HTML page"), (b"<x3d", "an X3D file")];
        Some(kinds.into_iter().find(|(tag, _)| mentions(tag)).map_or("an XML file", |(_, name)| name))
    } else if mentions(b"newmtl ") && !mentions(b"\nv ") && !mentions(b"mtllib") && !mentions(b"usemtl") {
        Some("an MTL material library, which belongs beside an OBJ file")
    } else {
        // TGA has no signature, and UTF-16 text can pass for it.
        ImageFormat::detect(bytes).filter(|&format| format != ImageFormat::Tga).map(|_| "an image")
    }
}
