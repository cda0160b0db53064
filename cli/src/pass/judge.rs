//! Compiles each version of a function, and says which is clearly better than the original.
//!
//! A version that a tool refuses loses, so a fault here only leaves code as it was.

use std::collections::{HashMap, HashSet};
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::assembly::{Excerpt, excerpt};

/// Models are rough, so each must show at least this gain.
const CLEAR_GAIN: f64 = 1.15;
const TRIPS: u32 = 40;

#[derive(Deserialize)]
pub struct Versions {
    /// Each is a module of one function.
    versions: Vec<String>,
    /// The first entrant of each is the code as it is.
    contests: Vec<Vec<Entrant>>,
}

/// The code around one marker in one version, which does `work` on each trip.
#[derive(Deserialize)]
struct Entrant {
    version: usize,
    marker: u32,
    work: f64,
}

#[derive(Serialize)]
pub struct Outcome {
    winner: usize,
    figures: String,
}

pub struct Judge<'a> {
    pub tools: &'a Path,
    pub triple: &'a str,
    pub models: &'a [String],
    pub for_size: bool,
}

/// Maps the items on a few threads.
fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let each = items
        .len()
        .div_ceil(std::thread::available_parallelism().map_or(1, usize::from).min(4))
        .max(1);
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            items.chunks(each).map(|items| scope.spawn(|| Vec::from_iter(items.iter().map(&work)))),
        );
        threads
            .into_iter()
            .flat_map(|thread| thread.join().expect("the work does not panic"))
            .collect()
    })
}

impl Judge<'_> {
    pub fn outcomes(&self, Versions { versions, contests }: &Versions) -> Vec<Outcome> {
        if self.for_size {
            let sizes = in_parallel(versions, |version| self.size(version));
            let scores = |contest: &Vec<Entrant>| {
                Vec::from_iter(contest.iter().map(|entrant| Some(vec![sizes[entrant.version]?])))
            };
            return contests.iter().map(|contest| self.decide(&scores(contest), "bytes")).collect();
        }
        let compiled =
            in_parallel(versions, |version| String::from_utf8(self.compile(version, "asm")?).ok());
        let excerpt_of =
            |entrant: &Entrant| excerpt(compiled[entrant.version].as_ref()?, entrant.marker);
        let excerpts =
            HashSet::<Excerpt>::from_iter(contests.iter().flatten().filter_map(excerpt_of));
        let by_model = in_parallel(self.models, |model| {
            [true, false]
                .into_iter()
                .flat_map(|is_loop| self.cycles(model, &excerpts, is_loop))
                .flatten()
                .collect::<HashMap<_, _>>()
        });
        let decide = |contest: &Vec<Entrant>| {
            let most_work = contest.iter().map(|entrant| entrant.work).fold(0.0, f64::max);
            let original = excerpt_of(&contest[0]);
            let score = |entrant: &Entrant| {
                let (own, original) = (excerpt_of(entrant)?, original.as_ref()?);
                // Code that runs once is often cold, so it must not grow either.
                let is_fair = own.is_loop == original.is_loop
                    && (own.is_loop || own.code.lines().count() <= original.code.lines().count());
                by_model
                    .iter()
                    .map(|cycles| {
                        Some(cycles.get(&own).filter(|_| is_fair)? * most_work / entrant.work)
                    })
                    .collect()
            };
            self.decide(
                &Vec::from_iter(contest.iter().map(score)),
                &format!("cycles on {}", self.models[0]),
            )
        };
        contests.iter().map(decide).collect()
    }

    /// Each entrant has a cost by each model, unless it could not be measured.
    fn decide(&self, scores: &[Option<Vec<f64>>], unit: &str) -> Outcome {
        let unmeasured =
            || Outcome { winner: 0, figures: "LLVM could not measure the code".to_owned() };
        let Some(before) = &scores[0] else { return unmeasured() };
        let rate = |(entrant, after): (usize, &Option<Vec<f64>>)| {
            let gains = Vec::from_iter(
                before.iter().zip(after.as_ref()?).map(|(before, after)| before / after),
            );
            let mean = gains.iter().product::<f64>().powf(1.0 / gains.len() as f64);
            let is_clear = if self.for_size {
                mean > 1.0
            } else {
                gains.iter().all(|&gain| gain >= CLEAR_GAIN)
            };
            Some((is_clear, mean, entrant, after.as_ref()?[0]))
        };
        let rated = scores.iter().enumerate().skip(1).rev().filter_map(rate);
        let Some((is_clear, _, entrant, after)) =
            rated.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
        else {
            return unmeasured();
        };
        let digits = usize::from(!self.for_size);
        let figures = format!("{:.digits$} -> {after:.digits$} {unit}", before[0]);
        if is_clear {
            Outcome { winner: entrant, figures }
        } else {
            Outcome { winner: 0, figures: figures + " is no clear gain" }
        }
    }

    fn run(&self, tool: &str, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
        let mut file = tempfile::tempfile().ok()?;
        file.write_all(input).and_then(|()| file.rewind()).ok()?;
        let output = Command::new(self.tools.join(tool))
            .args(arguments)
            .stdin(file)
            .stderr(Stdio::null())
            .output()
            .ok()?;
        output.status.success().then_some(output.stdout)
    }

    fn compile(&self, module: &str, kind: &str) -> Option<Vec<u8>> {
        self.run("llc", &["-O3", "-relocation-model=pic", "-filetype", kind], module.as_bytes())
    }

    /// Code and constants together.
    fn size(&self, module: &str) -> Option<f64> {
        let table =
            String::from_utf8(self.run("llvm-size", &["-"], &self.compile(module, "obj")?)?)
                .ok()?;
        table.lines().nth(1)?.split_whitespace().next()?.parse().ok()
    }

    /// The cycles of one trip of each loop, or else of one run of the other excerpts.
    fn cycles<'a>(
        &self,
        model: &str,
        all: &'a HashSet<Excerpt>,
        is_loop: bool,
    ) -> Option<Vec<(&'a Excerpt, f64)>> {
        let excerpts =
            Vec::from_iter(all.iter().filter(|it| it.is_loop == is_loop && !it.code.is_empty()));
        excerpts.first()?;
        let input: String = excerpts
            .iter()
            .map(|it| format!("# LLVM-MCA-BEGIN\n{}# LLVM-MCA-END\n", it.code))
            .collect();
        let trips = if is_loop { TRIPS } else { 1 };
        let options = [
            format!("-mtriple={}", self.triple),
            format!("-mcpu={model}"),
            format!("-iterations={trips}"),
        ];
        let views = ["-instruction-info=0", "-resource-pressure=0"];
        let report = self.run(
            "llvm-mca",
            &[&options.each_ref().map(String::as_str)[..], &views].concat(),
            input.as_bytes(),
        )?;
        let totals = std::str::from_utf8(&report)
            .ok()?
            .lines()
            .filter_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok());
        let cycles = Vec::from_iter(totals.map(|total| total / f64::from(trips)));
        (cycles.len() == excerpts.len()).then(|| excerpts.into_iter().zip(cycles).collect())
    }
}
