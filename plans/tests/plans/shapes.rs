use lanewright_ir::{Lane, Question, RequestFault};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::{question, try_question};

const LANES: usize = 12;
const SOURCES: usize = 3;

/// An expression, and its mask worked out on lists with no simplification.
type Drawn = (String, Vec<i64>);

fn divisor(rng: &mut ChaCha8Rng, of: usize) -> usize {
    let divisors: Vec<usize> = (1..=of).filter(|d| of.is_multiple_of(*d)).collect();
    divisors[rng.random_range(0..divisors.len())]
}

fn permuted(x: &[i64], dims: [usize; 3], axes: [usize; 3]) -> Vec<i64> {
    let mut mask = Vec::new();
    let mut at = [0; 3];
    for a in 0..dims[axes[0]] {
        for b in 0..dims[axes[1]] {
            for c in 0..dims[axes[2]] {
                (at[axes[0]], at[axes[1]], at[axes[2]]) = (a, b, c);
                mask.push(x[(at[0] * dims[1] + at[1]) * dims[2] + at[2]]);
            }
        }
    }
    mask
}

fn draw_joined(rng: &mut ChaCha8Rng, depth: usize, (text, x): Drawn) -> Drawn {
    let (other, y) = draw(rng, depth);
    if x.len() == y.len() && rng.random() {
        let mask = x.iter().zip(&y).flat_map(|(&a, &b)| [a, b]).collect();
        return (format!("interleave({text}, {other})"), mask);
    }
    (format!("concat({text}, {other})"), [x, y].concat())
}

pub fn draw(rng: &mut ChaCha8Rng, depth: usize) -> Drawn {
    if depth == 0 {
        let source = rng.random_range(0..SOURCES);
        let lanes = (source * LANES..(source + 1) * LANES).map(|lane| lane as i64);
        return (format!("src{source}"), lanes.collect());
    }
    let (text, x) = draw(rng, depth - 1);
    let n = x.len();
    let (lane, factor) = (rng.random_range(0..n), divisor(rng, n));
    match rng.random_range(0..14) {
        0..3 => draw_joined(rng, depth - 1, (text, x)),
        3 | 4 => (format!("reverse({text})"), x.into_iter().rev().collect()),
        5 => (format!("rotate({text}, {lane})"), [&x[lane..], &x[..lane]].concat()),
        6 => (format!("broadcast({text}, {lane}, 6)"), vec![x[lane]; 6]),
        7 => (format!("zext({text}, 2)"), x.into_iter().flat_map(|a| [a, -2]).collect()),
        8 => {
            let mask = x.into_iter().skip(lane % factor).step_by(factor).collect();
            (format!("deinterleave({text}, {factor}, {})", lane % factor), mask)
        }
        9 | 10 => {
            let mask = permuted(&x, [1, factor, n / factor], [0, 2, 1]);
            (format!("transpose({text}, {factor}, {})", n / factor), mask)
        }
        11 => {
            let middle = divisor(rng, n / factor);
            let (dims, mut axes) = ([factor, middle, n / factor / middle], [0, 1, 2]);
            axes.shuffle(rng);
            (format!("permute({text}, {dims:?}, {axes:?})"), permuted(&x, dims, axes))
        }
        12 => {
            let stride = rng.random_range(-3..=3);
            let lanes = (0..LANES as i64).map(|step| lane as i64 + step * stride);
            let mask: Vec<i64> = lanes.map_while(|at| x.get(at as usize).copied()).collect();
            (format!("slice({text}, {lane}, {stride}, {})", mask.len()), mask)
        }
        _ => {
            let indices: Vec<i64> = (0..LANES).map(|_| rng.random_range(-2..n as i64)).collect();
            let mask = indices.iter().map(|&at| if at < 0 { at } else { x[at as usize] }).collect();
            (format!("gather({text}, {indices:?})"), mask)
        }
    }
}

fn ask(field: &str, value: serde_json::Value) -> Question {
    question(json!({"element": "i8", "source_lanes": LANES, "sources": SOURCES, field: value}))
}

fn numbers(question: &Question) -> Vec<i64> {
    question.masks()[0].iter().map(|lane| lane.number()).collect()
}

#[test]
fn every_shape_has_the_lanes_and_key_of_its_plain_mask() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for round in 0..4000 {
        let (text, mask) = draw(&mut rng, round % 5);
        let (shaped, plain) = (ask("shape", json!(text)), ask("mask", json!(mask)));
        assert_eq!(numbers(&shaped), mask, "{text}");
        assert_eq!(shaped.problem().key(), plain.problem().key(), "{text}");
        for name in [shaped.shape(), plain.shape()].into_iter().flatten() {
            let again = numbers(&ask("shape", json!(name.expression)));
            assert_eq!(again.len(), mask.len(), "{text} became {}", name.expression);
            let agrees = mask.iter().zip(again).all(|(&wanted, got)| wanted == -1 || wanted == got);
            assert!(agrees, "{text} became {}", name.expression);
        }
    }
}

#[test]
fn shapes_simplify_as_trees() {
    for (text, simplified) in [
        ("transpose(concat(src0, src1, src2), 3, 12)", "interleave(src0, src1, src2)"),
        ("slice(slice(src0, 1, 2, 6), 1, 2, 2)", "slice(src0, 3, 4, 2)"),
        ("slice(reverse(src0), 0, 2, 4)", "slice(src0, 11, -2, 4)"),
        ("reverse(transpose(reverse(src1), 3, 4))", "transpose(src1, 3, 4)"),
        ("reverse(concat(reverse(src0), reverse(src1)))", "concat(src1, src0)"),
        ("transpose(transpose(src0, 3, 4), 4, 3)", "src0"),
        ("deinterleave(interleave(src0, src2), 2, 1)", "src2"),
        ("interleave(deinterleave(src0, 2, 0), deinterleave(src0, 2, 1))", "src0"),
        ("permute(src0, [2, 1, 3, 2], [3, 1, 0, 2])", "transpose(src0, 6, 2)"),
        (" Rotate( rotate(src0, -1),\r\n 4, ) ", "rotate(src0, 3)"),
    ] {
        assert_eq!(ask("shape", json!(text)).shape().unwrap().expression, simplified);
    }
}

#[test]
fn a_plain_mask_is_named_where_it_is_a_shape() {
    for (text, name) in [
        ("transpose(src0, 3, 4)", "transpose 3×4"),
        ("reverse(src1)", "reverse"),
        ("rotate(src0, 5)", "rotate by 5"),
        ("interleave(src0, src1, src2)", "interleave 3"),
        ("interleave(src2, src0)", "interleave 2"),
        ("interleave(slice(src0, 0, 1, 6), slice(src1, 0, 1, 6))", "interleave 2"),
        ("deinterleave(concat(src0, src1), 3, 2)", "deinterleave 3, part 2"),
        ("broadcast(src0, 7, 9)", "broadcast lane 7"),
        ("zext(deinterleave(src0, 4, 1), 4)", "zext ×4 of deinterleave 4, part 1"),
        ("permute(src0, [2, 3, 2], [2, 1, 0])", "permute 2×3×2 to [2, 1, 0]"),
    ] {
        let mask = numbers(&ask("shape", json!(text)));
        assert_eq!(ask("mask", json!(mask)).shape().expect(text).name, name);
    }
    assert_eq!(
        ask("mask", json!([-1, 10, 9, -1, 7])).shape().unwrap().name,
        "slice from 11, stride -1"
    );
    assert_eq!(ask("mask", json!([3, 0, 7, 7, 1, 9, 2, 4])).shape(), None);
}

#[test]
fn a_bad_shape_names_its_column() {
    for (text, message) in [
        ("reverse(src0", "column 13: expected ',' or ')', found the end"),
        ("reverse(src0))", "column 14: expected the end of the shape"),
        ("", "column 1: expected a source"),
        ("concat(src0,\n  é)", "line 2, column 3: expected a source"),
        ("revers(src0)", "column 1: unknown function \"revers\"; valid: concat"),
        ("rotate(src0)", "column 1: expected rotate(x, n)"),
        ("concat(src0, src1)", "column 14: there is no src1: `sources` is 1"),
        ("transpose(src0, 3, 5)", "column 17: the dimensions hold 15 lanes"),
        ("slice(src0, 4, 2, 3)", "column 19: lane 8 is outside 0..7"),
        ("gather(src0, [0, 8])", "column 18: 8 is outside 0..7"),
        ("permute(src0, [2, 4], [0, 0])", "column 23: must name each"),
        ("interleave(src0, zext(src0, 2))", "column 18: has 16 lanes"),
        ("zext(src0, 0)", "column 12: must be at least 1"),
    ] {
        let error = try_question(json!({"element": "i8", "source_lanes": 8, "shape": text}));
        let error = error.unwrap_err();
        assert_eq!((error.fault, error.field.as_str()), (RequestFault::Invalid, "shape"));
        assert!(error.detail.starts_with(message), "{text}: {error}");
    }
}

#[test]
fn shapes_past_a_limit_are_refused() {
    for text in [
        "reverse(".repeat(100_000),
        format!("concat({}src0)", "reverse(src0),".repeat(5000)),
        "zext(zext(src0, 2000000000), 2000000000)".to_owned(),
        "broadcast(src0, 0, 65536)".to_owned(),
        "rotate(src0, 99999999999999999999)".to_owned(),
    ] {
        let request = json!({"element": "i8", "source_lanes": 8, "shape": text});
        assert_eq!(try_question(request).unwrap_err().fault, RequestFault::TooLarge);
    }
}

#[test]
fn results_mix_masks_and_shapes() {
    let mixed = ask("results", json!(["slice(src0, 1, 3, 2)", [2, 5]]));
    assert_eq!(mixed.masks(), [[1, 4], [2, 5]].map(|mask| mask.map(Lane::Source)));
    let request = json!({"element": "i8", "source_lanes": 8, "results": [[0], "src"]});
    assert_eq!(try_question(request).unwrap_err().field, "results[1]");
}

#[test]
fn nibbles_move_in_whole_bytes() {
    let nibbles = |mask| json!({"element": "i4", "source_lanes": 5, "sources": 2, "mask": mask});
    let bytes = json!({"element": "i8", "source_lanes": 3, "sources": 2, "mask": [1, 3, -2, 2]});
    let packed = question(nibbles(json!([2, 3, -1, 6, -2, -1, 4])));
    assert_eq!(packed.problem().key(), question(bytes).problem().key());
    for split in [json!([1, 0]), json!([0, 3]), json!([0, -2]), json!([4, 5])] {
        assert!(try_question(nibbles(split)).unwrap_err().detail.contains("whole bytes"));
    }
}

#[test]
fn a_swizzle_is_named_by_its_pattern_and_padding_is_no_evidence() {
    let repeated = |pattern: &[i64]| {
        let group = pattern.len() as i64;
        Vec::from_iter((0..12).map(|at| at - at % group + pattern[(at % group) as usize]))
    };
    for (pattern, name) in [
        (&[1, 0][..], "swap pairs"),
        (&[2, 1, 0, 3], "swizzle each 4 lanes to [2, 1, 0, 3]"),
        (&[5, 4, 3, 2, 1, 0], "reverse each 6 lanes"),
        (&[3, 0, 1, 2], "rotate each 4 lanes by 3"),
        (&[1, 1, 1], "broadcast lane 1 of each 3"),
    ] {
        let shape = ask("mask", json!(repeated(pattern))).shape().expect(name);
        assert_eq!(shape.name, name);
        assert_eq!(numbers(&ask("shape", json!(shape.expression))), repeated(pattern));
    }
    assert_eq!(ask("mask", json!([1, 0, 3, 2])).shape().unwrap().name, "swap pairs");
    for start in [[3, 2, 1, 0], [1, 0, 3, 2], [2, 1, 0, 3]] {
        let padded = Vec::from_iter(start.into_iter().chain([-1; 12]));
        assert_eq!(ask("mask", json!(padded)).shape(), None, "{start:?}");
    }
}
