use std::sync::mpsc::{Receiver, Sender, channel};

use rigwork_scene::{Disposable, ErrorKind, Model};

use crate::fixtures::chain;

struct Witness(&'static str, Sender<&'static str>);

impl Disposable for Witness {
    fn label(&self) -> String {
        self.0.to_owned()
    }

    fn dispose(self: Box<Self>) {
        self.1.send(self.0).unwrap();
    }
}

fn model_with_two() -> (Model, Sender<&'static str>, Receiver<&'static str>) {
    let model = chain();
    let (sender, released) = channel();
    model.manage(Witness("older", sender.clone())).unwrap();
    model.instance().manage(Witness("newer", sender.clone())).unwrap();
    assert_eq!(model.managed(), ["older", "newer"]);
    (model, sender, released)
}

#[test]
fn dispose_releases_once_newest_first() {
    let (model, sender, released) = model_with_two();
    let instance = model.instance();
    model.dispose();
    model.dispose();
    assert!(instance.is_disposed() && model.managed().is_empty());
    assert_eq!(instance.manage(Witness("late", sender)).unwrap_err().kind(), ErrorKind::Disposed);
    drop((model, instance));
    assert_eq!(released.try_iter().collect::<Vec<_>>(), ["newer", "older", "late"]);
}

#[test]
fn the_last_instance_releases_what_its_model_managed() {
    let (model, _, released) = model_with_two();
    let instance = model.instance();
    let snapshot = model.instance().assets();
    drop(model);
    assert_eq!(released.try_iter().count(), 0);
    drop(instance);
    assert_eq!(released.try_iter().collect::<Vec<_>>(), ["newer", "older"]);
    assert_eq!(snapshot.meshes().len(), 1);
}

#[test]
fn released_cpu_copies_leave_bounds_and_stamps() {
    let mut model = chain();
    let instance = model.instance();
    let stamp = model.assets().meshes()[0].stamp();
    let bounds = model.bounds();
    model.release_cpu_copies();
    let assets = instance.assets();
    assert_eq!(assets.meshes()[0].geometry().unwrap_err().kind(), ErrorKind::Disposed);
    assert_eq!((assets.meshes()[0].stamp(), instance.bounds()), (stamp, bounds));
}
