//! Checks that the results of code which was read come from its sources alone.
//!
//! A program can name only sources and steps. Code also reads other registers, poison, and bytes
//! that a narrow copy left behind. A source may stand in for those only where no result shows it.

use lanewright_codegen::decode::PartialRead;
use lanewright_ir::{Byte, Circuit, Label, Problem, Value};

/// The circuit is in canonical terms, and its input after the last source stands for all that is
/// unknown. `partial_reads` are in the order of their steps.
pub(crate) fn keeps_to_sources(
    problem: &Problem,
    circuit: &Circuit,
    partial_reads: &[PartialRead],
) -> bool {
    let (width, sources) = (problem.target().register_bytes(), problem.source_registers());
    let source = |input: usize| {
        let label =
            |at| Label::of_source(problem.input_carrier(input), (input * width + at) as u32);
        Vec::from_iter((0..width).map(label))
    };
    // With each value, whether something unknown may have gone into it.
    let mut values = Vec::from_iter((0..sources).map(|input| (source(input), false)));
    values.push((vec![Label::Unknown; width], true));
    let read = |values: &[(Vec<Label>, bool)], step: usize, value: Value| {
        let (mut labels, mut is_suspect) = values[value.number(sources + 1)].clone();
        let later = &partial_reads[partial_reads.partition_point(|read| read.step < step)..];
        for read in later.iter().take_while(|read| read.step == step) {
            if read.value == value && read.bytes < width {
                labels[read.bytes..].fill(Label::Unknown);
                is_suspect = true;
            }
        }
        (labels, is_suspect)
    };
    for (step, node) in circuit.nodes.iter().enumerate() {
        lanewright_ir::checkpoint();
        let args = Vec::from_iter(node.args.iter().map(|&arg| read(&values, step, arg)));
        let labels = Vec::from_iter(args.iter().map(|(labels, _)| &labels[..]));
        let is_suspect = args.iter().any(|&(_, is_suspect)| is_suspect);
        values.push((node.op.run(problem.target(), &labels, &[]), is_suspect));
    }
    let is_clean = |(&output, wanted): (&Value, &[Byte])| {
        let (labels, is_suspect) = read(&values, circuit.nodes.len(), output);
        let is_known =
            |(label, byte): (&Label, &Byte)| *byte == Byte::Any || *label != Label::Unknown;
        !is_suspect || labels.iter().zip(wanted).all(is_known)
    };
    circuit.outputs.iter().zip(problem.results()).all(is_clean)
        && problem.longer().iter().all(|longer| keeps_to_sources(longer, circuit, partial_reads))
}
