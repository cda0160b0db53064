//! The layouts that are worth passing through on the way from a problem's sources to its results.

use std::collections::BTreeMap;

use lanewright_ir::{Byte, MAX_REGISTERS, Problem, whole_lane};

/// Most instructions of wide registers work on blocks of this many bytes.
const BLOCK_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    /// Each block of the results has its lanes, in an order that is easier to gather.
    SortedResults,
    /// Each block of the sources has its lanes in the order in which results take them.
    SortedSources,
    /// Whole blocks change places, so that no other step need cross blocks.
    Blocks,
    /// What each half of the sources gives, packed into few registers.
    Halves,
    /// Each result in two parts, which a select or an or then joins.
    Splits,
    /// Each result in lanes twice as wide, or each source.
    Widened,
    /// Every second, third or fourth lane, of the results or of the sources, side by side.
    Planes,
    /// The same for runs of lanes, with as many planes as the results or the sources have registers.
    CoarsePlanes,
    /// One plane of single lanes for each source register.
    Channels,
}

#[derive(PartialEq)]
pub(super) struct Midpoint {
    /// Its registers, as bytes of the sources.
    pub first: Vec<Byte>,
    /// The results, as bytes of its registers.
    pub second: Vec<Byte>,
}

/// A wanted lane: its place among the results, and among the sources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    to: usize,
    from: usize,
}

/// The place of each route's lane in a midpoint.
type Stops = Vec<usize>;

/// A problem in the widest lanes that it keeps whole.
struct Routes<'a> {
    problem: &'a Problem,
    size: usize,
    /// Lanes in a register.
    lanes: usize,
    all: Vec<Route>,
}

pub(super) fn midpoints(problem: &Problem, families: &[Family]) -> Vec<(Family, Midpoint)> {
    let routes = Routes::new(problem);
    let mut found: Vec<(Family, Midpoint)> = Vec::new();
    for (family, midpoint) in
        families.iter().flat_map(|&family| std::iter::repeat(family).zip(routes.midpoints(family)))
    {
        let fits = midpoint.first.len() <= MAX_REGISTERS * problem.target().register_bytes();
        if fits
            && midpoint.first != problem.bytes
            && midpoint.second != problem.bytes
            && found.iter().all(|(_, known)| *known != midpoint)
        {
            found.push((family, midpoint));
        }
    }
    found
}

impl<'a> Routes<'a> {
    fn new(problem: &'a Problem) -> Self {
        let width = problem.target().register_bytes();
        let in_lanes = |size: usize| {
            let lanes = problem.bytes.chunks(size).map(whole_lane).collect::<Option<Vec<_>>>()?;
            let route = |(to, lane)| {
                if let Byte::Source(from) = lane {
                    Some(Route { to, from: from as usize / size })
                } else {
                    None
                }
            };
            Some(Self {
                problem,
                size,
                lanes: width / size,
                all: lanes.into_iter().enumerate().filter_map(route).collect(),
            })
        };
        [8, 4, 2, 1]
            .into_iter()
            .filter(|&size| size < width)
            .find_map(in_lanes)
            .expect("a byte is a whole lane")
    }

    fn midpoints(&self, family: Family) -> Vec<Midpoint> {
        let stops = match family {
            Family::SortedResults => {
                self.blocks().flat_map(|block| self.sorted_results(block)).collect()
            }
            Family::SortedSources => {
                self.blocks().flat_map(|block| self.sorted_sources(block)).collect()
            }
            Family::Blocks => self.regrouped_blocks(),
            Family::Halves => self.halves(),
            Family::Planes => self.planes(),
            Family::Channels => {
                Vec::from_iter(self.dealt(|route| route.from, self.problem.source_registers, 1))
            }
            Family::CoarsePlanes => self.coarse_planes(),
            Family::Splits => return self.splits(),
            Family::Widened => return self.widened(),
        };
        stops.iter().filter_map(|stops| self.by_way_of(stops)).collect()
    }

    /// `None` if two lanes would share a place.
    fn by_way_of(&self, stops: &Stops) -> Option<Midpoint> {
        let (size, registers) = (self.size, stops.iter().max()? / self.lanes + 1);
        let mut midpoint = Midpoint {
            first: vec![Byte::Any; registers * self.lanes * size],
            second: self.problem.bytes.clone(),
        };
        for (route, stop) in self.all.iter().zip(stops) {
            for byte in
                (0..size).filter(|byte| self.problem.bytes[route.to * size + byte] != Byte::Any)
            {
                let (wanted, held) = (
                    self.problem.bytes[route.to * size + byte],
                    &mut midpoint.first[stop * size + byte],
                );
                if ![Byte::Any, wanted].contains(&std::mem::replace(held, wanted)) {
                    return None;
                }
                midpoint.second[route.to * size + byte] = Byte::Source((stop * size + byte) as u32);
            }
        }
        Some(midpoint)
    }

    fn stops(&self, stop: impl Fn(Route) -> usize) -> Stops {
        self.all.iter().copied().map(stop).collect()
    }

    /// Numbers the distinct keys of each group in order. Gives each route's number.
    fn ranks<K: Ord>(&self, group_and_key: impl Fn(Route) -> (usize, K)) -> Vec<usize> {
        let mut ranks =
            BTreeMap::from_iter(self.all.iter().map(|&route| (group_and_key(route), 0)));
        let mut last = None;
        for ((group, _), rank) in &mut ranks {
            *rank = last.filter(|(earlier, _)| earlier == group).map_or(0, |(_, rank)| rank + 1);
            last = Some((*group, *rank));
        }
        self.stops(|route| ranks[&group_and_key(route)])
    }

    /// The lanes in a block.
    fn block(&self) -> usize {
        self.lanes.min(BLOCK_BYTES / self.size)
    }

    /// The spans that a lookup may reach over, in lanes.
    fn blocks(&self) -> impl Iterator<Item = usize> {
        let mut blocks = vec![self.block() / 2, self.block(), self.lanes];
        blocks.dedup();
        blocks.into_iter().filter(|&block| block > 2)
    }

    fn placed(
        &self,
        ranks: Vec<usize>,
        stop: impl Fn(Route, usize) -> Option<usize>,
    ) -> Option<Stops> {
        self.all.iter().zip(ranks).map(|(&route, rank)| stop(route, rank)).collect()
    }

    fn sorted_results(&self, block: usize) -> Vec<Stops> {
        let start = |route: Route| route.to / block * block;
        let in_units = |unit: usize| {
            let ranks = self.ranks(|route| (start(route), route.from / unit));
            self.placed(ranks, |route, rank| {
                (rank * unit < block).then(|| start(route) + rank * unit + route.from % unit)
            })
        };
        let by_place = self.ranks(|route| (start(route), (route.from % self.lanes, route.from)));
        let mut all =
            Vec::from_iter([1, 2, 4].into_iter().filter(|&unit| unit < block).filter_map(in_units));
        all.extend(self.placed(by_place, |route, rank| Some(start(route) + rank)));
        all.push(self.stops(|route| start(route) + route.from % block));
        all
    }

    fn sorted_sources(&self, block: usize) -> Vec<Stops> {
        let start = |route: Route| route.from / block * block;
        let first_use =
            BTreeMap::from_iter(self.all.iter().rev().map(|route| (route.from, route.to)));
        let in_units = |unit: usize| {
            let ranks = self.ranks(|route| (start(route), first_use[&route.from] / unit));
            self.placed(ranks, |route, rank| {
                (rank * unit < block)
                    .then(|| start(route) + rank * unit + first_use[&route.from] % unit)
            })
        };
        let by_place = self.ranks(|route| {
            (start(route), (first_use[&route.from] % self.lanes, first_use[&route.from]))
        });
        let mut all =
            Vec::from_iter([1, 2, 4].into_iter().filter(|&unit| unit < block).filter_map(in_units));
        all.extend(self.placed(by_place, |route, rank| Some(start(route) + rank)));
        all.push(self.stops(|route| start(route) + route.to % block));
        all
    }

    fn regrouped_blocks(&self) -> Vec<Stops> {
        let block = self.block();
        let side = |lane: usize| lane % self.lanes / block;
        // The blocks at one end of the routes move to the side on which the other end is.
        let regroup = |ends: fn(Route) -> [usize; 2]| {
            let ranks = self.ranks(|route| (side(ends(route)[1]), ends(route)[0] / block));
            self.placed(ranks, |route, rank| {
                Some(rank * self.lanes + side(ends(route)[1]) * block + ends(route)[0] % block)
            })
        };
        let both =
            [regroup(|route| [route.to, route.from]), regroup(|route| [route.from, route.to])];
        both.into_iter().flatten().filter(|_| block < self.lanes).collect()
    }

    fn halves(&self) -> Vec<Stops> {
        let (sources, lanes) = (self.problem.source_registers, self.lanes);
        let cuts: [&dyn Fn(usize) -> bool; 3] =
            [&|source| 2 * source >= sources, &|source| source % 2 == 1, &|source| source == 0];
        let cuts = &cuts[..match sources {
            0 | 1 => 0,
            2 => 1,
            3 => 3,
            _ => 2,
        }];
        let each = |cut: &&dyn Fn(usize) -> bool| {
            [(true, true), (true, false), (false, true)].map(|(in_place, passes)| {
                let is_alone = |side: bool| {
                    passes && (0..sources).filter(|&source| cut(source) == side).count() == 1
                };
                self.packed(&|route| cut(route.from / lanes), in_place, &is_alone)
            })
        };
        cuts.iter().flat_map(each).collect()
    }

    /// Puts the part of each result that is on each side in the first register that has room: with
    /// its lanes in place, or else side by side. A side that `passes` is one source, and stays as it is.
    fn packed(
        &self,
        side: &dyn Fn(Route) -> bool,
        in_place: bool,
        passes: &dyn Fn(bool) -> bool,
    ) -> Stops {
        let mut parts: BTreeMap<(bool, usize), Vec<usize>> = BTreeMap::new();
        for (number, &route) in self.all.iter().enumerate() {
            parts.entry((side(route), route.to / self.lanes)).or_default().push(number);
        }
        let mut registers: Vec<(bool, Vec<Option<usize>>)> = Vec::new();
        let mut stops = vec![0; self.all.len()];
        for ((side, _), part) in parts {
            let fill = |mut held: Vec<Option<usize>>| {
                let mut place = |&number: &usize| {
                    let Route { to, from } = self.all[number];
                    let at = match (passes(side), in_place) {
                        (true, _) => from % self.lanes,
                        (false, true) => to % self.lanes,
                        (false, false) => {
                            held.iter().position(|&lane| lane.is_none_or(|lane| lane == from))?
                        }
                    };
                    held[at].replace(from).is_none_or(|old| old == from).then_some(at)
                };
                Some((part.iter().map(&mut place).collect::<Option<Vec<_>>>()?, held))
            };
            registers.push((side, vec![None; self.lanes]));
            let rooms = registers.iter().enumerate().filter(|(_, (own, _))| *own == side);
            let (register, (places, held)) = rooms
                .into_iter()
                .find_map(|(at, (_, held))| Some((at, fill(held.clone())?)))
                .expect("an empty register has room");
            registers[register].1 = held;
            registers.pop_if(|(_, held)| held.iter().all(Option::is_none));
            part.iter()
                .zip(places)
                .for_each(|(&number, at)| stops[number] = register * self.lanes + at);
        }
        stops
    }

    fn splits(&self) -> Vec<Midpoint> {
        let (lanes, block) = (self.lanes, self.block());
        let distance = |route: Route| {
            (route.from / lanes, (route.from % lanes).wrapping_sub(route.to % lanes))
        };
        let count = |route: &&Route| {
            self.all.iter().filter(|&&other| distance(other) == distance(**route)).count()
        };
        let commonest = self.all.iter().max_by_key(count).map(|&route| distance(route));
        let tests: [&dyn Fn(Route) -> bool; 7] = [
            &|route| 2 * (route.from / lanes) >= self.problem.source_registers,
            &|route| route.from % lanes / block != route.to % lanes / block,
            &|route| (route.from ^ route.to) & 1 == 1,
            &|route| route.to & 1 == 1,
            &|route| route.from & 1 == 1,
            &|route| route.from % lanes >= lanes / 2,
            &|route| Some(distance(route)) == commonest,
        ];
        let mut all = Vec::from_iter(self.by_way_of(&self.stops(|route| route.to)));
        for test in tests
            .into_iter()
            .filter(|test| self.all.iter().any(|&route| test(route) != test(self.all[0])))
        {
            let stops = self.stops(|route| {
                (route.to / lanes * 2 + usize::from(test(route))) * lanes + route.to % lanes
            });
            let Some(plain) = self.by_way_of(&stops) else { continue };
            let width = lanes * self.size;
            let mut cleared = plain.first.clone();
            cleared.resize(2 * self.problem.bytes.len(), Byte::Any);
            for (at, byte) in cleared.iter_mut().enumerate() {
                if *byte == Byte::Any
                    && self.problem.bytes[at / width / 2 * width + at % width] != Byte::Any
                {
                    *byte = Byte::Zero;
                }
            }
            all.extend([Midpoint { first: cleared, second: plain.second.clone() }, plain]);
        }
        all
    }

    /// The layouts that an unpack or a pack starts from, or that an unpack or a shift leaves.
    fn widened(&self) -> Vec<Midpoint> {
        let (lanes, block) = (self.lanes, self.block());
        let (half, local) = (block / 2, |lane: usize| lane % block);
        let pair = |lane: usize, which: usize, at: usize| {
            (lane / lanes * 2 + which) * lanes + lane % lanes - local(lane) + at
        };
        let spread = |lane: usize, offset: usize| {
            pair(lane, local(lane) / half, local(lane) % half * 2 + offset)
        };
        let packing =
            self.by_way_of(&self.stops(|route| spread(route.to, 0))).map(|mut midpoint| {
                for at in (0..midpoint.first.len()).step_by(2 * self.size) {
                    if midpoint.first[at..at + self.size].iter().any(|&byte| byte != Byte::Any) {
                        midpoint.first[at + self.size..][..self.size].fill(Byte::Zero);
                    }
                }
                midpoint
            });
        let others = [
            self.stops(|route| pair(route.to, route.to & 1, local(route.to) / 2)),
            self.stops(|route| spread(route.from, route.to & 1)),
            self.stops(|route| {
                pair(route.from, (route.from ^ route.to) & 1, local(route.from) & !1 | route.to & 1)
            }),
            self.stops(|route| route.to & !1 | route.from & 1),
        ];
        let has_zeros = self.problem.bytes.contains(&Byte::Zero);
        others
            .iter()
            .filter_map(|stops| self.by_way_of(stops))
            .chain(packing.filter(|_| self.size <= 2 && !has_zeros))
            .collect()
    }

    /// Deals the lanes at one end of the routes, a `run` at a time, into so many planes.
    fn dealt(&self, end: fn(Route) -> usize, ways: usize, run: usize) -> Option<Stops> {
        let place = |route: Route| end(route) / run / ways * run + end(route) % run;
        let length = self.all.iter().map(|&route| place(route) + 1).max().unwrap_or(1);
        let length = if length > self.lanes {
            length.next_multiple_of(self.lanes)
        } else {
            length.next_power_of_two()
        };
        self.placed(self.ranks(|route| (0, end(route) / run % ways)), |route, plane| {
            Some(plane * length + place(route))
        })
    }

    fn planes(&self) -> Vec<Stops> {
        [3, 4, 2]
            .into_iter()
            .flat_map(|ways| {
                [self.dealt(|route| route.to, ways, 1), self.dealt(|route| route.from, ways, 1)]
            })
            .flatten()
            .collect()
    }

    fn coarse_planes(&self) -> Vec<Stops> {
        type End = fn(Route) -> usize;
        let ends: [(End, usize); 2] = [
            (|route| route.to, self.problem.results().len()),
            (|route| route.from, self.problem.source_registers),
        ];
        let runs = (0..self.lanes.ilog2()).map(|power| 1 << power);
        let each = |run| {
            ends.into_iter().flat_map(move |(end, registers)| {
                (2..=registers)
                    .filter(move |ways| registers % ways == 0)
                    .map(move |ways| (end, ways, run))
            })
        };
        runs.flat_map(each).filter_map(|(end, ways, run)| self.dealt(end, ways, run)).collect()
    }
}
