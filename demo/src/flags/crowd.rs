//! How many instances there are, and how they differ.

use super::values;

const MOST_INSTANCES: i64 = 10_000_000;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Crowd")]
pub struct CrowdFlags {
    /// A grid of this many instances around the origin, each at another phase of the clip
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_INSTANCES))]
    pub instances: Option<u32>,
    /// Deal all the model's clips out over the instances
    #[arg(long, conflicts_with = "clip")]
    pub all_clips: bool,
    /// A tint or team colour; repeat it to deal several out over the instances
    #[arg(long, value_name = "RRGGBB", value_parser = values::color)]
    pub tint: Vec<[u8; 3]>,
    /// What each character plays
    #[arg(long, value_enum, default_value = "plain")]
    pub workload: Workload,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Workload {
    /// One clip
    Plain,
    /// A blend space with root motion, a masked and an additive layer, two feet and a look-at, in place of --clip
    Game,
}
