//! Rules for the workspace's own source, which the compiler does not hold it to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const TARGETS: &str = env!("CARGO_MANIFEST_DIR");

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

/// The product's files in a folder, and not its tests.
fn files(path: &Path) -> Vec<PathBuf> {
    match path {
        _ if stem(path) == "tests" => Vec::new(),
        _ if path.is_dir() => children(path).iter().flat_map(|child| files(child)).collect(),
        _ => Vec::from_iter((path.extension() == Some("rs".as_ref())).then(|| path.to_owned())),
    }
}

/// The folder of each crate's root module, but for the registry's.
fn other_crates() -> Vec<PathBuf> {
    let mut folders = children(Path::new(TARGETS).parent().unwrap());
    folders.retain(|folder| folder.join("Cargo.toml").exists() && folder != TARGETS);
    assert!(folders.len() > 5);
    folders.iter().map(|folder| folder.join("src")).collect()
}

fn family_folders() -> Vec<PathBuf> {
    let mut folders = children(TARGETS.as_ref());
    folders.retain(|folder| folder.join("mod.rs").exists());
    folders
}

/// A file's tokens, without its comments, its docs and its inline tests.
fn tokens(text: &str) -> Vec<String> {
    fn flatten(stream: TokenStream, words: &mut Vec<String>) {
        for token in stream {
            let TokenTree::Group(group) = token else {
                words.push(token.to_string());
                continue;
            };
            let is_doc =
                || group.stream().into_iter().next().is_some_and(|it| it.to_string() == "doc");
            match group.delimiter() {
                Delimiter::Bracket if is_doc() => {}
                Delimiter::Brace if words.ends_with(&["mod", "tests"].map(String::from)) => {}
                _ => {
                    words.push("{".into());
                    flatten(group.stream(), words);
                    words.push("}".into());
                }
            }
        }
    }
    let mut words = Vec::new();
    flatten(text.parse().unwrap(), &mut words);
    words
}

fn tokens_of(file: &Path) -> Vec<String> {
    tokens(&fs::read_to_string(file).unwrap())
}

#[test]
fn only_the_registry_names_a_target() {
    let targets = lanewright_targets::all().iter().map(|target| target.name().to_owned());
    let names = BTreeSet::from_iter(targets.chain(family_folders().iter().map(|it| stem(it))));
    let mut found = BTreeSet::new();
    // The search's own SIMD kernels name the machine that it runs on.
    let is_host = |file: &PathBuf| file.iter().any(|part| part == "simd");
    for file in other_crates().iter().flat_map(|root| files(root)).filter(|file| !is_host(file)) {
        let text = tokens_of(&file).join(" ").to_lowercase();
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let named = words.filter(|&word| names.contains(word));
        found.extend(named.map(|word| format!("{}: {word}", file.display())));
    }
    assert!(found.is_empty(), "{found:#?}");
}

/// The names that a path's next part gives: one, or the first of each entry of a `{..}` list.
fn heads(words: &[String]) -> Vec<&str> {
    if words[0] != "{" {
        return vec![&words[0]];
    }
    let (mut depth, mut names) = (0, Vec::new());
    for pair in words.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match (depth, pair[0].as_str()) {
            (0, _) => break,
            (1, "{" | ",") => names.push(pair[1].as_str()),
            _ => {}
        }
    }
    names
}

/// The names that a module takes from the crate's root, which is `depth` modules above it.
fn taken_from_root(words: &[String], depth: usize) -> Vec<&str> {
    let paths = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    let follows =
        |at: usize, path: &Vec<&str>| at >= path.len() && words[at - path.len()..at] == path[..];
    let starts = (0..words.len()).filter(|&at| paths.iter().any(|path| follows(at, path)));
    starts.flat_map(|at| heads(&words[at..])).collect()
}

/// Which of its sibling modules each top-level module uses, and a name that it takes from each.
type Uses = BTreeMap<String, BTreeMap<String, String>>;

fn uses(root: &Path) -> Uses {
    let (roots, files): (Vec<_>, Vec<_>) = files(root)
        .into_iter()
        .partition(|file| ["lib.rs", "main.rs"].iter().any(|name| *file == root.join(name)));
    let parts = |file: &Path| {
        let path = file.strip_prefix(root).unwrap().iter().map(|part| stem(part.as_ref()));
        Vec::from_iter(path.filter(|part| part != "mod"))
    };
    let modules = BTreeSet::from_iter(files.iter().map(|file| parts(file).remove(0)));
    let mut homes = BTreeMap::from_iter(modules.iter().map(|it| (it.clone(), it.clone())));
    let root_words = Vec::from_iter(roots.iter().flat_map(|file| tokens_of(file)));
    for statement in root_words.split(|word| word == "use").skip(1) {
        let path = statement.iter().take_while(|word| *word != ";");
        let mut path =
            path.filter(|word| *word != "crate" && word.starts_with(char::is_alphabetic));
        if let Some(module) = path.next().filter(|first| modules.contains(*first)) {
            path.for_each(|name| _ = homes.entry(name.clone()).or_insert(module.clone()));
        }
    }
    let mut uses = Uses::new();
    for file in &files {
        let (parts, words) = (parts(file), tokens_of(file));
        for name in taken_from_root(&words, parts.len()) {
            if let Some(home) = homes.get(name).filter(|&home| *home != parts[0]) {
                uses.entry(parts[0].clone()).or_default().insert(home.clone(), name.to_owned());
            }
        }
    }
    uses
}

/// What is left once the modules that lead to no cycle, or that none leads to, are gone.
fn cycles(mut uses: Uses) -> Uses {
    loop {
        let before = uses.clone();
        uses.values_mut().for_each(|used| used.retain(|module, _| before.contains_key(module)));
        let is_used = |module: &String| before.values().any(|used| used.contains_key(module));
        uses.retain(|module, used| !used.is_empty() && is_used(module));
        if uses == before {
            return uses;
        }
    }
}

#[test]
fn no_crate_has_a_cycle_among_its_modules() {
    let roots = other_crates().into_iter().chain([TARGETS.into()]);
    let found = roots.flat_map(|root| {
        let edges = cycles(uses(&root)).into_iter();
        edges.map(move |(module, used)| format!("{}: {module} uses {used:?}\n", root.display()))
    });
    let found: String = found.collect();
    assert!(found.is_empty(), "{found}");
}

#[test]
fn a_cycle_is_seen_through_the_names_that_the_root_exports() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("b")).unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::{Other, First};"),
        ("a.rs", "use crate::{c::{self, Third}, b::Second};"),
        ("b/inner.rs", "fn f(_: super::super::First) {}"),
        ("c.rs", "/// [`crate::First`]\nstruct Third; mod tests { use crate::First; }"),
    ] {
        fs::write(root.path().join(file), text).unwrap();
    }
    assert_eq!(Vec::from_iter(cycles(uses(root.path())).into_keys()), ["a", "b"]);
}
