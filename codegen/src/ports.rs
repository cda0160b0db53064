//! A processor as its execution ports, and how fast it repeats a block of instructions.
//!
//! A family keeps its processors in one text, which a test takes from `llvm-mca`:
//!
//! ```text
//! cpu NAME DISPATCH_WIDTH
//! ports WIDTH WIDTH ...
//! FORM = MICRO_OPS LATENCY GROUP:CYCLES ...
//! ```
//!
//! A group is a set of ports of that width. A form keeps each group busy for so many cycles,
//! whether it may use any of the group's ports or only some.

use std::collections::HashMap;

/// Throughput is counted over this many trips, so that it is a whole number.
const TRIPS: u32 = 100;

/// What one form of an instruction takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timing {
    pub micro_ops: u32,
    pub latency: u32,
    /// Groups of ports, each with the cycles that it is kept busy.
    busy: Vec<(usize, u32)>,
}

#[derive(Debug)]
pub struct Core {
    pub name: &'static str,
    pub dispatch_width: u32,
    /// The ports in each group.
    widths: Vec<u32>,
    forms: HashMap<&'static str, Timing>,
}

impl Core {
    /// Every processor in a family's text.
    pub fn all_in(text: &'static str) -> Vec<Self> {
        text.split("cpu ").skip(1).map(|part| Self::read(part).expect("a test wrote it")).collect()
    }

    fn read(text: &'static str) -> Option<Self> {
        let mut lines = text.lines().filter(|line| !line.is_empty());
        let (name, dispatch_width) = lines.next()?.split_once(' ')?;
        let widths = lines.next()?.split(' ').skip(1).map(|width| width.parse().ok());
        let form = |line: &'static str| {
            let (form, figures) = line.split_once(" = ")?;
            let mut figures = figures.split(' ');
            let (micro_ops, latency) =
                (figures.next()?.parse().ok()?, figures.next()?.parse().ok()?);
            let busy = figures.map(|group| {
                let (group, cycles) = group.split_once(':')?;
                group.parse().ok().zip(cycles.parse().ok())
            });
            Some((form, Timing { micro_ops, latency, busy: busy.collect::<Option<_>>()? }))
        };
        let (widths, forms) =
            (widths.collect::<Option<_>>()?, lines.map(form).collect::<Option<_>>()?);
        Some(Self { name, dispatch_width: dispatch_width.parse().ok()?, widths, forms })
    }

    pub fn find(&self, form: &str) -> Option<&Timing> {
        self.forms.get(form)
    }

    pub fn timing(&self, form: &str) -> &Timing {
        self.find(form).unwrap_or_else(|| panic!("{} has no timing for {form}", self.name))
    }

    /// Cycles for 100 trips of a block: those of its busiest group of ports, or of its dispatch.
    pub fn throughput<'a>(&self, block: impl IntoIterator<Item = &'a Timing>) -> u32 {
        let (mut busy, mut micro_ops) = (vec![0; self.widths.len()], 0);
        for timing in block {
            micro_ops += timing.micro_ops;
            timing.busy.iter().for_each(|&(group, cycles)| busy[group] += cycles);
        }
        self.busiest(&busy, micro_ops)
    }

    /// No block is faster that has, for each part, at least so many instructions of its timings.
    /// No instruction may count for two parts.
    pub fn floor(&self, parts: &[(u32, &[&Timing])]) -> u32 {
        let least = |measure: &dyn Fn(&Timing) -> u32| -> u32 {
            let part = |(count, timings): &(u32, &[&Timing])| {
                count * timings.iter().map(|timing| measure(timing)).min().unwrap_or(0)
            };
            parts.iter().map(part).sum()
        };
        let busy = (0..self.widths.len()).map(|group| least(&|timing| timing.cycles_on(group)));
        self.busiest(&Vec::from_iter(busy), least(&|timing| timing.micro_ops))
    }

    /// No block is faster whose instructions must do `work` in all, if each does at most what is
    /// listed with its timing.
    pub fn floor_for_work(&self, work: u32, timings: &[(u32, &Timing)]) -> u32 {
        let least = |measure: &dyn Fn(&Timing) -> u32| {
            let each = timings.iter().map(|&(own, timing)| (work * measure(timing)).div_ceil(own));
            each.min().unwrap_or(0)
        };
        let busy = (0..self.widths.len()).map(|group| least(&|timing| timing.cycles_on(group)));
        self.busiest(&Vec::from_iter(busy), least(&|timing| timing.micro_ops))
    }

    fn busiest(&self, busy: &[u32], micro_ops: u32) -> u32 {
        let groups = busy.iter().zip(&self.widths).chain([(&micro_ops, &self.dispatch_width)]);
        groups.map(|(cycles, &width)| (TRIPS * cycles).div_ceil(width)).max().unwrap_or(0)
    }
}

impl Timing {
    fn cycles_on(&self, group: usize) -> u32 {
        self.busy.iter().find(|(own, _)| *own == group).map_or(0, |&(_, cycles)| cycles)
    }
}
