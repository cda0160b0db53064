//! The parts of a listing that only wide, looped and reordered answers have.

use lanewright_engine::{Answer, Loop, Tile};
use lanewright_ir::{Address, Target};

/// A flat program or a list of tiles that is longer than this is cut short.
const MOST_LINES: usize = 40;

/// The answer's steps, as one program or as loops.
pub fn steps(target: Target, answer: &Answer) -> String {
    match &answer.program {
        Some(program) if answer.tiles.is_empty() => program.listing(target),
        Some(program) => abridged(&program.listing(target)) + "\n" + &tiles(&answer.tiles),
        None => Vec::from_iter(answer.loops.iter().map(|nest| looped(target, nest))).join("\n"),
    }
}

/// Which lane of the request each lane of each result holds.
pub fn orders(answer: &Answer) -> impl Iterator<Item = String> {
    let listed = |lanes: &Vec<usize>| Vec::from_iter(lanes.iter().map(usize::to_string)).join(",");
    answer.order.iter().flatten().map(listed)
}

fn abridged(text: &str) -> String {
    let mut shown: String = text.split_inclusive('\n').take(MOST_LINES).collect();
    if let hidden @ 1.. = text.lines().count().saturating_sub(MOST_LINES) {
        shown += &format!("... and {hidden} more lines; --json has them all\n");
    }
    shown
}

fn tiles(tiles: &[Tile]) -> String {
    let lines = tiles.iter().map(|tile| {
        let Tile { key, source_registers, result_registers, uses, ops, status, .. } = tile;
        let status = status.map_or("not searched".to_owned(), |status| status.to_string());
        format!(
            "tile {key:.12}  {source_registers} -> {result_registers} registers, {uses} x {ops} ops, \
             {status}\n"
        )
    });
    abridged(&lines.collect::<String>())
}

fn looped(target: Target, nest: &Loop) -> String {
    let load = |(index, address): (usize, &Address)| {
        let buffer = address.source.map_or("out".to_owned(), |source| format!("source{source}"));
        format!("src{index} = load {buffer}[{}]\n", place(address))
    };
    let store = |(index, address)| {
        format!("store out[{}] = register {index} of the result\n", place(address))
    };
    let (loads, stores) =
        (nest.loads.iter().enumerate().map(load), nest.stores.iter().enumerate().map(store));
    let program = abridged(&nest.program.listing(target));
    let body =
        abridged(&loads.collect::<String>()) + &program + &abridged(&stores.collect::<String>());
    let loops = nest.counts.iter().enumerate().map(|(k, count)| format!("i{k} < {count}"));
    let header = match nest.counts.as_slice() {
        [] => "once:\n".to_owned(),
        _ => format!("for {}:\n", Vec::from_iter(loops).join(", ")),
    };
    body.lines().fold(header, |text, line| text + "  " + line + "\n")
}

fn place(address: &Address) -> String {
    let steps = address.steps.iter().enumerate().filter(|(_, step)| **step != 0);
    steps.fold(address.register.to_string(), |text, (k, step)| {
        format!("{text} {} {}*i{k}", if *step < 0 { '-' } else { '+' }, step.abs())
    })
}
