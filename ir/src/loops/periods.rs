//! The same loops with more in each trip, or with less.

use super::{Address, Loops, Nest};
use crate::{Carrier, Circuit, Lane, MAX_REGISTERS, Value};

impl Loops {
    /// With two periods in each body that has an odd number of registers. Instructions come in
    /// pairs that give a low and a high half, and such a body leaves one of some pair unused.
    pub fn doubled(&self) -> Option<Self> {
        self.has_only_masks().then_some(())?;
        let pays = |nest: &Nest| {
            let sizes = [nest.loads.len(), nest.stores.len()];
            !nest.counts.is_empty()
                && sizes.iter().all(|size| 2 * size <= MAX_REGISTERS)
                && sizes.contains(&3)
        };
        let nests = self
            .nests
            .iter()
            .flat_map(|nest| if pays(nest) { nest.doubled() } else { vec![nest.clone()] });
        self.nests.iter().any(pays).then(|| Self { nests: nests.collect(), ..self.clone() })
    }

    /// The loops that code is made from, and their circuits, if some loop does not change what its
    /// body loads. That body runs outside the loop, which then only copies its result.
    pub fn hoisted(&self, bodies: &[&Circuit]) -> Option<(Self, Vec<Circuit>)> {
        self.has_only_masks().then_some(())?;
        let (mut nests, mut circuits) = (Vec::new(), Vec::new());
        for (nest, &circuit) in self.nests.iter().zip(bodies) {
            let problem = nest.body.problem();
            let may_copy = circuit.ops() > 0
                && [problem.source_carrier, problem.result_carrier] == [Carrier::Vector; 2];
            circuits.push(circuit.clone());
            match nest.hoisted().filter(|_| may_copy) {
                Some(both) => {
                    circuits.push(Circuit {
                        nodes: Vec::new(),
                        outputs: (0..nest.stores.len()).map(Value::Input).collect(),
                    });
                    nests.extend(both);
                }
                None => nests.push(nest.clone()),
            }
        }
        (nests.len() > self.nests.len()).then(|| (Self { nests, ..self.clone() }, circuits))
    }
}

impl Nest {
    /// The pairs of trips of the innermost loop, and then an odd trip.
    fn doubled(&self) -> Vec<Self> {
        let (inner, lanes) = (self.counts.len() - 1, self.lanes() as u32);
        let count = self.counts[inner];
        // On that trip, in a loop whose trips are `pace` times as long, or in none.
        let moved = |addresses: &[Address], trip: usize, pace: Option<i64>| {
            Vec::from_iter(addresses.iter().map(|address| {
                let step = address.steps[inner];
                let steps = address.steps[..inner]
                    .iter()
                    .copied()
                    .chain(pace.map(|pace| pace * step))
                    .collect();
                Address {
                    register: address.register.strict_add_signed((step * trip as i64) as isize),
                    steps,
                    ..*address
                }
            }))
        };
        let pace = (count >= 4).then_some(2);
        let both = |addresses| [moved(addresses, 0, pace), moved(addresses, 1, pace)].concat();
        let (loads, mask) = (both(&self.loads), &self.body.masks()[0]);
        let on_trip = |first: usize| {
            let loads = &loads;
            mask.iter().map(move |&lane| {
                let Lane::Source(index) = lane else { return lane };
                let load = loads
                    .iter()
                    .take_while(|&it| *it != loads[first + (index / lanes) as usize])
                    .count();
                Lane::Source(load as u32 * lanes + index % lanes)
            })
        };
        let masks = on_trip(0).chain(on_trip(self.loads.len())).collect();
        let outer = || self.counts[..inner].to_vec();
        let pairs = self.with(
            [outer(), Vec::from_iter(pace.map(|_| count / 2))].concat(),
            loads,
            masks,
            both(&self.stores),
        );
        let odd = (count % 2 == 1).then(|| {
            self.with(
                outer(),
                moved(&self.loads, count - 1, None),
                mask.clone(),
                moved(&self.stores, count - 1, None),
            )
        });
        [pairs].into_iter().chain(odd).collect()
    }

    fn hoisted(&self) -> Option<[Self; 2]> {
        let moves = |level: &usize| self.loads.iter().any(|load| load.steps[*level] != 0);
        let moving = Vec::from_iter((0..self.counts.len()).filter(moves));
        (moving.len() < self.counts.len()).then_some(())?;
        let outside = |addresses: &[Address]| {
            Vec::from_iter(addresses.iter().map(|it| Address {
                steps: moving.iter().map(|&level| it.steps[level]).collect(),
                ..*it
            }))
        };
        let once = Self {
            counts: moving.iter().map(|&level| self.counts[level]).collect(),
            loads: outside(&self.loads),
            stores: outside(&self.stores),
            ..self.clone()
        };
        let first = |store: &Address| Address {
            steps: (0..self.counts.len())
                .map(|level| store.steps[level] * i64::from(moves(&level)))
                .collect(),
            ..*store
        };
        let identity = (0..self.stores.len() * self.lanes()).map(|lane| Lane::Source(lane as u32));
        Some([
            once,
            self.with(
                self.counts.clone(),
                self.stores.iter().map(first).collect(),
                identity.collect(),
                self.stores.clone(),
            ),
        ])
    }
}
