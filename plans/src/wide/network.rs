//! A Beneš network across registers, for one-to-one maps with no structure.
//!
//! Each outer stage exchanges lanes between two registers and leaves them in their places, so it
//! is one select a register. Only the middle stage moves lanes, and only within a register.

use lanewright_ir::Lane;

use super::Stage;

/// Where a lane is on its way in from the sources, and on its way back from the result.
type Ends = [usize; 2];

/// The registers in each of its stages.
pub(super) fn width(whole: &Stage) -> usize {
    let sources = whole.map.iter().map(|lane| lane.number() + 1).max().unwrap_or(0).max(0);
    (sources as usize).max(whole.map.len()).div_ceil(whole.lanes).next_power_of_two()
}

/// `None` if the map repeats a lane.
pub(super) fn stages(whole: &Stage) -> Option<Vec<Stage>> {
    let size = width(whole) * whole.lanes;
    let stage = |moves: &mut dyn Iterator<Item = Ends>| {
        let mut map = vec![Lane::Any; size];
        moves.for_each(|[from, to]| map[to] = Lane::Source(from as u32));
        Stage { lanes: whole.lanes, map }
    };
    let mut last = whole.clone();
    let mut lanes: Vec<Ends> = Vec::new();
    for (to, lane) in last.map.iter_mut().enumerate() {
        if let Lane::Source(from) = *lane {
            lanes.push([from as usize, to]);
            *lane = Lane::Source(to as u32);
        }
    }
    // The first and last stages move nothing. They change the carrier and put in zeros.
    let mut inward = vec![stage(&mut lanes.iter().map(|&[from, _]| [from, from]))];
    let mut outward = vec![last];
    for distance in (whole.lanes.ilog2()..size.ilog2()).map(|bit| 1 << bit) {
        let next = halved(&lanes, distance, size)?;
        inward.push(stage(&mut lanes.iter().zip(&next).map(|(old, new)| [old[0], new[0]])));
        outward.push(stage(&mut lanes.iter().zip(&next).map(|(old, new)| [new[1], old[1]])));
        lanes = next;
    }
    inward.push(stage(&mut lanes.into_iter()));
    inward.extend(outward.into_iter().rev());
    Some(inward)
}

/// Sends both ends of each lane to the same half. Two lanes whose ends are `distance` apart must
/// take different halves; each lane has at most two such rivals, in chains of even length.
fn halved(lanes: &[Ends], distance: usize, size: usize) -> Option<Vec<Ends>> {
    let mut at = [vec![None; size], vec![None; size]];
    for (lane, &[from, to]) in lanes.iter().enumerate() {
        at[1][to] = Some(lane);
        at[0][from].replace(lane).is_none().then_some(())?;
    }
    let mut halves = vec![None; lanes.len()];
    for start in 0..lanes.len() {
        let mut pending = vec![(start, lanes[start][0] & distance)];
        while let Some((lane, half)) = pending.pop() {
            if halves[lane].is_none() {
                halves[lane] = Some(half);
                let rivals = [0, 1].map(|end| at[end][lanes[lane][end] ^ distance]);
                pending.extend(rivals.into_iter().flatten().map(|rival| (rival, half ^ distance)));
            }
        }
    }
    let moved = |(ends, half): (&Ends, usize)| ends.map(|place| place & !distance | half);
    Some(lanes.iter().zip(halves.into_iter().flatten()).map(moved).collect())
}
