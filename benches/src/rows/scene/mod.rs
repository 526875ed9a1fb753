//! Rows that measure a file on disk to a model, on one thread.
//!
//! The peers do less: they stop at arrays, where a `Model` is also checked, bounded and given its node tree.

pub mod loading;

use std::path::PathBuf;
use std::rc::Rc;

use crate::inputs::{Scratch, gltf, obj};
use crate::{Case, Row, Side, Skipped, Work, corpus_path};

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row {
        name: "load-character",
        target: Some(2.0),
        prepare: || case(corpus_path("gltf/KayKitKnight/Knight.glb")?, None),
    },
    Row { name: "load-city", target: Some(2.0), prepare: || generated(&[("city.glb", &gltf::city_glb())]) },
    Row {
        name: "load-embedded",
        target: None,
        prepare: || generated(&[("embedded.gltf", &gltf::embedded(gltf::EMBEDDED_SIDE))]),
    },
    Row {
        name: "load-scan",
        target: None,
        prepare: || generated(&[("scan.obj", &obj::scan(obj::SCAN_SIDE)), ("scan.mtl", &obj::scan_mtl())]),
    },
    Row { name: "load-quads", target: None, prepare: || generated(&[("quads.obj", &obj::quads())]) },
];

/// The first file is the model.
fn generated(files: &[(&str, &[u8])]) -> Result<Vec<Case>, Skipped> {
    let cannot_write = |error| Skipped(format!("cannot write the inputs: {error}"));
    let scratch = Scratch::new().map_err(cannot_write)?;
    let paths = files.iter().map(|(name, bytes)| scratch.write(name, bytes)).collect::<Result<Vec<_>, _>>();
    case(paths.map_err(cannot_write)?.swap_remove(0), Some(scratch))
}

fn case(path: PathBuf, scratch: Option<Scratch>) -> Result<Vec<Case>, Skipped> {
    assert_eq!(
        loading::totals(&loading::with_rigwork(&path)),
        loading::with_peer(&path).totals(),
        "{}",
        path.display()
    );
    let input = path.file_name().unwrap_or_default().display().to_string();
    let work = Work::Bytes(path.metadata().map_or(0, |metadata| metadata.len()));
    let peer_name = loading::peer_name(&path);
    // Another package in the build may have turned on the `rayon` feature, so both sides run in a pool of one.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let ours = Rc::new((path, pool, scratch));
    let theirs = Rc::clone(&ours);
    Ok(vec![Case {
        input,
        work,
        ours: Side::new("rigwork", move || {
            let (path, pool, _) = &*ours;
            pool.install(|| drop(loading::with_rigwork(path)));
        }),
        peers: vec![Side::new(peer_name, move || {
            let (path, pool, _) = &*theirs;
            pool.install(|| drop(std::hint::black_box(loading::with_peer(path))));
        })],
        remark: None,
    }])
}
