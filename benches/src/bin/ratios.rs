//! Prints each row's time beside its peer's: `ratios [--json] [--all] [--path NAME] [ROW...]`.

use std::process::ExitCode;
use std::time::Duration;

use rigwork_benches::{Case, Row, host, rows, timing};

const USAGE: &str = "usage: ratios [--json] [--all] [--path NAME] [ROW...]";

struct Measured {
    case: Case,
    times: Vec<Duration>,
}

impl Measured {
    /// Puts the fastest peer first. Which that is depends on the CPU.
    fn new(mut case: Case) -> Self {
        let mut times = timing::fastest_runs(&mut case);
        let fastest = (1..times.len()).min_by_key(|&side| times[side]).expect("a case has a peer");
        times.swap(1, fastest);
        case.peers.swap(0, fastest - 1);
        Self { case, times }
    }

    fn ratio(&self) -> f64 {
        self.times[1].as_secs_f64() / self.times[0].as_secs_f64()
    }

    fn print_line(&self, row: &Row) {
        let millis = |side: usize| self.times[side].as_secs_f64() * 1e3;
        let target = match row.target {
            Some(target) if self.ratio() < target => format!("{target}x MISSED"),
            Some(target) => format!("{target}x"),
            None => String::new(),
        };
        let further_peers = self.case.peers.iter().enumerate().skip(1);
        let mut remarks: Vec<_> =
            further_peers.map(|(index, peer)| format!("{} {:.3} ms", peer.name, millis(index + 1))).collect();
        remarks.extend(self.case.remark.clone());
        host::print_line(&format!(
            "| {} | {} | {:.3} | {} {:.3} | {:.2}x | {target} | {} |",
            row.name,
            self.case.input,
            millis(0),
            self.case.peers[0].name,
            millis(1),
            self.ratio(),
            remarks.join("; ")
        ));
    }

    fn json_member(&self, row: &Row) -> String {
        let ours = self.times[0].as_nanos();
        let peer = self.times[1].as_nanos();
        format!(r#""{}": {{"ours_ns": {ours}, "peer_ns": {peer}, "ratio": {:.3}}}"#, row.name, self.ratio())
    }
}

fn measure(row: &Row) -> Vec<Measured> {
    let cases = (row.prepare)().unwrap_or_else(|skipped| {
        eprintln!("SKIPPED {}: {}", row.name, skipped.0);
        Vec::new()
    });
    cases.into_iter().map(Measured::new).collect()
}

fn main() -> ExitCode {
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    #[cfg(feature = "anim")]
    if let Err(fault) = rigwork_benches::simd::take_path_flag(&mut names) {
        eprintln!("{fault}\n{USAGE}");
        return ExitCode::from(2);
    }
    let mut take_flag = |flag: &str| names.extract_if(.., |name| name == flag).count() > 0;
    let json = take_flag("--json");
    let all = take_flag("--all");
    if let Some(unknown) = names.iter().find(|name| rows::all().all(|row| row.name != *name)) {
        let known: Vec<_> = rows::all().map(|row| row.name).collect();
        eprintln!("no row {unknown}\n{USAGE}\nrows: {}", known.join(" "));
        return ExitCode::from(2);
    }
    let chosen = |row: &&Row| {
        if names.is_empty() { all || row.target.is_some() } else { names.iter().any(|name| name == row.name) }
    };

    if json {
        let lowest = |row: &Row| measure(row).into_iter().min_by(|a, b| a.ratio().total_cmp(&b.ratio()));
        let members: Vec<_> =
            rows::all().filter(chosen).filter_map(|row| Some(lowest(row)?.json_member(row))).collect();
        println!("{{{}}}", members.join(", "));
    } else {
        #[cfg(feature = "anim")]
        host::print_line(&format!("SIMD path: {}\n", rigwork_benches::simd::path()));
        host::print_line("| row | input | Rigwork, ms | peer, ms | ratio | target | beside |");
        host::print_line("| --- | --- | --- | --- | --- | --- | --- |");
        for row in rows::all().filter(chosen) {
            for measured in measure(row).iter() {
                measured.print_line(row);
            }
        }
    }
    ExitCode::SUCCESS
}
