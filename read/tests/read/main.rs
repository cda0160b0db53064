mod fusion;
mod fuzz;
mod halide;
mod instructions;
mod llvm;
mod loom;
mod mlir;
mod programs;
mod regions;
mod requests;

use std::process::Command;

use lanewright_read::{Item, Options, read_text};
use lanewright_request::SourceList;
use serde_json::json;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/read/samples");

fn options() -> Options {
    let mut options = Options::default();
    options.defaults.insert("target".into(), "aie2p".into());
    options.defaults.insert("element".into(), "i16".into());
    options
}

fn items(text: &str) -> Vec<Item> {
    read_text(text, &options())
}

fn fused(text: &str) -> Vec<Item> {
    let mut options = options();
    options.fuse = true;
    read_text(text, &options)
}

/// Fused, for the target that these fields name.
fn read_for(fields: serde_json::Value, text: &str) -> Vec<Item> {
    read_text(
        text,
        &Options {
            defaults: fields.as_object().unwrap().clone(),
            fuse: true,
            ..Options::default()
        },
    )
}

fn mask(item: &Item) -> Vec<i64> {
    let request = item.request.as_ref().unwrap();
    request.mask.as_ref().unwrap().iter().map(|lane| lane.number()).collect()
}

fn error(item: &Item) -> String {
    item.request.as_ref().unwrap_err().to_string()
}

/// Each item as `sources×lanes element mask`, or as its error.
fn summaries(items: &[Item]) -> Vec<String> {
    let summary = |item: &Item| match &item.request {
        Ok(request) => {
            let masks = request.mask.as_ref().map_or(json!(request.results), |mask| json!(mask));
            let sources = match request.sources.as_ref().unwrap() {
                SourceList::Count(count) => format!("{count}×{}", request.source_lanes.unwrap()),
                SourceList::Each(each) => Vec::from_iter(
                    each.iter()
                        .map(|it| format!("{}{}", it.lanes, if it.splat { "s" } else { "" })),
                )
                .join("+"),
            };
            format!("{sources} {} {masks}", request.element)
        }
        Err(error) => error.to_string(),
    };
    items.iter().map(summary).collect()
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

/// What a command prints when it is run among the samples.
fn printed(command: &str) -> String {
    let mut words = command.split(' ');
    let mut tool = Command::new(words.next().unwrap());
    let output = tool.args(words).current_dir(SAMPLES).output().expect(command);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
