//! A body with too many registers, as several passes through the results' buffer.
//!
//! Registers are numbered in mixed radix. Each pass takes those that differ in one digit, the
//! highest first, and sends every lane to the one that has that digit of its destination. It writes
//! where it reads, so it needs no memory of its own.

use super::{Address, Loops, Nest};
use crate::Lane;

/// What a register holds between passes: for each lane, its place among the body's results.
type Contents = Vec<Option<usize>>;

impl Loops {
    /// With at most `ways` registers in each body, where their number has such factors.
    pub fn in_passes(&self, ways: usize) -> Option<Self> {
        self.has_only_masks().then_some(())?;
        let split = |nest: &Nest| {
            (nest.stores.len() > ways)
                .then(|| nest.in_passes(ways))
                .flatten()
                .unwrap_or_else(|| vec![nest.clone()])
        };
        let nests = Vec::from_iter(self.nests.iter().flat_map(split));
        (nests.len() > self.nests.len()).then(|| Self { nests, ..self.clone() })
    }
}

impl Nest {
    /// `None` unless it moves each lane once, and every register has room after every pass.
    fn in_passes(&self, ways: usize) -> Option<Vec<Self>> {
        let (count, lanes, problem) = (self.stores.len(), self.lanes(), self.body.problem());
        (self.loads.len() == count && problem.source_carrier == problem.result_carrier)
            .then_some(())?;
        let mut held: Vec<Contents> = vec![vec![None; lanes]; count];
        for (to, &lane) in self.body.masks()[0].iter().enumerate() {
            match lane {
                Lane::Source(from)
                    if held[from as usize / lanes][from as usize % lanes].replace(to).is_none() => {
                }
                Lane::Any => {}
                _ => return None,
            }
        }
        let mut loaded = Vec::from_iter(self.loads.iter().cloned().zip(held));
        loaded.sort_by_key(|(load, _)| (load.source, load.register));
        let (mut from, mut held): (Vec<_>, Vec<_>) = loaded.into_iter().unzip();
        let (mut stride, mut nests) = (count, Vec::new());
        while stride > 1 {
            let radix = (2..=ways).rev().chain(ways..=stride).find(|radix| stride % radix == 0)?;
            stride /= radix;
            let group = |number: usize| {
                let members = Vec::from_iter(
                    (0..radix)
                        .map(|digit| (number / stride * radix + digit) * stride + number % stride),
                );
                let mask = distribute(&mut held, &members, stride)?;
                let pick =
                    |all: &[Address]| members.iter().map(|&member| all[member].clone()).collect();
                Some(self.with(self.counts.clone(), pick(&from), mask, pick(&self.stores)))
            };
            let groups = (0..count / radix).map(group).collect::<Option<Vec<_>>>()?;
            nests.extend(rolled(
                groups.chunks(stride).flat_map(|row| rolled(row.to_vec())).collect(),
            ));
            from.clone_from(&self.stores);
        }
        Some(nests)
    }
}

/// Moves lanes among the `members`, and gives the mask that does it.
fn distribute(held: &mut [Contents], members: &[usize], stride: usize) -> Option<Vec<Lane>> {
    let lanes = held[0].len();
    let all =
        members.iter().flat_map(|&member| std::mem::replace(&mut held[member], vec![None; lanes]));
    let mut moving = Vec::from_iter(all.enumerate().filter_map(|(from, to)| Some((to?, from))));
    moving.sort_unstable();
    let (mut mask, mut filled) = (vec![Lane::Any; members.len() * lanes], vec![0; members.len()]);
    for (to, from) in moving {
        let digit = to / lanes / stride % members.len();
        let place = if stride == 1 { to % lanes } else { filled[digit] };
        *held[members[digit]].get_mut(place)? = Some(to);
        (mask[digit * lanes + place], filled[digit]) = (Lane::Source(from as u32), place + 1);
    }
    // A store may be issued as soon as its value is ready, so that must need the load that it overwrites.
    let reads_itself = |(digit, own): (usize, &[Lane])| {
        own.iter().any(|lane| matches!(*lane, Lane::Source(from) if from as usize / lanes == digit))
    };
    mask.chunks(lanes).enumerate().all(reads_itself).then_some(mask)
}

/// One nest for them all, if they differ only by even steps in their addresses.
fn rolled(nests: Vec<Nest>) -> Vec<Nest> {
    let steps = |pair: &[Nest]| {
        let [a, b] = [&pair[0], &pair[1]].map(|nest| nest.loads.iter().chain(&nest.stores));
        let step = |(a, b): (&Address, &Address)| {
            (a.source == b.source && a.steps == b.steps)
                .then(|| b.register as i64 - a.register as i64)
        };
        let is_alike =
            pair[0].counts == pair[1].counts && pair[0].body.masks() == pair[1].body.masks();
        a.zip(b).map(step).collect::<Option<Vec<_>>>().filter(|_| is_alike)
    };
    let mut each = nests.windows(2).map(steps);
    let Some(first) =
        each.next().flatten().filter(|first| each.all(|it| it.as_ref() == Some(first)))
    else {
        return nests;
    };
    let mut nest = nests[0].clone();
    nest.counts.insert(0, nests.len());
    for (address, step) in nest.loads.iter_mut().chain(&mut nest.stores).zip(first) {
        address.steps.insert(0, step);
    }
    vec![nest]
}
