//! Ways to write one map as several, each of which reads few registers.

use std::collections::BTreeSet;

use lanewright_ir::{Lane, MAX_REGISTERS};

use super::Stage;

/// A map seen as a transpose. The result is cut into runs, which are the columns of a matrix.
///
/// The first stage gathers the matrix, in blocks of at most a register each way. Riffles
/// transpose the blocks, at two instructions for two registers, and the last stage puts the runs
/// in place. For a plain transpose that fills its registers, the first and the last are free.
pub(super) struct Transpose<'a> {
    whole: &'a Stage,
    run_length: usize,
    /// Which run each column is.
    columns: Vec<usize>,
    /// Powers of two.
    block_rows: usize,
    block_columns: usize,
}

impl<'a> Transpose<'a> {
    /// The view that promises the fewest instructions, if it promises fewer than no staging.
    pub fn find(whole: &'a Stage) -> Option<Self> {
        let views = run_lengths(whole).into_iter().flat_map(|length| {
            [false, true].into_iter().filter_map(move |sorted| Self::new(whole, length, sorted))
        });
        let (estimate, best) =
            views.map(|view| (view.estimate(), view)).min_by_key(|(estimate, _)| *estimate)?;
        (estimate < whole.estimate()).then_some(best)
    }

    fn new(whole: &'a Stage, run_length: usize, sorted: bool) -> Option<Self> {
        lanewright_ir::checkpoint();

        let first_source = |run: &[Lane]| run.iter().map(|lane| lane.number()).find(|&n| n >= 0);
        let runs = whole.map.chunks(run_length).zip(0..);
        let mut runs: Vec<(i64, usize)> =
            runs.filter_map(|(run, index)| Some((first_source(run)?, index))).collect();
        if sorted {
            runs.sort_unstable();
        }
        let side = |length: usize| length.next_power_of_two().min(whole.lanes);
        let (block_rows, block_columns) = (side(run_length), side(runs.len()));
        let columns = runs.into_iter().map(|(_, index)| index).collect();
        (block_rows * block_columns > whole.lanes).then_some(Self {
            whole,
            run_length,
            columns,
            block_rows,
            block_columns,
        })
    }

    fn block(&self) -> usize {
        self.block_rows * self.block_columns
    }

    fn blocks_across(&self) -> usize {
        self.columns.len().div_ceil(self.block_columns)
    }

    fn padded_lanes(&self) -> usize {
        self.run_length.div_ceil(self.block_rows) * self.blocks_across() * self.block()
    }

    /// For each lane that has a source: its place in the result, in the matrix, and in the
    /// matrix once the blocks are transposed.
    fn places(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let (rows, columns) = (self.block_rows, self.block_columns);
        let cells = self.columns.iter().enumerate().flat_map(move |(column, run)| {
            (0..self.run_length).map(move |row| {
                let block = (row / rows * self.blocks_across() + column / columns) * self.block();
                let (down, across) = (row % rows, column % columns);
                let result = run * self.run_length + row;
                (result, block + down * columns + across, block + across * rows + down)
            })
        });
        cells.filter(|&(result, ..)| matches!(self.whole.map.get(result), Some(Lane::Source(_))))
    }

    fn gather_and_scatter(&self) -> (Stage, Stage) {
        let mut gather =
            Stage { lanes: self.whole.lanes, map: vec![Lane::Any; self.padded_lanes()] };
        let mut scatter = self.whole.clone();
        for (result, before, after) in self.places() {
            gather.map[before] = self.whole.map[result];
            scatter.map[result] = Lane::Source(after as u32);
        }
        (gather, scatter)
    }

    /// Each riffle turns the index of a block's lanes by one bit, either way round.
    fn riffles(&self) -> u32 {
        self.block_rows.min(self.block_columns).ilog2()
    }

    pub fn estimate(&self) -> usize {
        let (gather, scatter) = self.gather_and_scatter();
        gather.estimate() + gather.registers().len() * self.riffles() as usize + scatter.estimate()
    }

    /// Its stages, with riffles of up to `ways` ways, a power of two.
    pub fn stages(&self, ways: usize) -> Vec<Stage> {
        let (gather, mut scatter) = self.gather_and_scatter();
        let (turns, step) = (self.riffles(), ways.ilog2());
        let riffles = (0..turns).step_by(step as usize);
        let riffles = riffles.map(move |done| self.riffle(1 << step.min(turns - done)));
        let mut stages = Vec::from_iter([gather].into_iter().chain(riffles));
        // If the last riffle gives the results as they are, it can also write their carrier.
        if let Some(last) = stages.pop_if(|_| scatter.estimate() == 0) {
            for lane in &mut scatter.map {
                if let Lane::Source(index) = *lane {
                    *lane = last.map[index as usize];
                }
            }
        }
        stages.push(scatter);
        stages
    }

    fn riffle(&self, ways: usize) -> Stage {
        let block = self.block();
        let rows = if self.block_rows <= self.block_columns { ways } else { block / ways };
        let map = (0..self.padded_lanes()).map(|lane| {
            let place = lane % block;
            Lane::Source((lane - place + place % rows * (block / rows) + place / rows) as u32)
        });
        Stage { lanes: self.whole.lanes, map: map.collect() }
    }
}

/// A register's length, and the length of each axis along which the map steps evenly. Source
/// registers are numbered by first use, so only a lane's place in its register shows the steps.
fn run_lengths(whole: &Stage) -> Vec<usize> {
    let mut lengths = vec![whole.lanes];
    let place = |index: usize| whole.map[index].number().rem_euclid(whole.lanes as i64);
    let step = |from: usize, to: usize| (place(to) - place(from)).rem_euclid(whole.lanes as i64);
    let mut block = 1;
    while 2 * block < whole.map.len() {
        let even = |&index: &usize| step(index - block, index) == step(0, block);
        block *= 1 + (block..whole.map.len()).step_by(block).take_while(even).count();
        lengths.push(block);
    }
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

/// Two stages whose tiles each fit one search: the parts of each register, then their union.
pub(super) fn in_parts(whole: &Stage) -> [Stage; 2] {
    let mut parts = Stage { lanes: whole.lanes, map: Vec::new() };
    let mut union = whole.clone();
    for (register, joined) in whole.registers().zip(union.map.chunks_mut(whole.lanes)) {
        for sources in whole.reads(register).chunks(MAX_REGISTERS) {
            for (&lane, joined) in register.iter().zip(&mut *joined) {
                let taken = matches!(lane, Lane::Source(index)
                    if sources.contains(&(index as usize / whole.lanes)));
                if taken {
                    *joined = Lane::Source(parts.map.len() as u32);
                }
                parts.map.push(if taken { lane } else { Lane::Any });
            }
        }
    }
    [parts, union]
}

/// Stages that first put each register's lanes wherever is cheap, and then sort them within it.
pub(super) fn packed(whole: &Stage) -> Vec<Stage> {
    let mut packing = Stage { lanes: whole.lanes, map: Vec::new() };
    let mut sorting = whole.clone();
    for register in sorting.map.chunks_mut(whole.lanes) {
        let places = packed_register(whole, register);
        for lane in register.iter_mut().filter(|lane| lane.number() >= 0) {
            let place = places.iter().take_while(|held| *held != lane).count();
            *lane = Lane::Source((packing.map.len() + place) as u32);
        }
        packing.map.extend(places);
    }
    in_parts(&packing).into_iter().chain([sorting]).collect()
}

/// Each source lane once. Those of one source are turned together, by as little as lets most fit.
fn packed_register(whole: &Stage, register: &[Lane]) -> Vec<Lane> {
    lanewright_ir::checkpoint();

    let (lanes, mut places) = (whole.lanes, vec![Lane::Any; whole.lanes]);
    let wanted = register.iter().filter_map(|lane| usize::try_from(lane.number()).ok());
    let wanted = Vec::from_iter(BTreeSet::from_iter(wanted));
    for source in wanted.chunk_by(|a, b| a / lanes == b / lanes) {
        let mut left = source.to_vec();
        while !left.is_empty() {
            let blocked = |turn: &usize| {
                left.iter().filter(|&index| places[(index + turn) % lanes] != Lane::Any).count()
            };
            let turn = (0..lanes).min_by_key(blocked).expect("a register has lanes");
            left.retain(|&index| {
                let place = &mut places[(index + turn) % lanes];
                let is_taken = *place != Lane::Any;
                *place = if is_taken { *place } else { Lane::Source(index as u32) };
                is_taken
            });
        }
    }
    places
}

impl Stage {
    /// A guess at the instructions that it takes: one for each register that a register reads,
    /// or two for each of its lanes if it reads too many to be searched.
    pub(super) fn estimate(&self) -> usize {
        let moved = self.registers().filter(|register| self.alias(register).is_none());
        let reads = moved.map(|register| self.reads(register).len());
        reads.map(|reads| if reads > MAX_REGISTERS { 2 * self.lanes } else { reads }).sum()
    }
}
