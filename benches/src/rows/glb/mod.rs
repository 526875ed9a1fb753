//! Rows that measure `rigwork-glb` against the gltf crate.

mod agreement;

use std::hint::black_box;
use std::rc::Rc;

use rigwork_glb::{BufferIndex, Buffers, Document};

use crate::inputs::gltf::{EMBEDDED_SIDE, city_glb, city_gltf, embedded};
use crate::{Case, Row, Side, Skipped, Work, gltf_corpus};

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row { name: "glb", target: Some(2.5), prepare: || documents("city.glb".into(), vec![city_glb()]) },
    Row { name: "glb-indented", target: None, prepare: || documents("city.gltf".into(), vec![city_gltf().0]) },
    Row { name: "glb-corpus", target: None, prepare: corpus },
    Row { name: "base64", target: Some(4.5), prepare: base64 },
];

fn ours(file: &[u8]) -> Document<'_> {
    Document::parse(file).expect("the input is valid")
}

fn peer(file: &[u8]) -> gltf::Gltf {
    gltf::Gltf::from_slice(file).expect("the input is valid")
}

fn case(input: String, files: Vec<Vec<u8>>, ours: fn(&[u8]), peer: fn(&[u8])) -> Result<Vec<Case>, Skipped> {
    let files: Rc<[Vec<u8>]> = files.into();
    let side = |name, run: fn(&[u8])| {
        let files = Rc::clone(&files);
        Side::new(name, move || {
            for file in files.iter() {
                run(file);
            }
        })
    };
    let work = Work::Bytes(files.iter().map(|file| file.len() as u64).sum());
    Ok(vec![Case { input, work, ours: side("rigwork", ours), peers: vec![side("gltf", peer)], remark: None }])
}

fn documents(input: String, files: Vec<Vec<u8>>) -> Result<Vec<Case>, Skipped> {
    for file in files.iter() {
        agreement::assert_same(&ours(file), &peer(file));
    }
    case(input, files, |file| drop(black_box(ours(file))), |file| drop(black_box(peer(file))))
}

/// Leaves out the files that either side refuses with its default settings.
fn corpus() -> Result<Vec<Case>, Skipped> {
    let mut files = gltf_corpus()?;
    let all = files.len();
    files.retain(|file| gltf::Gltf::from_slice(file).is_ok() && Document::parse(file).is_ok());
    assert!(2 * files.len() > all, "both sides read only {} of {all} files", files.len());
    documents(format!("{} of {all} real files", files.len()), files)
}

fn base64() -> Result<Vec<Case>, Skipped> {
    fn with_buffer<R>(file: &[u8], look: impl FnOnce(&[u8]) -> R) -> R {
        let document = ours(file);
        let buffers = Buffers::embedded(&document).expect("the data URI is valid");
        look(buffers.buffer(BufferIndex::new(0)).expect("the buffer is embedded"))
    }
    fn import(file: &[u8]) -> (gltf::Document, Vec<gltf::buffer::Data>, Vec<gltf::image::Data>) {
        gltf::import_slice(file).expect("the input is valid")
    }
    let file = embedded(EMBEDDED_SIDE);
    let (document, buffers, _) = import(&file);
    agreement::assert_same(&ours(&file), &document);
    assert!(with_buffer(&file, |bytes| *bytes == *buffers[0]), "the decoded buffers differ");
    let decode = |file: &[u8]| with_buffer(file, |bytes| _ = black_box(bytes));
    case("embedded.gltf".into(), vec![file], decode, |file| drop(black_box(import(file))))
}
