use serde_json::{Value, json};

use crate::harness::{Server, run, run_with_input};

const MODULE: &str = "define <3 x i16> @turn(<3 x i16> %a, <vscale x 2 x i16> %wide) {\r\n\
    %x = shufflevector <3 x i16> %a, <3 x i16> poison, <3 x i32> <i32 1, i32 0, i32 1>\r\n\
    %s = call <vscale x 2 x i16> @llvm.vector.reverse.nxv2i16(<vscale x 2 x i16> %wide)\r\n\
    %y = shufflevector <3 x i16> %x, <3 x i16> poison, <1 x i32> <i32 1>\r\n}";
const SOLVE: [&str; 6] = ["solve", "-", "--target", "aie2p", "--effort", "quick"];

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_permutation_gets_a_line_in_order() {
    let solved = run_with_input(&[&SOLVE[..], &["--json"]].concat(), format!("\u{feff}{MODULE}"));
    let [first, refused, last] = &lines(&solved.stdout)[..] else { panic!("{}", solved.stdout) };
    let typed = run(&["solve", "--target=aie2p", "--element=i16", "--mask=1,0,1", "--json"]);
    assert_eq!(first["key"], typed.json()["key"]);
    assert_eq!((&first["function"], &first["line"]), (&json!("turn"), &json!(2)));
    assert_eq!(refused["error"]["code"], "invalid_request");
    assert_eq!((&last["name"], &last["operands"]), (&json!("%y"), &json!(["%x"])));
    assert!(solved.stderr.starts_with("<stdin>:3: %s in turn: "), "{}", solved.stderr);
    assert_eq!(solved.status, 1);
}

#[test]
fn a_fused_chain_is_listed_with_its_place_and_sources() {
    let solved = run_with_input(&[&SOLVE[..], &["--fuse"]].concat(), MODULE);
    assert!(solved.stdout.starts_with("<stdin>:4: %y in turn\nsrc0 is %a\n"), "{}", solved.stdout);
    assert!(solved.stdout.contains("return src0"));
}

#[test]
fn the_exit_status_tells_an_empty_file_from_a_useless_one() {
    for (text, status, message) in [
        ("define void @f() {\nret void\n}", 0, "holds no permutation"),
        ("Dear reader,\nthis is no mask.", 2, "nothing in <stdin> can be used"),
    ] {
        let solved = run_with_input(&SOLVE, text);
        assert_eq!((solved.status, solved.stdout.as_str()), (status, ""));
        assert!(solved.stderr.contains(message), "{}", solved.stderr);
    }
    let missing = run(&["solve", "absent.ll", "--target", "aie2p"]);
    assert!(missing.status == 2 && missing.stderr.contains("absent.ll"));
}

#[test]
fn the_route_gives_requests_that_the_service_answers() {
    let server = Server::start(&["--max-batch", "3"]);
    let defaults = json!({"target": "aie2", "element": "i8", "effort": "quick"});
    let read = |text: &str| server.post("/v1/read", &json!({"text": text, "defaults": defaults}));
    let found = read(MODULE).json;
    assert_eq!(found["language"], "llvm");
    assert_eq!(found["items"][0]["request"]["mask"], json!([1, 0, 1]));
    assert_eq!(found["items"][1]["error"]["code"], "invalid_request");
    assert_eq!(server.answer(&found["items"][0]["request"])["proof"]["result"], "equivalent");
    assert_eq!(read("0, 7").json["items"][0]["error"]["field"], "mask");
    assert_eq!(read(&"1,0\n".repeat(4)).problem(), (413, "too_large"));
}
