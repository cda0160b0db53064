//! The loop form: a pointer for each buffer and pace, a counter for each loop, and the constants
//! loaded once before them.

use std::collections::BTreeMap;

use lanewright_codegen::Passing;
use lanewright_codegen::streams::{advance, stream, streams};
use lanewright_ir::{Address, Circuit, Limits, Loops, Nest};

use super::allocator::Allocator;
use super::line::{ARGUMENTS, File, Line, Pointer};
use super::{MachineCode, Tables};

/// The local labels below this one are the tables'.
const FIRST_LABEL: usize = 2;
const SCRATCH: Pointer = Pointer::Register("rax");

/// The arguments and then the variables, in registers until those run out.
fn pointer(number: usize) -> Pointer {
    let mut registers = ARGUMENTS.into_iter().chain(["r10", "r11"]);
    registers.nth(number).map_or_else(|| Pointer::Stack(8 * (number - 8)), Pointer::Register)
}

fn assign(to: Pointer, from: Pointer) -> Vec<Line> {
    match (to, from) {
        (Pointer::Stack(_), Pointer::Stack(_)) => {
            vec![Line::assign(SCRATCH, from), Line::assign(to, SCRATCH)]
        }
        _ => vec![Line::assign(to, from)],
    }
}

impl MachineCode {
    /// Lowers loops to a function that takes a pointer to each source, one to the results, and
    /// then any parameters.
    /// Each nest has a well-formed circuit over its loads.
    pub fn of_loops(loops: &Loops, bodies: &[Circuit]) -> Self {
        let (target, sources) = (loops.nests()[0].body.target(), loops.sources());
        let arguments = sources.count() + 1 + loops.parameters().len();
        let variables = |nest: &Nest| streams(nest, sources.count()).len() + nest.counts.len();
        let on_stack = 8
            * (arguments + loops.nests().iter().map(variables).max().unwrap_or(0))
                .saturating_sub(8);
        let (mut tables, mut lines, mut stack_bytes) = (Tables::default(), Vec::new(), on_stack);
        let file = File::of(sources.carrier);
        let bytes = file.bytes(target) as i64;
        for (nest, body) in loops.nests().iter().zip(bodies) {
            let depth = nest.counts.len();
            let counter = |level: usize| pointer(arguments + depth - 1 - level);
            let moving = streams(nest, sources.count()).into_iter().zip(arguments + depth..);
            let moving = BTreeMap::from_iter(
                moving.map(|((stream, start), number)| (stream, (pointer(number), start))),
            );
            let place = |address: &Address| {
                let stream = stream(address, sources.count());
                let (pointer, start) =
                    moving.get(&stream).copied().unwrap_or((pointer(stream.0), 0));
                (pointer, address.register - start)
            };
            let (load, store) =
                (|at: usize| place(&nest.loads[at]), |at: usize| place(&nest.stores[at]));
            let mut allocator =
                Allocator::new(target, sources.carrier, body, &mut tables, on_stack);
            let parameter = |position| pointer(sources.count() + 1 + position);
            allocator.parameters = loops.positions(nest).into_iter().map(parameter).collect();
            if depth > 0 && nest.body.problem().limits() == Limits::default() {
                lines.extend(allocator.hoist());
            }
            allocator.run_in_memory(&load, &store);
            stack_bytes = stack_bytes.max(allocator.stack_bytes);
            let moved = |to, registers: i64| {
                (registers != 0).then(|| Line::add("addq", registers * bytes, to))
            };
            for (&(buffer, _), &(own, start)) in &moving {
                lines.extend(
                    assign(own, pointer(buffer)).into_iter().chain(moved(own, start as i64)),
                );
            }
            for (level, &count) in nest.counts.iter().enumerate() {
                lines.extend([
                    Line::set(counter(level), count),
                    Line::scalar(format!("{}:", FIRST_LABEL + level), 0),
                ]);
            }
            lines.append(&mut allocator.lines);
            for level in (0..depth).rev() {
                lines.extend(moving.iter().filter_map(|(&(_, steps), &(own, _))| {
                    moved(own, advance(steps, &nest.counts, level))
                }));
                lines.push(Line::add("subq", 1, counter(level)));
                lines.push(Line::scalar(format!("{{disp32}} jne {}b", FIRST_LABEL + level), 6));
            }
        }
        // The arguments that arrive on the stack lie above the frame and the return address.
        let received = (ARGUMENTS.len()..arguments).flat_map(|number| {
            assign(
                pointer(number),
                Pointer::Stack(stack_bytes + 8 * (1 + number - ARGUMENTS.len())),
            )
        });
        let lines = received.chain(lines).collect();
        Self {
            target,
            passing: Passing::Memory,
            file,
            lines,
            ending: Vec::new(),
            tables,
            stack_bytes,
            results: Vec::new(),
        }
        .framed()
    }
}
