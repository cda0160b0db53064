//! Gathers: by selects from a small table, and else by a load for each lane.

use lanewright_ir::recipes::Builder;
use lanewright_ir::{Circuit, Gathered, Lane, Node, Problem, Value};

use super::Instruction::{self, *};
use super::modes::numbered;

pub(super) fn gather(
    builder: &mut Builder,
    table: &[Lane],
    indices: &[Lane],
) -> Option<Vec<Value>> {
    let (tables, registers) = (builder.lay_out(table)?, builder.lay_out(indices)?);
    let (bits, table_lanes) = (8 * builder.lane_bytes() as u8, table.len() as u16);
    if selects_pay(builder) {
        return Some(
            registers
                .into_iter()
                .map(|indices| by_selects(builder, tables[0], table_lanes as u8, indices))
                .collect(),
        );
    }
    let counts = indices.chunks(builder.register_lanes()).map(|lanes| lanes.len() as u8);
    let fill = |(indices, count): (Value, u8)| {
        (0..count).fold(indices, |so_far, lane| {
            let args = [&[so_far, indices], &tables[..]].concat();
            builder.push(LoadLane { bits, lane, table_lanes }, &args)
        })
    };
    Some(registers.into_iter().zip(counts).map(fill).collect())
}

/// An entry takes four cycles by selects, and a lane nearly five by a load. Loads and predicates
/// cannot share a program, so one choice holds for all of its gathers.
fn selects_pay(builder: &Builder) -> bool {
    let is_small = |gather: &Gathered| {
        gather.is_nibbles
            || 2 * gather.table.len() <= gather.indices.len().min(builder.register_lanes())
    };
    let bits = 8 * builder.lane_bytes() as u8;
    let mut needed =
        vec![LessThan {}, SelectBy {}, Splat { bits: 8, value: 0 }, Broadcast { bits, lane: 0 }];
    if bits == 16 {
        needed.extend(
            [IsZero {}].into_iter().chain(
                ["T8_64x2_lo", "T8_64x2_hi", "T8_2x64_lo"].map(|name| shuffle(builder, name)),
            ),
        );
    }
    bits <= 16
        && builder.gathers().iter().all(is_small)
        && needed.into_iter().all(|op| builder.instructions().has(&op.into()))
}

fn shuffle(builder: &Builder, name: &str) -> Instruction {
    Shuffle {
        mode: numbered(builder.instructions().target(), name).expect("every generation has it"),
        into: None,
    }
}

fn by_selects(builder: &mut Builder, table: Value, entries: u8, indices: Value) -> Value {
    let bits = 8 * builder.lane_bytes() as u8;
    let zero = builder.push(Splat { bits: 8, value: 0 }, &[]);
    // One byte of each 16-bit index, in both bytes of its lane.
    let mut doubled = |name| {
        let bytes = builder.push(shuffle(builder, name), &[indices, indices]);
        builder.push(shuffle(builder, "T8_2x64_lo"), &[bytes, bytes])
    };
    let (low, high) = if bits == 8 {
        (indices, None)
    } else {
        (doubled("T8_64x2_lo"), Some(doubled("T8_64x2_hi")))
    };
    let mut result = zero;
    // The last round, for indices below zero, matters only if the compare is signed.
    for limit in (0..=entries).rev() {
        let bound = builder.push(Splat { bits: 8, value: limit.into() }, &[]);
        let is_below = builder.push(LessThan {}, &[low, bound]);
        let entry = limit
            .checked_sub(1)
            .map_or(zero, |lane| builder.push(Broadcast { bits, lane }, &[table]));
        result = builder.push(SelectBy {}, &[result, entry, is_below]);
    }
    high.map_or(result, |high| {
        let is_small = builder.push(IsZero {}, &[high]);
        builder.push(SelectBy {}, &[zero, result, is_small])
    })
}

/// Whether every compare belongs to a chain of selects that ends by clearing the lanes whose index
/// is below zero. Such a chain gives the same whether the compare is signed or not.
pub(super) fn ignores_sign(problem: &Problem, circuit: &Circuit) -> bool {
    let node =
        |value: Value| if let Value::Node(at) = value { Some(&circuit.nodes[at]) } else { None };
    let splat = |value: Value| match *node(value)?.op.get() {
        Splat { bits: 8, value: byte @ ..128 } => Some(byte),
        _ => None,
    };
    let is = |node: &Node, op: Instruction| *node.op.get::<Instruction>() == op;
    let mut covered = Vec::new();
    let compare = |select: &Node| {
        is(select, SelectBy {})
            .then(|| node(select.args[2]))
            .flatten()
            .filter(|it| is(it, LessThan {}))
            .cloned()
    };
    for last in &circuit.nodes {
        let Some(guard) = compare(last)
            .filter(|it| splat(it.args[1]) == Some(0) && splat(last.args[1]) == Some(0))
        else {
            continue;
        };
        let chain = std::iter::successors(Some(last), |select| node(*select.args.first()?));
        covered.extend(
            chain
                .map_while(compare)
                .take_while(|it| it.args[0] == guard.args[0] && splat(it.args[1]).is_some()),
        );
    }
    problem.run_time().is_some()
        && circuit.nodes.iter().all(|node| !is(node, LessThan {}) || covered.contains(node))
}
