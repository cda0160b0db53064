//! Moves a predicate's lanes with scalar instructions, without ever making a vector of it.

use std::collections::BTreeMap;

use lanewright_ir::{Byte, Carrier, Circuit, Problem, SelectMask, Value};

use super::Instruction;

const WORD_LANES: usize = 32;

/// Each word of each result is an `or` of shifted source words, masked where they would collide.
pub(super) fn in_scalars(problem: &Problem) -> Option<Circuit> {
    let set = problem.instructions();
    (problem.source_carrier() == Carrier::Predicate && set.edition() == lanewright_ir::Profile::V2)
        .then_some(())?;
    let mut circuit = Circuit::default();
    for lanes in problem.results() {
        let words = Vec::from_iter(lanes.chunks(WORD_LANES).map(Word::new));
        // A word that is in place already costs nothing if it is the one that is kept.
        let in_place = (0..2).find_map(|at| Some((at, words[at].holder(at)?)));
        let mut result = in_place.map(|(_, source)| Value::Input(source));
        for (at, word) in words.iter().enumerate().filter(|(_, word)| word.cared != 0) {
            if in_place.is_none_or(|(_, source)| word.holder(at) != Some(source)) {
                result = Some(word.build(&mut circuit, at as u8, result));
            }
        }
        circuit.outputs.push(result.unwrap_or(Value::Input(0)));
    }
    circuit.nodes.iter().all(|node| set.has(&node.op)).then_some(circuit)
}

struct Word {
    /// The lanes that each source, word of it and distance supplies.
    terms: BTreeMap<(usize, u8, i8), u32>,
    cared: u32,
}

impl Word {
    fn new(lanes: &[Byte]) -> Self {
        let mut word = Self { terms: BTreeMap::new(), cared: 0 };
        for (at, &lane) in lanes.iter().enumerate() {
            word.cared |= u32::from(lane != Byte::Any) << at;
            if let Byte::Source(from) = lane {
                *word
                    .terms
                    .entry((
                        from as usize / 64,
                        (from / 32 % 2) as u8,
                        at as i8 - (from % 32) as i8,
                    ))
                    .or_default() |= 1 << at;
            }
        }
        word
    }

    /// The source whose word of that number is this one.
    fn holder(&self, word: usize) -> Option<usize> {
        let (&(source, from, by), &lanes) = self.terms.first_key_value()?;
        (usize::from(from) == word && by == 0 && lanes == self.cared).then_some(source)
    }

    fn build(&self, circuit: &mut Circuit, word: u8, kept: Option<Value>) -> Value {
        let (before, mut sum) = (circuit.nodes.len(), None);
        for (&(source, from, by), &lanes) in &self.terms {
            let mut term = Value::Input(source);
            if from != word || by != 0 {
                term = circuit.push(Instruction::WordShift { word, from, by }, [term]);
            }
            let filled = if by >= 0 { u32::MAX << by } else { u32::MAX >> -by };
            if filled & self.cared & !lanes != 0 {
                term = circuit
                    .push(Instruction::WordAnd { word, mask: SelectMask(lanes.into()) }, [term]);
            }
            sum = Some(
                sum.map_or(term, |sum| circuit.push(Instruction::WordOr { word }, [sum, term])),
            );
        }
        if circuit.nodes.len() == before {
            let mask = SelectMask(self.terms.values().sum::<u32>().into());
            circuit.push(Instruction::WordAnd { word, mask }, [sum.unwrap_or(Value::Input(0))]);
        }
        let last = circuit.nodes.len() - 1;
        circuit.nodes[last].args.splice(..0, kept);
        Value::Node(last)
    }
}
