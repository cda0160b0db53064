//! The processors' timings against `llvm-mca`.

use lanewright_targets::x86::{on, timed_instructions};

use crate::mca;

#[test]
fn every_instruction_has_the_timing_that_llvm_mca_gives_it() {
    let timings = |target: lanewright_ir::Target| {
        let cpu = target.cpu().unwrap();
        let mut all = timed_instructions(target);
        // Conversions come only at a target's own width.
        let narrower = [16, 32].into_iter().filter(|&bytes| bytes < target.register_bytes());
        all.extend(
            narrower
                .flat_map(|bytes| timed_instructions(on(cpu, bytes)))
                .filter(|(form, _)| form.contains("2m ") || form.contains("m2b ")),
        );
        let text = mca::timings("x86_64", cpu, &all);
        // A write mask seldom changes a timing.
        let is_news = |line: &&str| {
            let plain = line.replace(" zeroing", "").replace(" merging", "");
            plain == *line || !text.contains(&format!("\n{plain}\n"))
        };
        text.lines().filter(is_news).map(|line| format!("{line}\n")).collect::<String>()
    };
    let text = Vec::from_iter(on("x86-64", 16).relatives().into_iter().map(timings)).join("\n");
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/x86/timings.txt")]
        .assert_eq(&text);
}
