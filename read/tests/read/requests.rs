use std::io::{self, Read};

use lanewright_ir::{Element, RequestFault};
use lanewright_read::{MAX_LINE_BYTES, parse_mask, read};

use crate::{error, items, mask, options};

#[test]
fn masks_are_read_as_people_type_them() {
    for text in [
        "3,2,-1,0",
        "[3 2 u 0]",
        "<3, 2, U, 0>",
        " (3; 2; _; 0;) ",
        "{3,2,−1,0x0},",
        "3\t2\tnull\t0 # reversed",
        "\"3\",\"2\",\"?\",\"0\",,",
        "<4 x i32> <i32 3, i32 2, i32 poison, i32 0>",
        "sep=;\n3.0;2.00;-1;0\n",
        "```text\n3,2,u,0\n```\n; 1,0",
        "[\n 3, 2, // high\n u, 0\n]",
    ] {
        let found = items(text);
        assert_eq!(found.iter().map(mask).collect::<Vec<_>>(), [[3, 2, -1, 0]], "{text}");
    }
    assert_eq!(mask(&items("z \"zero\" -2")[0]), [-2; 3]);
}

#[test]
fn a_bad_mask_points_at_its_column() {
    for (text, message) in [
        ("1,,0", "column 3: a lane is missing"),
        ("1, q", "column 4: `q` is not a lane"),
        ("1 -3", "column 3: `-3` is not a lane"),
        ("1.5", "column 1: `1.5` is not a lane"),
        ("[1 0>", "column 5: expected `]`"),
        ("1 0]", "column 4: unexpected `]`"),
        ("[]", "is empty"),
    ] {
        let error = parse_mask(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn a_failed_or_empty_cell_is_not_taken_for_a_comment() {
    for (row, message) in [
        ("#N/A,1,0", "column 1: `#N/A` is not a lane"),
        ("1,0,#REF!,2", "column 5: `#REF!` is not a lane"),
        (";1;0", "column 1: a lane is missing"),
    ] {
        let found = items(&format!("1,0\n{row}\n"));
        assert!(error(&found[1]).contains(message), "{row}: {found:?}");
    }
}

#[test]
fn a_binary_file_is_one_error() {
    let found = items("BC\u{c0}\0\0\n1\n\0\n2\n");
    assert!(found.len() == 1 && error(&found[0]).starts_with("it is not text"), "{found:?}");
}

#[test]
fn json_may_be_fenced() {
    for text in ["```json\n[\n{\"mask\": [1, 0]}\n]\n```", "```\n{\"mask\": [1, 0]}\n```\n"] {
        assert_eq!(items(text).iter().map(mask).collect::<Vec<_>>(), [[1, 0]], "{text}");
    }
}

#[test]
fn a_bad_line_is_reported_and_the_rest_go_on() {
    let found = items(concat!(
        "{\"mask\": [1,\n\n# a note\n",
        r#"{"name": "swap", "peer": {"ops": 1}, "target": "aie2", "mask": [1, 0]}"#,
        "\n{\"mask\": [0], \"carier\": \"vector\"}\n{\"mask\": [0], \"mask\": [0]}\n"
    ));
    assert_eq!(found.iter().map(|item| item.line).collect::<Vec<_>>(), [1, 4, 5, 6]);
    assert!(error(&found[0]).starts_with("broken JSON"));
    let request = found[1].request.as_ref().unwrap();
    assert_eq!((request.target, request.element), ("aie2".parse().unwrap(), Element::I16));
    assert_eq!(found[1].name.as_deref(), Some("swap"));
    assert!(error(&found[2]).contains("carier"));
    assert!(error(&found[3]).contains("duplicate field `mask`"));
}

#[test]
fn documents_give_each_request_its_line() {
    for (text, lines) in [
        ("[\n{\"mask\": [1, 0]},\n// next\n{\"mask\": [1, 0]}]", [2, 4]),
        ("{\"requests\": [\n{\"mask\": [1, 0]},\n{\"mask\": [1, 0]}]}", [2, 3]),
        ("{\n\"mask\": [1, 0]\n}\n{\n\"mask\": [1, 0]\n}", [1, 4]),
    ] {
        let found: Vec<_> = items(text).iter().map(|item| (item.line, mask(item))).collect();
        assert_eq!(found, lines.map(|line| (line, vec![1, 0])), "{text}");
    }
    assert!(error(&items("[\n{\"mask\": [1, 0]},\n")[0]).starts_with("broken JSON"));
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let clean = "1,0\n\n2,1,0\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean.replace('\n', "\r")];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        let found: io::Result<Vec<_>> = read(bytes.as_slice(), &options()).collect();
        assert_eq!(found.unwrap(), items(clean));
    }
}

#[test]
fn json_lines_are_read_only_as_far_as_they_are_asked_for() {
    let text = "{\"mask\": [1, 0]}\n".repeat(100_000);
    let mut unread = text.as_bytes();
    assert_eq!(read(std::io::Read::by_ref(&mut unread), &options()).take(10).count(), 10);
    assert!(text.len() - unread.len() < 100_000);
}

#[test]
fn an_overlong_line_is_refused_by_itself() {
    let long = io::repeat(b'1').take(MAX_LINE_BYTES as u64 + 1);
    let input = b"{\"mask\": [0]}\n".chain(long).chain(&b"\n{\"mask\": [0]}"[..]);
    let faults = read(input, &options()).map(|item| item.unwrap().request.err().map(|e| e.fault));
    assert_eq!(faults.collect::<Vec<_>>(), [None, Some(RequestFault::TooLarge), None]);
}
