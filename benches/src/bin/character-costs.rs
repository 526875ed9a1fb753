//! Prints what one KayKitKnight costs, seen and culled, by what it uses: `character-costs [--path NAME]`.

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;

use rigwork_anim::Rig;
use rigwork_benches::rows::anim::recipe::{Cast, Crowd, Palettes, Uses};
use rigwork_benches::{Case, Side, Work, simd, timing};
use rigwork_scene::Scene;

const CHARACTERS: usize = 1000;

fn lines() -> [(&'static str, Uses); 9] {
    let one_clip = Uses::default();
    let moving = Uses { blend_space: true, ..one_clip };
    let masked = Uses { masked_layer: true, ..moving };
    [
        ("one clip", one_clip),
        ("a blend space with root motion", moving),
        ("and a masked layer", masked),
        ("and an additive layer", Uses { additive_layer: true, ..masked }),
        ("and two feet and a look-at", Uses { aims_anew: false, ..Uses::GAME }),
        ("the same, aimed anew every frame", Uses::GAME),
        ("one clip and a weapon in the hand", Uses { weapon: true, ..one_clip }),
        ("one clip and a look-at of weight 0", Uses { idle_goal: true, ..one_clip }),
        ("one clip and a hidden helmet", Uses { hidden_node: true, ..one_clip }),
    ]
}

/// A frame that draws the crowd, and one that does not.
fn frames(cast: &Cast, rig: &Rig, uses: Uses) -> [Side; 2] {
    let mut scene = Scene::new();
    #[cfg_attr(not(feature = "vulkan"), expect(unused_mut))]
    let mut crowd = Crowd::new(cast, rig, uses, CHARACTERS, &mut scene);
    #[cfg(feature = "vulkan")]
    crowd.animators.set_parallel(false);
    let mut palettes = Palettes::new(&crowd, &scene);
    let seen = Rc::new(RefCell::new((crowd, scene)));
    let culled = Rc::clone(&seen);
    [
        Side::new("seen", move || {
            let (crowd, scene) = &mut *seen.borrow_mut();
            crowd.advance(scene);
            palettes.fill(crowd, scene);
        }),
        Side::new("culled", move || {
            let (crowd, scene) = &mut *culled.borrow_mut();
            crowd.advance(scene);
        }),
    ]
}

fn main() -> ExitCode {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let taken = simd::take_path_flag(&mut arguments);
    if let Some(fault) = taken.err().or(arguments.first().map(|unknown| format!("no argument {unknown}"))) {
        eprintln!("{fault}\nusage: character-costs [--path NAME]");
        return ExitCode::from(2);
    }
    let cast = match Cast::knight() {
        Ok(cast) => cast,
        Err(skipped) => {
            eprintln!("SKIPPED: {}", skipped.0);
            return ExitCode::FAILURE;
        }
    };
    let rig = simd::rig(&cast.model);
    // All lines are timed in alternation, so that they can be compared.
    let mut sides = lines().into_iter().flat_map(|(_, uses)| frames(&cast, &rig, uses));
    let ours = sides.next().expect("there is a first line");
    let work = Work::Elements(CHARACTERS as u64);
    let times =
        timing::fastest_runs(&mut Case { input: String::new(), work, ours, peers: sides.collect(), remark: None });

    println!("| the character, on {} | seen, µs | culled, µs |\n| --- | --- | --- |", rig.path());
    for ((name, _), pair) in lines().into_iter().zip(times.chunks(2)) {
        let [seen, culled] = [pair[0], pair[1]].map(|time| time.as_secs_f64() * 1e6 / CHARACTERS as f64);
        println!("| {name} | {seen:.2} | {culled:.2} |");
    }
    ExitCode::SUCCESS
}
