//! Writes the built-in character as a GLB: `cargo run --example export_character -- panda.glb`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: export_character OUT.glb")?;
    for warning in rigwork::character().save_glb(path)? {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
