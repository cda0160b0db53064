//! Shapes through the service and the command line.

use serde_json::{Value, json};

use crate::harness::{Server, run, run_with_input};
use crate::routes::{assert_right, with};

pub fn shaped(element: &str, lanes: usize, shape: &str) -> Value {
    json!({
        "target": "aie2p", "element": element, "source_lanes": lanes, "shape": shape,
        "effort": "quick"
    })
}

/// The same request with a plain mask in place of its shape or results.
pub fn with_mask(request: &Value, mask: impl IntoIterator<Item = i64>) -> Value {
    let plain = json!({"shape": null, "results": null, "form": "flat"});
    with(with(request.clone(), plain), json!({"mask": Vec::from_iter(mask)}))
}

pub fn transposed(rows: i64, columns: i64) -> impl Iterator<Item = i64> {
    (0..rows * columns).map(move |lane| lane % rows * columns + lane / rows)
}

/// Flags, then a shape, which may hold spaces.
pub fn solve(flags: &str, shape: &str) -> crate::harness::Run {
    let words = ["solve", "--effort", "quick"].into_iter().chain(flags.split(' '));
    run(&Vec::from_iter(words.chain(["--shape", shape])))
}

#[test]
fn a_shape_shares_its_key_and_answer_with_its_plain_mask() {
    let server = Server::start(&[]);
    let cases: [(&str, usize, &str, Vec<i64>, &str); 4] = [
        ("i8", 64, "transpose(src0, 8, 8)", transposed(8, 8).collect(), "transpose 8×8"),
        ("i32", 128, "transpose(src0, 8, 16)", transposed(8, 16).collect(), "transpose 8×16"),
        (
            "i16",
            40,
            "reverse(rotate(reverse(src0), 37))",
            (3..40).chain(0..3).collect(),
            "rotate by 3",
        ),
        ("i16", 3, "zext(src0, 2)", vec![0, -2, 1, -2, 2, -2], "zext ×2"),
    ];
    for (element, lanes, shape, mask, name) in cases {
        let request = shaped(element, lanes, shape);
        let plain = with_mask(&request, mask);
        let (first, second) = (server.answer(&request), server.answer(&plain));
        assert_eq!((&first["cached"], &second["cached"]), (&json!(false), &json!(true)));
        for field in ["key", "program", "cost", "shape"] {
            assert_eq!(first[field], second[field], "{shape}");
        }
        assert_eq!((&second["shape"]["name"], &first["tiles"]), (&json!(name), &Value::Null));
        assert_right(&server, &plain, &first);
    }
}

#[test]
fn solve_takes_a_shape_and_shows_it_simplified() {
    let flags = "--target aie2p --element i32 --source-lanes 8 --sources 2";
    let listing = solve(flags, "transpose(concat(src0, src1), 2, 8)");
    assert!(listing.stdout.contains("shape     interleave(src0, src1)\n"), "{listing:?}");

    let line = shaped("i32", 16, "transpose(src0, 4, 4)").to_string();
    let answer = run_with_input(&["solve", "-", "--json"], line).json();
    assert_eq!(
        (&answer["shape"]["name"], &answer["cost"]["ops"]),
        (&json!("transpose 4×4"), &json!(1))
    );
}

#[test]
fn a_syntax_error_points_at_its_column() {
    let (server, shape) = (Server::start(&[]), "transpose(src0, 4; 4)");
    let reply = server.post("/v1/sequences", &shaped("i32", 16, shape));
    assert_eq!(
        (reply.problem(), &reply.json["field"]),
        ((400, "invalid_request"), &json!("shape"))
    );
    assert!(reply.json["detail"].as_str().unwrap().contains("column 18"), "{}", reply.text);

    let refused = solve("--target aie2p --element i32 --source-lanes 16", shape);
    assert!(refused.status == 2 && refused.stderr.contains("column 18"), "{refused:?}");
}

#[test]
fn nibbles_that_move_in_whole_bytes_get_the_program_of_those_bytes() {
    let server = Server::start(&[]);
    let bytes = server.answer(&shaped("i8", 64, "rotate(src0, 3)"));
    let nibbles = shaped("i4", 128, "rotate(src0, 6)");
    assert_eq!(server.answer(&nibbles)["key"], bytes["key"]);
    assert_right(&server, &nibbles, &bytes);

    let split = server.post("/v1/sequences", &shaped("i4", 128, "rotate(src0, 7)"));
    assert!(split.status == 400 && split.text.contains("whole bytes"), "{}", split.text);
}

#[test]
fn nesting_and_size_are_refused_just_past_their_limits_and_start_no_search() {
    let server = Server::start(&[]);
    let nested = |depth| format!("{}src0{}", "reverse(".repeat(depth), ")".repeat(depth));
    for form in ["flat", "loops"] {
        let formed = |request| with(request, json!({"form": form}));
        for request in [
            shaped("i8", 8, &nested(65)),
            shaped("i8", 8, &nested(20_000)),
            shaped("i8", 8, "broadcast(src0, 0, 65536)"),
            shaped("i8", 65_536, "slice(src0, 0, 1, 1)"),
            shaped("i8", 65_535, "zext(zext(src0, 16), 2000000000)"),
            with_mask(&shaped("i8", 8, ""), vec![0; 65_536]),
        ] {
            assert_eq!(
                server.post("/v1/sequences", &formed(request)).problem(),
                (413, "too_large")
            );
        }
    }
    assert_eq!(server.metric("lanewright_cache_misses_total"), 0.0);
    assert_eq!(server.answer(&shaped("i8", 8, &nested(64)))["cost"]["ops"], 0);
    assert_eq!(server.answer(&shaped("i8", 8, "broadcast(src0, 0, 65535)"))["cost"]["ops"], 1);
}
