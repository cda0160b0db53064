//! Runs the real binary, and watches its time and memory.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Usage {
    pub seconds: f64,
    pub peak_mib: f64,
}

pub fn lanewright(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanewright"));
    command.args(words.split(' '));
    command
}

/// Stops reading after `most_lines` of output, which ends the command.
pub fn measure(command: &mut Command, most_lines: u64) -> Usage {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (id, output) = (child.id(), BufReader::new(child.stdout.take().unwrap()));
    let watcher = std::thread::spawn(move || {
        let pause = |_: &f64| std::thread::sleep(Duration::from_millis(10));
        std::iter::from_fn(|| peak_mib(id)).inspect(pause).last().unwrap_or(0.0)
    });
    let lines = output.lines().take(most_lines as usize).count() as u64;
    let (status, seconds) = (child.wait().unwrap(), started.elapsed().as_secs_f64());
    assert!(status.success() || lines == most_lines, "{command:?} failed");
    Usage { seconds, peak_mib: watcher.join().unwrap() }
}

/// None once the process has ended.
fn peak_mib(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? / 1024.0)
}
