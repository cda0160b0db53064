//! Rows that pass their checks and hold any text, to compare the header's idea of a well-formed
//! program with the service's.

use lanewright_ir::Catalogue;
use std::collections::BTreeMap;
use std::process::Command;

use lanewright_ir::{AnyOp, Carrier, Element, Problem, Question, Target};
use lanewright_request::Request;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::look_up;
use crate::harness::{Run, run};

struct Row {
    request: Value,
    program: String,
    ops: usize,
}

fn problem(request: &Value) -> Problem {
    Question::try_from(&Request::from_json(&request.to_string()).unwrap())
        .unwrap()
        .problem()
        .clone()
}

/// What the header makes of each row. A limit of its own gives each another key.
fn outcomes(rows: &[Row]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let (db, script) = (folder.path().join("cache.db"), folder.path().join("rows.sql"));
    assert_eq!(run(&["import", "-", "--db", db.to_str().unwrap()]).status, 0);
    let (mut requests, mut sql) = (Vec::new(), "BEGIN;\n".to_owned());
    for (Row { request, program, ops }, id) in rows.iter().zip(100..) {
        let mut request = request.clone();
        request["max_scalar_registers"] = json!(id);
        let key = problem(&request).key();
        let check = Sha256::digest(format!("{key}\n\n{program}\n\n{ops}\n{ops}\n0\n"));
        let check = hex::encode(&check[..8]);
        sql += &format!(
            "INSERT INTO sequences VALUES ({id}, '{key}', '', '', '{program}', '', {ops}, {ops}, 0,
             '{check}', 0, 0, '', 0, '', '', 0, '', 0, 0, 0, 0, 0, 0);\n"
        );
        requests.push(request);
    }
    std::fs::write(&script, sql + "COMMIT;").unwrap();
    let filled =
        Run::of(Command::new("sqlite3").arg(&db).stdin(std::fs::File::open(script).unwrap()));
    assert_eq!(filled.status, 0, "{filled:?}");
    look_up(&db, &requests)
}

fn request(target: Target, carrier: Carrier) -> Value {
    let element = if carrier == Carrier::Predicate { "i1" } else { "i32" };
    json!({"target": target.name(), "vector_bits": target.vector_bits(), "cpu": target.cpu(), "objective": "ops", "element": element,
        "results": [[0]], "source_lanes": 1, "carrier": carrier})
}

/// Some steps of every name and set of fields that the target has on that carrier.
fn sound_steps(target: Target, carrier: Carrier, rng: &mut impl Rng) -> Vec<Value> {
    let mut kinds = BTreeMap::<_, Vec<Value>>::new();
    for op in target.interface::<dyn Catalogue>().samples(target) {
        let operands = op.operand_carriers(2);
        if op.is_run_time()
            || op.result_carrier() != carrier
            || operands.iter().any(|&it| it != carrier)
        {
            continue;
        }
        let mut step = json!(AnyOp::from(&op));
        step["id"] = json!("v0");
        step["args"] = json!(vec!["src0"; operands.len()]);
        let kind = ["op", "form", "within", "args"].map(|field| step[field].to_string());
        kinds.entry(kind).or_default().push(step);
    }
    kinds.into_values().map(|steps| steps.choose(rng).unwrap().clone()).collect()
}

fn mutated(step: &Value, rng: &mut impl Rng) -> Value {
    let mut step = step.as_object().unwrap().clone();
    let fields = step.keys().filter(|field| !["id", "op"].contains(&field.as_str()));
    let field = fields.cloned().chain(["form".to_owned()]).choose(rng).unwrap();
    let edges = [0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 31, 32, 47, 48, 55, 56, 63, 64, 128, 256];
    match step.remove(&field) {
        Some(Value::Number(_)) if rng.random_bool(0.9) => {
            step.insert(field, json!(edges.choose(rng)))
        }
        Some(Value::Array(mut items)) => {
            items.resize(
                rng.random_range(0..=items.len() + 1),
                items.first().cloned().unwrap_or(json!("src0")),
            );
            step.insert(field, json!(items))
        }
        _ if field == "mask" => {
            step.insert(field, json!(format!("{:#x}", 1u64 << rng.random_range(0..64))))
        }
        _ if field == "form" => step.insert(field, json!(["half", "predicate"].choose(rng))),
        _ => None,
    };
    step.into()
}

#[test]
fn the_header_takes_the_steps_that_the_service_does_and_no_others() {
    let (mut rng, mut rows) = (ChaCha8Rng::seed_from_u64(3), Vec::new());
    for &target in lanewright_targets::all() {
        for &carrier in [Carrier::Vector].iter().chain(target.carriers(Element::I1)) {
            for sound in sound_steps(target, carrier, &mut rng) {
                let own = request(target, carrier);
                let mut lacking = own.clone();
                lacking["without"] = json!([sound["op"]]);
                let elsewhere =
                    request(*lanewright_targets::all().choose(&mut rng).unwrap(), Carrier::Vector);
                let mutants = [(); 3].map(|()| (own.clone(), mutated(&sound, &mut rng)));
                let placed = [own, lacking, elsewhere].map(|request| (request, sound.clone()));
                rows.extend(placed.into_iter().chain(mutants).map(|(request, step)| {
                    let program = json!({"steps": [step], "result": "v0"}).to_string();
                    Row { request, program, ops: 1 }
                }));
            }
        }
    }
    let mut hits = 0;
    for (Row { request, program, .. }, found) in rows.iter().zip(outcomes(&rows)) {
        let parsed = serde_json::from_str(program);
        let is_sound = parsed.is_ok_and(|program| problem(request).circuit(&program).is_ok());
        let expected = if is_sound { "hit" } else { "damaged_row" };
        assert_eq!(found["outcome"], expected, "{request} {program}: {}", found["error"]);
        hits += usize::from(is_sound);
    }
    assert!(hits > rows.len() / 6 && hits < rows.len() / 2, "{hits} of {}", rows.len());
}

#[test]
fn a_program_that_does_not_hang_together_is_a_damaged_row() {
    let shift = r#"{"id":"v0","op":"shift","bytes":4,"args":["src0","src0"]}"#;
    let program =
        |steps: &str, result: &str| format!(r#"{{"steps":[{steps}],"result":"{result}"}}"#);
    let edited = |from: &str, to: &str| program(shift, "v0").replace(from, to);
    let joined = format!(r#"{shift},{{"id":"both","op":"concat","args":["v0","v0"]}}"#);
    let programs = [
        program(shift, "v0"),
        String::new(),
        "nonsense".to_owned(),
        "[]".to_owned(),
        r#"{"result":"src0"}"#.to_owned(),
        program("7", "src0"),
        program("", "src0"),
        program(shift, "v1"),
        program(&format!("{shift},{shift}"), "v0"),
        program(&joined, "both"),
        program(r#"{"id":"v0","op":"is_zero","args":["src0"]}"#, "v0"),
        program(r#"{"id":"v0","op":"to_vector","args":["src0"]}"#, "v0"),
        edited("v0", "src1"),
        edited("src0", "src1"),
        edited("src0", "v0"),
        edited("shift", "teleport"),
        edited(":4", ":4.5"),
        edited(":4", ":-4"),
        edited(":4", ":true"),
        edited(":4", ":[4]"),
        edited(":4", r#":"4""#),
        edited(":4", r#":4,"bytes":5"#),
        edited(":4", r#":4,"mode":5"#),
    ];
    let request = request(lanewright_targets::aie::AIE2P, Carrier::Vector);
    let rows = programs.map(|program| Row { request: request.clone(), program, ops: 1 });
    let found = outcomes(&rows);
    assert_eq!(found[0]["outcome"], "hit", "{}", found[0]);
    for (row, found) in rows.iter().zip(found).skip(1) {
        assert_eq!(found["outcome"], "damaged_row", "{}: {found}", row.program);
    }
}
