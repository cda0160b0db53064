//! An answer for a person to read.

use lanewright_engine::{Answer, Status};
use lanewright_ir::{Cost, Objective, Question};
use lanewright_request::Request;

use super::composition;
use crate::solver::is_baseline_miss;

pub fn listing(request: &Request, question: &Question, answer: &Answer) -> String {
    let program = composition::steps(question.target(), answer);
    let program: String = program.lines().map(|line| format!("  {line}\n")).collect();
    let facts = facts(request, question, answer).into_iter();
    let facts: String = facts.map(|(label, fact)| format!("{label:9} {fact}\n")).collect();
    format!("{}\n\n{program}\n{facts}", heading(question))
}

fn heading(question: &Question) -> String {
    let vector = |lanes: usize| format!("{}x{lanes}", question.element());
    let lanes = question.source_lanes();
    let sources = match (lanes.count(), lanes.common_length()) {
        (count @ 2.., Some(each)) => format!("{count} sources of {}", vector(each)),
        _ => Vec::from_iter(lanes.lengths().map(vector)).join(", "),
    };
    let results: Vec<String> = question.masks().iter().map(|mask| vector(mask.len())).collect();
    format!("{}: {sources} -> {}", question.target(), results.join(", "))
}

fn facts(request: &Request, question: &Question, answer: &Answer) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    facts.extend(answer.shape.iter().map(|shape| ("shape", shape.expression.clone())));
    facts.extend(composition::orders(answer).map(|order| ("order", order)));
    let objective = question.problem().objective();
    facts.push(("cost", measures(&answer.cost, objective)));
    facts.extend(answer.baseline.iter().map(|cost| ("baseline", measures(cost, objective))));
    facts.push(("status", status(request, question, answer)));
    facts.push(("proof", format!("right for every input, by {}", answer.proof.solver)));
    facts.extend(answer.unconfirmed.iter().map(|doubt| ("caution", doubt.clone())));
    let origin = if answer.cached { " (from the cache)" } else { "" };
    facts.push(("key", format!("{}{origin}", answer.key)));
    facts
}

fn status(request: &Request, question: &Question, answer: &Answer) -> String {
    let (status, objective) = (answer.status, question.problem().objective());
    if status == Status::Optimal {
        let unit = if objective == Objective::Throughput {
            "cycles a trip".into()
        } else {
            objective.to_string()
        };
        return format!("{status}: no program takes fewer {unit} on {}", answer.instruction_set);
    }
    let reach = match answer.effort {
        _ if is_baseline_miss(request, answer) => {
            "; a cache miss, so this is the baseline".to_owned()
        }
        _ if !answer.complete => "; the search was cut short".to_owned(),
        Some(effort) => format!("; searched at {effort} effort"),
        None => String::new(),
    };
    format!("{status}: the lower bound on {objective} is {}{reach}", answer.lower_bound)
}

fn measures(cost: &Cost, objective: Objective) -> String {
    let throughput = match objective {
        Objective::Throughput => format!("throughput {} (cycles for 100 trips); ", cost.throughput),
        _ => String::new(),
    };
    let stack = match cost.stack_bytes {
        0 => String::new(),
        bytes => format!("; {bytes} bytes of stack"),
    };
    format!(
        "{throughput}{}, {}; {} inline; {} and {} as a function; {} vector and {} scalar registers{stack}",
        count(cost.ops, "op"),
        count(cost.constants, "constant"),
        count(cost.inline_cycles, "cycle"),
        count(cost.cycles, "cycle"),
        count(cost.bytes, "byte"),
        cost.vector_registers,
        cost.scalar_registers,
    )
}

pub fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
