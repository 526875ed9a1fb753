//! Writes the benchmark inputs into a folder, for use with other tools.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use rigwork_benches::inputs::GENERATORS;

fn write_all(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for file in GENERATORS.iter().flat_map(|generate| generate()) {
        fs::write(folder.join(file.name), &file.bytes)?;
        println!("{:>12} bytes  {}", file.bytes.len(), file.name);
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    match &arguments[..] {
        [folder] if !folder.to_string_lossy().starts_with('-') => write_all(folder).map_or_else(
            |error| {
                eprintln!("{}: {error}", folder.display());
                ExitCode::FAILURE
            },
            |()| ExitCode::SUCCESS,
        ),
        _ => {
            eprintln!("usage: make-inputs FOLDER");
            ExitCode::from(2)
        }
    }
}
