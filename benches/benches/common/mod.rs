//! Hands rows to criterion.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use rigwork_benches::{Row, Work};

pub fn run(rows: &[Row]) {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for row in rows {
        let cases = (row.prepare)().unwrap_or_else(|skipped| {
            eprintln!("SKIPPED {}: {}", row.name, skipped.0);
            Vec::new()
        });
        let mut group = criterion.benchmark_group(row.name);
        group.sampling_mode(SamplingMode::Flat);
        for case in cases {
            group.throughput(match case.work {
                Work::Bytes(count) => Throughput::Bytes(count),
                Work::Elements(count) => Throughput::Elements(count),
            });
            for mut side in std::iter::once(case.ours).chain(case.peers) {
                group.bench_function(BenchmarkId::new(side.name, &case.input), |timer| timer.iter(&mut side.run));
            }
        }
        group.finish();
    }
    criterion.final_summary();
}
