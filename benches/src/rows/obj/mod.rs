//! Rows that measure `rigwork-obj` against tobj.

mod agreement;

use std::rc::Rc;
use std::sync::LazyLock;

use rigwork_obj::Obj;

use crate::inputs::obj::{SCAN_SIDE, quads, scan, seams};
use crate::{Case, Row, Side, Skipped, Work, corpus_path};

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row { name: "obj", target: Some(5.5), prepare: || generated("scan.obj", SCAN.clone(), Form::Separate) },
    Row { name: "obj-indexed", target: Some(3.5), prepare: || generated("scan.obj", SCAN.clone(), Form::Single) },
    Row { name: "obj-quads", target: None, prepare: || generated("quads.obj", quads(), Form::Separate) },
    Row { name: "obj-seams", target: None, prepare: || generated("seams.obj", seams(), Form::Separate) },
    Row { name: "obj-seams-indexed", target: None, prepare: || generated("seams.obj", seams(), Form::Single) },
    Row { name: "obj-corpus", target: None, prepare: || corpus(Form::Separate) },
    Row { name: "obj-corpus-indexed", target: None, prepare: || corpus(Form::Single) },
];

static SCAN: LazyLock<Vec<u8>> = LazyLock::new(|| scan(SCAN_SIDE));

/// How many indices a corner has.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Separate,
    Single,
}

fn ours(bytes: &[u8], form: Form) -> Obj {
    let obj = Obj::parse(bytes).expect("the input is valid");
    if form == Form::Single { obj.into_single_index() } else { obj }
}

fn peer(mut bytes: &[u8], form: Form) -> Result<Vec<tobj::Model>, tobj::LoadError> {
    let options = tobj::LoadOptions { single_index: form == Form::Single, ..tobj::GPU_LOAD_OPTIONS };
    Ok(tobj::load_obj_buf(&mut bytes, &options, |_| Ok(Default::default()))?.0)
}

fn agree(bytes: &[u8], form: Form) -> bool {
    peer(bytes, form).is_ok_and(|models| agreement::same_triangles(&ours(bytes, form), &models))
}

fn generated(name: &str, bytes: Vec<u8>, form: Form) -> Result<Vec<Case>, Skipped> {
    assert!(agree(&bytes, form), "tobj reads other triangles from {name}");
    Ok(vec![case(name.into(), vec![bytes], form)])
}

/// Leaves out the files that tobj refuses or reads differently, such as those that mix forms of corner.
fn corpus(form: Form) -> Result<Vec<Case>, Skipped> {
    let entries = |folder| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let paths = entries(corpus_path("obj")?).flat_map(entries).filter(|path| path.extension() == Some("obj".as_ref()));
    let mut files: Vec<_> = paths.map(|path| std::fs::read(path).expect("a listed file is readable")).collect();
    let all = files.len();
    files.retain(|bytes| agree(bytes, form));
    assert!(2 * files.len() > all, "tobj agrees on only {} of {all} files", files.len());
    Ok(vec![case(format!("{} of {all} real files", files.len()), files, form)])
}

fn case(input: String, files: Vec<Vec<u8>>, form: Form) -> Case {
    let work = Work::Bytes(files.iter().map(|bytes| bytes.len() as u64).sum());
    let files = Rc::new(files);
    let peer_files = Rc::clone(&files);
    Case {
        input,
        work,
        ours: Side::new("rigwork", move || files.iter().map(|bytes| ours(bytes, form)).collect::<Vec<_>>()),
        peers: vec![Side::new("tobj", move || peer_files.iter().map(|bytes| peer(bytes, form)).collect::<Vec<_>>())],
        remark: None,
    }
}
