//! Built-in families of permutations, for any target.

use std::iter::{once, successors};

use clap::ValueEnum;
use lanewright_ir::{Carrier, Element, Lane, Question, Target};
use lanewright_request::{Request, SourceList};

use super::inputs::Item;
use crate::exit::Failure;
use crate::request_flags::{RequestFlags, choice};

/// The most masks of one length. More would never finish, and their keys would not fit in memory.
const MAX_MASKS: u64 = 100_000_000;

const MAX_LANES: i64 = 512;
const MAX_STRIDE: u32 = 4;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Family {
    /// The whole vector, and each group of lanes that divides it
    #[value(alias = "reversal", alias = "reverse")]
    Reversals,
    /// By every amount
    #[value(alias = "rotation", alias = "rotate")]
    Rotations,
    /// Every matrix that has the vector's lanes
    #[value(alias = "transpose")]
    Transposes,
    /// Of 2, 3 and 4 sources: whole, each vector of the result, and each part taken back out
    #[value(alias = "interleave")]
    Interleaves,
    /// Every start, at strides up to 4, of each power-of-two length and of as many lanes as fit
    #[value(alias = "slice")]
    Slices,
    /// Every mask over --sources sources; needs --lanes or --max-lanes
    Masks,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Families")]
pub struct FamilyFlags {
    /// Families to warm; needs --target
    #[arg(long, value_delimiter = ',', ignore_case = true, requires = "target")]
    family: Vec<Family>,
    /// Their types [default: --element, or i8,i16,i32,i64]
    #[arg(long, value_name = "TYPES", value_delimiter = ',', requires = "family")]
    #[arg(value_parser = choice::<Element>(), ignore_case = true, conflicts_with = "element")]
    elements: Vec<Element>,
    /// Their carriers, each for the types that it can hold [default: --carrier]
    #[arg(long, value_delimiter = ',', requires = "family")]
    #[arg(value_parser = choice::<Carrier>(), ignore_case = true, conflicts_with = "carrier")]
    carriers: Vec<Carrier>,
    /// The vectors' lengths [default: one register and two]
    #[arg(long, value_name = "N", value_delimiter = ',', requires = "family")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_LANES))]
    lanes: Vec<u32>,
    /// Every length from 1 to this
    #[arg(long, value_name = "N", requires = "family", conflicts_with = "lanes")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_LANES))]
    max_lanes: Option<u32>,
    /// Let masks have don't-care lanes
    #[arg(long, requires = "family")]
    dont_care: bool,
    /// Let masks have zero lanes
    #[arg(long, requires = "family")]
    zeros: bool,
}

/// One permutation of a family.
struct Member {
    mask: Vec<Lane>,
    sources: SourceList,
}

type Members = Box<dyn Iterator<Item = Member>>;

impl FamilyFlags {
    pub fn is_empty(&self) -> bool {
        self.family.is_empty()
    }

    pub fn check(&self, flags: &RequestFlags) -> Result<(), Failure> {
        if self.is_empty() {
            return Ok(());
        }
        let templates = self.templates(flags)?;
        templates.iter().try_for_each(|template| Question::try_from(template).map(drop))?;
        if !self.family.contains(&Family::Masks) {
            return Ok(());
        }
        let Some(lanes) = self.lanes.iter().copied().chain(self.max_lanes).max() else {
            return Err(Failure::bad_input("--family masks needs --lanes or --max-lanes"));
        };
        let choices = self.choices(&templates[0], lanes).len() as u64;
        if choices.checked_pow(lanes).is_none_or(|masks| masks > MAX_MASKS) {
            let cause = format!("there are {choices}^{lanes} such masks; the limit is {MAX_MASKS}");
            return Err(Failure::bad_input(cause));
        }
        Ok(())
    }

    /// A request for each type and carrier, with the flags' other fields and a mask to be replaced.
    fn templates(&self, flags: &RequestFlags) -> Result<Vec<Request>, Failure> {
        let elements = match (self.elements.as_slice(), flags.element) {
            ([], None) => vec![Element::I8, Element::I16, Element::I32, Element::I64],
            (listed, single) => listed.iter().copied().chain(single).collect(),
        };
        let carriers: Vec<_> = match self.carriers.as_slice() {
            [] => vec![flags.carrier],
            listed => listed.iter().copied().map(Some).collect(),
        };
        let mut templates = Vec::new();
        for element in elements {
            for &carrier in &carriers {
                let mut flags = RequestFlags { element: Some(element), carrier, ..flags.clone() };
                (flags.mask, flags.shape) = (Some(vec![Lane::Any; 2]), None);
                flags.results.clear();
                templates.push(flags.request()?);
            }
        }
        let fits = |request: &Request| {
            let valid = target(request).map_or(&[][..], |target| target.carriers(request.element));
            request.carrier.iter().chain(&request.result_carrier).all(|used| valid.contains(used))
        };
        // If none fits, all stay, so that checking them gives the reason.
        if templates.iter().any(fits) {
            templates.retain(fits);
        }
        Ok(templates)
    }

    pub fn items(&self, flags: &RequestFlags) -> impl Iterator<Item = Item> {
        let templates = if self.is_empty() { None } else { self.templates(flags).ok() };
        templates.into_iter().flatten().flat_map(move |template| {
            let lengths = self.lengths(&template).into_iter();
            let pairs =
                lengths.flat_map(|lanes| self.family.iter().map(move |&kind| (kind, lanes)));
            pairs.flat_map(move |(family, lanes)| self.requests(family, template.clone(), lanes))
        })
    }

    fn lengths(&self, template: &Request) -> Vec<u32> {
        match (self.lanes.as_slice(), self.max_lanes, target(template)) {
            ([], Some(most), _) => (1..=most).collect(),
            ([], None, Some(target)) => {
                let lanes = (target.register_bytes() / target.lane_bytes(template.element)) as u32;
                vec![lanes, 2 * lanes]
            }
            (listed, ..) => listed.to_vec(),
        }
    }

    fn requests(
        &self,
        family: Family,
        mut template: Request,
        lanes: u32,
    ) -> impl Iterator<Item = Item> + use<> {
        let members = match family {
            Family::Reversals => reversals(lanes),
            Family::Rotations => rotations(lanes),
            Family::Transposes => transposes(lanes),
            Family::Interleaves => interleaves(lanes),
            Family::Slices => slices(lanes),
            Family::Masks => masks(lanes, self.choices(&template, lanes), template.sources.clone()),
        };
        let has_lanes = template.source_lanes.is_some() || template.listed_sources().is_some();
        if family != Family::Masks || !has_lanes {
            template.source_lanes = Some(lanes);
        }
        let name = family.to_possible_value().expect("no family is hidden").get_name().to_owned();
        members.map(move |Member { mask, sources }| {
            let numbers: Vec<i64> = mask.iter().map(|lane| lane.number()).collect();
            let origin = format!("{name} of {}x{lanes}, {numbers:?}", template.element);
            let mut request = template.clone();
            (request.mask, request.sources) = (Some(mask), Some(sources));
            Item { origin, request: Ok(request), is_written: false }
        })
    }

    /// What a lane of a mask may take.
    fn choices(&self, template: &Request, lanes: u32) -> Vec<Lane> {
        let each = template.source_lanes.unwrap_or(lanes);
        let given = match &template.sources {
            Some(SourceList::Each(sources)) => {
                sources.iter().map(|source| source.lanes).fold(0, u32::saturating_add)
            }
            Some(SourceList::Count(count)) => each.saturating_mul(*count),
            None => each,
        };
        let others = [self.dont_care.then_some(Lane::Any), self.zeros.then_some(Lane::Zero)];
        (0..given).map(Lane::Source).chain(others.into_iter().flatten()).collect()
    }
}

fn target(request: &Request) -> Option<Target> {
    request.machine().ok()
}

fn member(sources: u32, lanes: u32, source_of: impl Fn(u32) -> u32) -> Member {
    Member {
        mask: (0..lanes).map(source_of).map(Lane::Source).collect(),
        sources: SourceList::Count(sources),
    }
}

/// Those from 2 up to the number itself.
fn divisors(number: u32) -> impl Iterator<Item = u32> {
    (2..=number).filter(move |&divisor| number.is_multiple_of(divisor))
}

fn reversals(lanes: u32) -> Members {
    let reversal = move |group| member(1, lanes, |i| i / group * group + group - 1 - i % group);
    Box::new(divisors(lanes).map(reversal))
}

fn rotations(lanes: u32) -> Members {
    Box::new((1..lanes).map(move |by| member(1, lanes, |i| (i + by) % lanes)))
}

fn transposes(lanes: u32) -> Members {
    let transpose = move |rows| member(1, lanes, |i| i % rows * (lanes / rows) + i / rows);
    Box::new(divisors(lanes).filter(move |&rows| rows < lanes).map(transpose))
}

fn interleaves(lanes: u32) -> Members {
    Box::new((2..=MAX_STRIDE).flat_map(move |ways| {
        let woven = move |i| i % ways * lanes + i / ways;
        let parts = (0..ways).flat_map(move |part| {
            let piece = member(ways, lanes, |i| woven(part * lanes + i));
            [piece, member(ways, lanes, |i| i * ways + part)]
        });
        once(member(ways, ways * lanes, woven)).chain(parts)
    }))
}

fn slices(lanes: u32) -> Members {
    let starts = (1..=MAX_STRIDE).flat_map(move |stride| (0..lanes).map(move |at| (at, stride)));
    Box::new(starts.flat_map(move |(start, stride)| {
        let most = (lanes - start).div_ceil(stride);
        let powers = successors(Some(1), |count| Some(2 * count));
        let counts = powers.take_while(move |&count| count < most).chain([most]);
        counts.map(move |count| member(1, count, |i| start + i * stride))
    }))
}

fn masks(lanes: u32, choices: Vec<Lane>, sources: Option<SourceList>) -> Members {
    let sources = sources.unwrap_or(SourceList::Count(1));
    let base = choices.len() as u64;
    Box::new((0..base.pow(lanes)).map(move |number| {
        let digit = |place| choices[(number / base.pow(place) % base) as usize];
        Member { mask: (0..lanes).rev().map(digit).collect(), sources: sources.clone() }
    }))
}
