//! Programs with run-time operands, with values to run them on and the results to expect.

use lanewright_ir::{Carrier, Circuit, Element, Lane, Loops, Question, Target};
use lanewright_request::Request;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// One call of a function. A register has a byte for each of a predicate's lanes.
pub struct Call {
    /// What the code is emitted for.
    pub asked: Question,
    /// The same at the vector length that it runs at.
    pub question: Question,
    pub circuit: Circuit,
    /// The same in loop form, and its bodies, which then stand in for `circuit`.
    pub loops: Option<(Loops, Vec<Circuit>)>,
    pub arguments: Vec<i32>,
    pub sources: Vec<Vec<u8>>,
    /// `None` is a byte that may hold anything.
    pub results: Vec<Vec<Option<u8>>>,
}

/// For registers of `n` lanes.
fn requests(n: i32) -> Vec<Value> {
    let range = |min: i32, max: i32| json!({"n": {"min": min, "max": max}});
    let request = |lanes: i32, sources: i32, shape: String, parameters: Value| json!({"source_lanes": lanes, "sources": sources, "shape": shape, "parameters": parameters});
    let (both, rotation) = ("concat(src0, src1)", || "rotate(src0, n)".to_owned());
    let two = json!({"b": {"min": 0, "max": 1}, "a": {"min": 1, "max": n - 1}});
    vec![
        request(n, 1, rotation(), range(0, n - 1)),
        request(2 * n, 1, rotation(), range(-100, 100)),
        request(n + 1, 1, rotation(), range(-2, 3)),
        request(n, 2, format!("slice({both}, n, 1, {n})"), range(0, n)),
        request(n, 2, format!("slice({both}, n, -2, {})", n / 2), range(n - 1, 2 * n - 1)),
        request(n, 2, format!("broadcast({both}, n, {n})"), range(0, 2 * n - 1)),
        request(n, 1, "broadcast(src0, n, 2)".into(), range(1, 1)),
        request(n, 1, format!("concat(rotate(src0, a), broadcast(src0, b, {n}))"), two),
        request(n, 2, "gather(src0, src1)".into(), json!({})),
        request(
            n,
            3,
            format!("gather(slice({both}, 0, 1, {}), slice(src2, 0, 1, 2))", n + 1),
            json!({}),
        ),
        request(
            2 * n,
            3,
            format!("gather(concat({both}, src0), slice(src2, n, 1, 2))"),
            range(0, 1),
        ),
    ]
}

/// Each request on each width and carrier, called with `each` sets of values from end to end of
/// its ranges.
pub fn calls(target: Target, each: usize) -> Vec<Call> {
    let rng = &mut ChaCha8Rng::seed_from_u64(8);
    let mut kinds = vec![("i8", "vector"), ("i16", "vector"), ("f32", "vector"), ("i64", "vector")];
    kinds.extend((!target.carriers(Element::I1).is_empty()).then_some(("i1", "predicate")));
    kinds.extend(
        target
            .carriers(Element::I32)
            .contains(&Carrier::Accumulator)
            .then_some(("i32", "accumulator")),
    );
    let mut calls = Vec::new();
    for (element, carrier) in kinds {
        let lanes = target.register_bytes() / target.lane_bytes(element.parse().unwrap());
        let requests = requests(lanes as i32).into_iter().enumerate();
        for (_, mut request) in
            requests.filter(|(at, _)| element != "i1" || [0, 3, 5, 7].contains(at))
        {
            request = crate::for_target(target, request);
            (request["element"], request["carrier"]) = (json!(element), json!(carrier));
            calls.extend(calls_of(&request, target, each, rng));
        }
    }
    calls
}

/// Requests in loop form, with three sources at most unless `is_crowded`.
pub fn looped_calls(target: Target, each: usize, is_crowded: bool) -> Vec<Call> {
    let rng = &mut ChaCha8Rng::seed_from_u64(9);
    let range = |min: i32, max: i32| json!({"min": min, "max": max});
    let mut calls = Vec::new();
    for element in ["i8", "i16", "i64"] {
        let n = target.register_bytes() / target.lane_bytes(element.parse().unwrap());
        let mut requests = vec![
            json!({"shape": format!("slice(src0, n, 1, {})", 8 * n + 1), "parameters": {"n": range(1, 3)}}),
            json!({"shape": "reverse(rotate(src0, n))", "parameters": {"n": range(-2, 1)}}),
            json!({"shape": format!("gather(slice(src0, 0, 1, {n}), src1)"), "sources": 2}),
            // One nest has each parameter, and one has neither.
            json!({"shape": format!("concat(reverse(src1), slice(src0, b, 2, {}), broadcast(src1, a, {}))", 4 * n, 3 * n), "sources": 2, "parameters": {"a": range(0, 2), "b": range(0, 1)}}),
        ];
        if is_crowded {
            requests.push(
                json!({"shape": "rotate(src8, n)", "sources": 9, "parameters": {"n": range(0, 2)}}),
            );
        }
        for mut request in requests {
            (request["element"], request["source_lanes"], request["form"]) =
                (json!(element), json!(10 * n), json!("loops"));
            calls.extend(calls_of(&crate::for_target(target, request), target, each, rng));
        }
    }
    calls
}

/// Code for every vector length of that target, to run at its own.
pub fn scalable_calls(target: Target, each: usize) -> Vec<Call> {
    let rng = &mut ChaCha8Rng::seed_from_u64(10);
    let small = json!({"n": {"min": 0, "max": 3}});
    let requests = [
        json!({"source_lanes": 8, "shape": "rotate(src0, n)", "parameters": small}),
        json!({"source_lanes": 8, "shape": "rotate(reverse(src0), n)", "parameters": small}),
        json!({"source_lanes": 8, "sources": 2, "shape": "gather(src0, rotate(src1, 3))"}),
        json!({"source_lanes": 80, "shape": "rotate(src0, n)", "parameters": small, "form": "loops"}),
        json!({"sources": [{"lanes": 8}, {"lanes": 80}], "shape": "gather(src0, src1)", "form": "loops"}),
    ];
    let calls = |mut request: Value| {
        (request["target"], request["scalable"], request["element"]) =
            (json!(target.name()), json!(true), json!("i16"));
        calls_of(&request, target, each, rng)
    };
    requests.into_iter().flat_map(calls).collect()
}

fn calls_of(written: &Value, target: Target, each: usize, rng: &mut ChaCha8Rng) -> Vec<Call> {
    let request = Request::from_json(&written.to_string()).unwrap();
    let asked = Question::try_from(&request).unwrap_or_else(|error| panic!("{written}: {error}"));
    let loops = (written["form"] == "loops").then(|| {
        let loops = Loops::try_from(&request).unwrap_or_else(|error| panic!("{written}: {error}"));
        loops.replay(&asked).unwrap();
        assert!(
            loops.nests().iter().any(|nest| nest.trips() > 2 && nest.body.run_time().is_some()),
            "{written}"
        );
        let bodies = Vec::from_iter(loops.nests().iter().map(|nest| nest.body.baseline()));
        (loops, bodies)
    });
    let circuit = if loops.is_some() { Circuit::default() } else { asked.baseline() };
    let question = asked.lengths().find(|it| it.target().bits() == target.bits()).unwrap();
    let last = question.run_time().unwrap().cases().len() - 1;
    let call = |at: usize| Call {
        asked: asked.clone(),
        circuit: circuit.clone(),
        loops: loops.clone(),
        ..call(question, last - at * last / (each - 1).max(1), rng)
    };
    (0..each).map(call).collect()
}

fn call(question: &Question, case: usize, rng: &mut ChaCha8Rng) -> Call {
    let (shapes, sources) = (question.run_time().unwrap(), question.sources());
    let (case, size) = (shapes.cases().nth(case).unwrap(), shapes.lane_bytes());
    let width = question.target().register_bytes();
    let most = if sources.carrier == Carrier::Predicate { 1 } else { u64::MAX >> (64 - 8 * size) };
    let mut lanes = vec![0; question.source_lanes().total()];
    lanes.fill_with(|| rng.random_range(0..=most));
    let value =
        |lanes: &[u64], lane: Lane| usize::try_from(lane.number()).map_or(0, |at| lanes[at]);
    for gather in &case.gathers {
        for lane in &gather.indices {
            // Mostly in the table; else just past it, or past it only by one high bit.
            let index = rng.random_range(0..=gather.table.len() as u64);
            let high = u64::from(rng.random_bool(0.2)) << rng.random_range(4 * size..8 * size);
            if let Some(source) = lanes.get_mut(lane.number() as usize) {
                *source = (index | high) & most;
            }
        }
    }
    let bytes = |lane: &u64| lane.to_le_bytes().into_iter().take(size);
    let registers = (0..sources.count())
        .flat_map(|source| lanes[question.source_lanes().range(source)].chunks(width / size));
    let register =
        |lanes: &[u64]| lanes.iter().flat_map(bytes).chain([1; 64]).take(width).collect();
    let sources = registers.map(register).collect();

    for gather in &case.gathers {
        for &index in &gather.indices {
            let picked = gather.table.get(value(&lanes, index) as usize);
            lanes.push(picked.map_or(0, |&lane| value(&lanes, lane)));
        }
    }
    let result = |mask: &[Lane]| {
        let wanted = mask.iter().flat_map(|&lane| bytes(&value(&lanes, lane))).map(Some);
        wanted.chain([None; 64]).take(width).collect()
    };
    let results =
        case.masks.iter().flat_map(|mask| mask.chunks(width / size)).map(result).collect();
    let (asked, circuit, arguments) = (question.clone(), Circuit::default(), case.arguments);
    Call { asked, question: question.clone(), loops: None, circuit, arguments, sources, results }
}

impl Call {
    /// Each source register as it lies in memory.
    pub fn packed_sources(&self) -> impl Iterator<Item = Vec<u8>> {
        let bits = |lanes: &[u8]| lanes.iter().rev().fold(0, |high, lane| high << 1 | lane);
        self.sources.iter().map(move |register| match self.question.sources().carrier {
            Carrier::Predicate => register.chunks(8).map(bits).collect(),
            _ => register.clone(),
        })
    }
}
