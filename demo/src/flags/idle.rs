//! Flags that do nothing beside certain others, which the user is told.

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::output;

/// What only lit pictures show.
const OF_LIGHT: [&str; 5] = ["lighting", "sun", "no_shadows", "ambient_occlusion", "exposure"];
/// What the one fixed light leaves out.
const NOT_IN_REFERENCE: [&str; 3] = ["sun", "no_shadows", "ambient_occlusion"];

/// `matches` are those of a subcommand that has no way to change a flag's setting later, as the viewer has.
pub fn warn_of_idle_flags(matches: &ArgMatches) {
    let value = |id: &str| matches.try_get_raw(id).ok().flatten().and_then(|mut values| values.next()?.to_str());
    let is_given = |id: &str| value(id).is_some() && matches.value_source(id) == Some(ValueSource::CommandLine);
    let warn = |ids: &[&str], condition: &str| {
        for id in ids.iter().filter(|id| is_given(id)) {
            output::note(format_args!("warning: --{} does nothing {condition}", id.replace('_', "-")));
        }
    };

    if !is_given("clip") && !is_given("all_clips") {
        warn(&["time"], "without --clip");
    }
    if value("workload") == Some("game") {
        warn(&["clip", "all_clips"], "under --workload game");
    }
    if value("background") != Some("environment") {
        warn(&["background_blur"], "without --background environment");
    }
    if let Some(channel) = value("channel").filter(|&channel| channel != "shaded") {
        warn(&OF_LIGHT, &format!("under --channel {channel}"));
    } else if value("lighting") == Some("reference") {
        warn(&NOT_IN_REFERENCE, "under --lighting reference");
    }
    if value("lods") == Some("1") {
        warn(&["lod_ratio", "lod_error", "lod_lock_borders"], "under --lods 1");
    }
    if value("frames") == Some("1") {
        warn(&["turntable"], "with one frame");
    }
}
