//! `lanewright cache stats`

use std::io::{self, Write};
use std::process::ExitCode;

use indicatif::HumanBytes;
use lanewright_engine::store::{LengthCount, Statistics, Store};

use crate::exit::{Outcome, print_json};

pub async fn show(store: &Store, json: bool) -> Outcome {
    let statistics = store.statistics().await?;
    if json {
        print_json(&statistics)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Statistics { rows, optimal, ops, baseline_ops, bytes, misses, queued, .. } = statistics;
    let mut output = io::stdout().lock();
    writeln!(output, "cache         {}", store.location())?;
    writeln!(output, "rows          {rows} ({optimal} optimal, {} best_known)", rows - optimal)?;
    writeln!(output, "instructions  {ops}, for the baseline's {baseline_ops}")?;
    writeln!(output, "size          about {}", HumanBytes(bytes))?;
    writeln!(output, "to warm       {misses} misses, {queued} queued jobs")?;
    if rows > 0 {
        writeln!(output, "\n{:8} {:>5} {:>9} {:>9}", "target", "ops", "rows", "optimal")?;
    }
    for LengthCount { target, ops, rows, optimal, .. } in statistics.lengths {
        writeln!(output, "{target:8} {ops:5} {rows:9} {optimal:9}")?;
    }
    Ok(ExitCode::SUCCESS)
}
