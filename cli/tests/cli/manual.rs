//! The manual: its walk-throughs run, and its links lead somewhere.

use std::fs::read_to_string;
use std::path::PathBuf;

use crate::harness::checkout;
use crate::pass::toolchain::{Toolchain, succeed};

/// Each `sh` block runs. A `text` block shows what the one before it printed, with `…` for the rest.
#[test]
fn the_walk_throughs_print_what_they_show() {
    for page in ["docs/start.md", "README.md"] {
        let (tools, mut printed) = (Toolchain::new(), String::new());
        for folder in ["examples", "include"] {
            std::os::unix::fs::symlink(checkout(folder), tools.path(folder)).unwrap();
        }
        let text = read_to_string(checkout(page)).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                // The scripts build and test this very project.
                ("sh", commands) if commands.starts_with("scripts/") => {}
                ("sh", commands) => {
                    let run = succeed(tools.command("bash -euo pipefail -c").arg(commands));
                    printed = run.stderr + &run.stdout;
                }
                (_, shown) => {
                    for part in shown.split(['\n', '…']).map(str::trim) {
                        assert!(printed.contains(part), "{page}: no {part:?} in\n{printed}");
                    }
                }
            }
        }
        assert!(!printed.is_empty(), "{page} has no commands");
    }
}

fn pages() -> Vec<PathBuf> {
    let folders =
        ["", "docs", "docs/contributing"].map(|folder| checkout(folder).read_dir().unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    words.replace(|it: char| !it.is_alphanumeric() && it != '-', "")
}

#[test]
fn every_link_has_its_file_and_its_heading() {
    for page in pages() {
        let text = read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = read_to_string(&file).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == part)
            };
            assert!(file.exists() && (part.is_empty() || has_heading()), "{page:?}: {link}");
        }
    }
}
