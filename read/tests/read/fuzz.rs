use lanewright_ir::{Question, RequestFault};
use lanewright_read::{Language, read_text};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::{error, fused, items, options, sample, summaries};

const SPLINTERS: [&str; 24] = [
    "0",
    "-1",
    "65535",
    "99999999999999999999",
    "-9223372036854775808",
    "9223372036854775807",
    "é",
    "\u{a0}",
    "\"",
    "\\",
    "%",
    "#",
    "{",
    "}",
    "<",
    ">",
    "(",
    ")",
    "[",
    "]",
    ",",
    ":",
    "x",
    "\n",
];

const ALIASED: &str = "!e = i8\n!v = vector<2x!e>\n!w = !v\nvector.shuffle %a, %b [3, 0] : !v, !w";

fn mutate(text: &mut String, rng: &mut ChaCha8Rng) {
    let mut place = || text.floor_char_boundary(rng.random_range(0..=text.len()));
    let (start, other) = (place(), place());
    let reach = |from: usize, length| from..text.floor_char_boundary(from + length);
    let number = text[start..].find(|c: char| c.is_ascii_digit()).map(|at| reach(start + at, 1));
    let (range, new) = match rng.random_range(0..4) {
        0 => (reach(start, rng.random_range(1..12)), ""),
        1 => (reach(start, 0), &text[reach(other, rng.random_range(1..40))]),
        2 => (number.unwrap_or(0..0), *SPLINTERS[..6].choose(rng).unwrap()),
        _ => (reach(start, rng.random_range(0..2)), *SPLINTERS.choose(rng).unwrap()),
    };
    let new = new.to_owned();
    text.replace_range(range, &new);
}

/// `FUZZ_ROUNDS` sets a longer run.
#[test]
fn mutated_files_give_items_and_never_panic() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let halide = sample("pipelines.stmt");
    let halide = halide.lines().filter(|line| line.contains("ramp") || line.contains(".type =="));
    for (language, original) in [
        (Language::Llvm, sample("intrinsics.ll")),
        (Language::Mlir, sample("vectors.mlir")),
        (Language::Llvm, sample("matrix.ll").replace("%t = ", "")),
        (Language::Mlir, ALIASED.to_owned()),
        (Language::Loom, sample("vectors.loom")),
        (Language::Halide, halide.collect::<Vec<_>>().join("\n")),
        (
            Language::Json,
            "[\n{\"mask\": [1, 0]},\n{\"name\": \"n\", \"mask\": [null]}\n]".to_owned(),
        ),
        (Language::Masks, "3,2,1,0\n<1, u, 0> # note\n[0 z\n1]".to_owned()),
    ] {
        for seed in 0..rounds {
            let (mut rng, mut text) = (ChaCha8Rng::seed_from_u64(seed), original.clone());
            (0..rng.random_range(1..6)).for_each(|_| mutate(&mut text, &mut rng));
            let mut options = options();
            (options.language, options.fuse) =
                (rng.random::<bool>().then_some(language), rng.random());
            for item in read_text(&text, &options) {
                assert!((1..=text.lines().count()).contains(&item.line), "{text}");
                let refusal = item.request.and_then(|request| Question::try_from(&request)).err();
                let stray = refusal.is_some_and(|error| error.detail.contains("out of range"));
                assert!(!stray || item.operands.is_empty(), "a reader made a bad mask of {text}");
            }
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!("shuffle({}", "(".repeat(100_000));
    assert!(error(&items(&text)[0]).contains("nested over 200 deep"));
}

#[test]
fn a_small_file_cannot_ask_for_unbounded_lanes() {
    let line = |n| format!("%{} = vector.transpose %{n}, [0] : vector<65535xi8>\n", n + 1);
    let found = fused(&(0..1_000).map(line).collect::<String>());
    let last = found.last().unwrap();
    assert_eq!(
        (last.line, last.request.as_ref().unwrap_err().fault),
        (129, RequestFault::TooLarge)
    );
}

#[test]
fn one_name_may_stand_for_vectors_of_two_lengths() {
    let text = "%r = vector.shuffle<[1, 0]> %v : vector<2xi8>\n\
                %s = vector.shuffle<[2, 1, 0]> %v : vector<3xi8>";
    assert_eq!(summaries(&items(text)), ["1×2 i8 [1,0]", "1×3 i8 [2,1,0]"]);
}

#[test]
fn mutated_machine_code_gives_items_and_never_panics() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let mir = "name: f\n%1:_(<4 x s16>) = G_IMPLICIT_DEF\n%2:_(<2 x s16>) = G_SHUFFLE_VECTOR %0(<4 x s16>), %1, shufflemask(3, 4)";
    for machine in [
        serde_json::json!({"target": "aie2p"}),
        serde_json::json!({"target": "neon"}),
        serde_json::json!({"target": "sve", "vector_bits": 128}),
        serde_json::json!({"target": "x86", "cpu": "x86-64-v4"}),
    ] {
        let texts = crate::instructions::emitted(&machine, 5)
            .into_iter()
            .map(|(.., text)| text)
            .chain([mir.to_owned()]);
        for (original, seed) in
            texts.flat_map(|text| (0..rounds).map(move |seed| (text.clone(), seed)))
        {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let mut text = if rng.random() { original.replace("generated", "") } else { original };
            (0..rng.random_range(1..6)).for_each(|_| mutate(&mut text, &mut rng));
            for item in crate::read_for(machine.clone(), &text) {
                let refusal = item.request.and_then(|request| Question::try_from(&request)).err();
                assert!(
                    refusal.is_none_or(|error| !error.detail.contains("out of range")),
                    "a reader made a bad mask of {text}"
                );
            }
        }
    }
}
