//! When each line of a function runs, and how fast a loop repeats its steps.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use lanewright_codegen::ports::Core;

use super::MachineCode;
use crate::aarch64::timings::Timing;

/// Every group's number of ports divides it, so a line's share of its unit is a whole number.
const SHARES: u32 = 12;

impl MachineCode {
    /// The cycle in which each line starts, and the cycle by which it has finished.
    ///
    /// A line waits only for its dispatch, its operands, and its unit's share of the earlier lines,
    /// as on a core that renames registers and runs out of order.
    pub(in crate::aarch64) fn times(&self, core: &'static Core) -> Vec<(u32, u32)> {
        let (mut ready, mut busy, mut times) = (BTreeMap::new(), [0; 3], Vec::new());
        for (index, line) in (0..).zip(&self.lines) {
            let operands = line.reads.iter().filter_map(|register| ready.get(register).copied());
            let (timing, busy) = (line.timing.on(core), &mut busy[line.timing.unit as usize]);
            let start = operands.fold((index / core.dispatch_width).max(*busy / SHARES), u32::max);
            let end = start + timing.latency.max(1);
            *busy += core.throughput(repeat_n(timing, SHARES as usize)) / 100;
            ready.extend(line.writes.map(|register| (register, end)));
            times.push((start, end));
        }
        times
    }

    /// Cycles for 100 runs of its steps and that many copies.
    pub(in crate::aarch64) fn throughput(&self, core: &'static Core, copies: usize) -> u32 {
        let ops = self.lines.iter().filter(|line| line.node.is_some());
        let steps = ops.filter(|line| line.timing != Timing::MASK).map(|line| line.timing.on(core));
        core.throughput(steps.chain(repeat_n(Timing::COPY.on(core), copies)))
    }
}
