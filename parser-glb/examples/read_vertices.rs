//! Prints each primitive's size and first vertex: `cargo run --example read_vertices -- FILE`.

use std::path::PathBuf;

use rigwork_glb::{Buffers, Document, Semantic};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("give a .glb or .gltf file")?);
    let file = std::fs::read(&path)?;
    let document = Document::parse(&file).map_err(|error| error.to_string())?;
    // The file chooses these paths. A service that opens strangers' files must confine them.
    let buffers = Buffers::load(&document, |side_file| std::fs::read(path.with_file_name(side_file)))?;

    for mesh in &document.meshes {
        for primitive in &mesh.primitives {
            let Some(positions) = primitive.attributes.get(&Semantic::Position) else { continue };
            let positions = buffers.read::<[f32; 3]>(positions)?;
            let indices = primitive.indices.map(|indices| buffers.read::<u32>(indices)).transpose()?;
            println!(
                "{:?}: {} vertices from {:?}, {} indices",
                mesh.name.as_deref().unwrap_or_default(),
                positions.len(),
                positions.first(),
                indices.map_or(0, |indices| indices.len()),
            );
        }
    }
    Ok(())
}
