//! Lists the parts of an OBJ file with their colours: `cargo run --example read_obj -- model.obj`.

use std::error::Error;
use std::path::PathBuf;

use rigwork_obj::{Mtl, Obj};

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: read_obj FILE.obj")?);
    let obj = Obj::parse(&std::fs::read(&path)?)?.into_single_index();
    println!("{} vertices", obj.positions().len());
    for warning in obj.warnings() {
        println!("warning: {warning}");
    }

    let mut materials = Vec::new();
    for library in obj.libraries() {
        match std::fs::read(path.with_file_name(&*library.to_text())) {
            Ok(bytes) => materials.extend_from_slice(Mtl::parse(&bytes).materials()),
            Err(error) => println!("warning: {library:?}: {error}"),
        }
    }
    for part in obj.parts() {
        let name = part.material().map(|index| &obj.materials()[index]);
        let material = name.and_then(|name| materials.iter().find(|it| it.name.as_bytes() == name.as_bytes()));
        let color = material.and_then(|material| material.diffuse);
        println!("{} triangles, material {name:?}, colour {color:?}", part.triangles().len() / 3);
    }
    Ok(())
}
