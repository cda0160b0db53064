//! Reads a whole text in one of the compilers' languages.

use std::collections::{HashMap, HashSet};

use lanewright_ir::{
    Carrier, Hardware, InstructionSet, Profile, Program, Question, RequestError, Target,
};
use lanewright_request::{Layout, TargetName};
use serde_json::Value;

use crate::assembly::{Ran, listing};
use crate::debug::DebugInfo;
use crate::flow::{Flow, Setting};
use crate::heading::{self, Heading};
use crate::regions::Regions;
use crate::{Item, Language, Options, Written, halide, instructions, llvm, loom, mir, mlir};

const MAKE_IR: &str = "C and C++ are not read; make LLVM IR of the file first, with: clang -O2 -g -S -emit-llvm FILE -o FILE.ll";
/// Scalable vectors are read at 128, 256 and 512 bits.
const VSCALES: [usize; 3] = [1, 2, 4];

#[derive(Default)]
pub(crate) struct Found {
    pub items: Vec<Item>,
    pub not_understood: usize,
}

pub(crate) fn read(text: &str, language: Language, options: &Options) -> Found {
    let mut options = options.clone();
    options.fuse |=
        text.contains(heading::MARK) || language == Language::Asm || text.contains("low.func.def");
    if !options.defaults.contains_key("target") {
        options.defaults.extend(heading::machine(text));
    }
    let stated = |field| options.defaults.get(field).filter(|value| !value.is_null());
    let (bits, cpu) = (
        stated("vector_bits").and_then(Value::as_u64).map(|bits| bits as u32),
        stated("cpu").and_then(Value::as_str),
    );
    let named = stated("target")
        .and_then(Value::as_str)
        .and_then(|name| name.parse().ok())
        .map(TargetName::shortest);
    let scalable = named.filter(|&it| it.interface::<dyn Hardware>().is_scalable(it));
    let at = |bits: Option<u32>| {
        let target = named.and_then(|it| it.choose(bits, cpu).ok());
        let vscale =
            scalable.zip(target).map(|(least, own)| own.register_bytes() / least.register_bytes());
        at_one_length(
            text,
            language,
            &options,
            Setting { fuse: options.fuse, target, vscale, max_lanes: options.max_lanes },
        )
    };
    let Some(least) = scalable.filter(|_| bits.is_none()) else { return at(bits) };
    let mut found = at(Some(least.bits()));
    if ["vscale x", "vector<[", "x["].iter().any(|mark| text.contains(mark)) {
        let longer =
            VSCALES[1..].iter().map(|&vscale| at(Some(vscale as u32 * least.bits())).items);
        make_scalable(&mut found.items, &Vec::from_iter(longer));
    }
    found
}

/// Joins the readings of each item whose masks depend on the vector length.
fn make_scalable(items: &mut [Item], longer: &[Vec<Item>]) {
    let longer = Vec::from_iter(longer.iter().map(|items| {
        HashMap::<_, _>::from_iter(items.iter().map(|item| ((item.line, item.name.clone()), item)))
    }));
    for item in items {
        let masks = |items: &HashMap<_, &Item>| {
            let request = items.get(&(item.line, item.name.clone()))?.request.as_ref().ok()?;
            request.results.clone().or(request.mask.clone().map(|mask| vec![Layout::from(mask)]))
        };
        let others = longer.iter().map(masks).collect::<Option<Vec<_>>>();
        let own = masks(&HashMap::from([((item.line, item.name.clone()), &*item)]));
        if let (Ok(request), Some(others)) = (&mut item.request, others)
            && own.as_ref() != others.first()
        {
            (request.scalable, request.longer_results) = (true, Some(others));
            item.apart.clear();
        }
    }
}

fn refusal(cause: &str) -> Found {
    Found { items: vec![Item::at(1, Err(RequestError::invalid("", cause)))], not_understood: 0 }
}

/// Runs each function of a text in assembly or in Low IR.
pub(crate) fn with_functions<T>(
    text: &str,
    is_low: bool,
    target: Target,
    each: impl FnMut(Ran) -> T,
) -> Option<Vec<T>> {
    let decoder = instructions::decoder(target)?;
    let (functions, tables) = listing::read(if is_low { "" } else { text }, decoder.word_bytes());
    let low = listing::read_low(if is_low { text } else { "" })
        .into_iter()
        .map(|(function, signature)| (function, Some(signature)));
    let run = |(function, signature)| {
        let mut ran = Ran::new(&function, target, decoder, &tables);
        ran.signature = signature;
        ran
    };
    Some(functions.into_iter().map(|it| (it, None)).chain(low).map(run).map(each).collect())
}

fn is_right(question: &Question, program: &Program) -> bool {
    question.circuit(program).is_ok_and(|circuit| {
        question.problem().replay(&question.in_canonical_terms(&circuit)).is_ok()
    })
}

fn headed(name: &str, heading: &Heading, written: Option<Written>) -> Item {
    Item {
        function: Some(name.to_owned()),
        written,
        ..Item::at(heading.line, Ok(heading.request.clone()))
    }
}

fn at_one_length(text: &str, language: Language, options: &Options, setting: Setting) -> Found {
    let (mut flow, mut headings, mut items) =
        (Flow::new(setting), heading::all(text, &options.defaults), Vec::new());
    let has_carriers = setting
        .target
        .is_some_and(|target| InstructionSet::new(target, Profile::Loom, &[]).is_ok());
    let machine_code = if language == Language::Loom {
        loom::without_expected_output(text)
    } else {
        text.to_owned()
    };
    let is_low = language == Language::Loom && machine_code.contains("low.func.def");
    flow = match language {
        Language::Llvm => llvm::read(flow, text),
        Language::Mir => llvm::read(flow, &mir::as_llvm(text)),
        Language::Mlir => mlir::read(flow, text),
        Language::Loom if !is_low => loom::read(flow, text, has_carriers),
        Language::Halide => halide::read(flow, text),
        Language::C | Language::Json | Language::Masks => return refusal(MAKE_IR),
        Language::Asm | Language::Loom => {
            let add = |mut ran: Ran| {
                let heading = ran.name.and_then(|name| headings.remove_entry(name));
                let fitted = |(_, Heading { question, .. }): &(String, Heading)| {
                    let ways = [question.clone()].into_iter().chain(question.paired());
                    ways.into_iter().find_map(|way| {
                        ran.program(&way).ok().filter(|program| is_right(&way, program))
                    })
                };
                match (heading.as_ref().and_then(fitted), &heading) {
                    (Some(program), Some((name, heading))) => items.push(headed(
                        name,
                        heading,
                        Some(Written {
                            ops: program.instructions().count() as u32,
                            program: Some(program),
                        }),
                    )),
                    (None, Some((name, heading)))
                        if ran.machine.not_understood > 0 || text.contains(" and src") =>
                    {
                        items.push(headed(name, heading, None))
                    }
                    _ => ran.add_to(&mut flow),
                }
            };
            if setting
                .target
                .and_then(|target| with_functions(&machine_code, is_low, target, add))
                .is_none()
            {
                return refusal(
                    "assembly is read for one target; give `target`, with any `cpu` or `vector_bits` that it needs",
                );
            }
            flow
        }
    };
    let mut regions = Regions::find(&flow, options);
    let believed = believed(&regions, &headings);
    regions.items.retain(|(_, item)| !believed.iter().any(|it| it.function == item.function));
    items.extend(believed.into_iter().chain(regions.items.into_iter().map(|(_, item)| item)));
    items.sort_by_key(|item| item.line);
    let debug = DebugInfo::new(text);
    for item in &mut items {
        item.source = debug.source_of(item.line);
        item.apart.iter_mut().flatten().for_each(|part| part.source = debug.source_of(part.line));
    }
    let counted = flow
        .not_understood
        .iter()
        .chain(&regions.computing)
        .filter(|function| function.as_deref().is_none_or(|name| !headings.contains_key(name)));
    Found { items, not_understood: counted.count() }
}

/// An item for each function of IR whose heading its code does not contradict.
fn believed(regions: &Regions, headings: &HashMap<String, Heading>) -> Vec<Item> {
    let (flow, mut functions) = (regions.tracer.flow, HashMap::<&str, Vec<usize>>::new());
    for (number, operation) in flow.operations.iter().enumerate().filter(|_| !headings.is_empty()) {
        functions
            .entry(operation.function.as_deref().unwrap_or_default())
            .or_default()
            .push(number);
    }
    let unread = HashSet::<_>::from_iter(flow.not_understood.iter().flatten().map(|name| &**name));
    let item = |(name, heading): (&String, &Heading)| {
        let (numbers, problem) =
            (functions.get(&**name).map_or(&[][..], Vec::as_slice), heading.question.problem());
        let values = Vec::from_iter(
            numbers
                .iter()
                .flat_map(|&it| &flow.operations[it].results)
                .filter_map(|it| regions.tracer.traced.get(it)),
        );
        if heading::is_borne_out(problem, &regions.tracer, &values) {
            let traced = numbers
                .iter()
                .copied()
                .filter(|&it| flow.operations[it].permutation.is_ok())
                .collect();
            return Some(headed(
                name,
                heading,
                regions.written_ops(&traced).map(|ops| Written { ops, program: None }),
            ));
        }
        // Code for these keeps its constants in memory, or works on single bits.
        let is_opaque =
            flow.setting.vscale.is_some() || problem.source_carrier() == Carrier::Predicate;
        (is_opaque || unread.contains(&**name)).then(|| headed(name, heading, None))
    };
    headings.iter().filter_map(item).collect()
}
