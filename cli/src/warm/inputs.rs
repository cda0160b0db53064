//! The requests to warm: from files, folders, standard input, families and the flags themselves.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::iter::once;
use std::path::{Path, PathBuf};

use lanewright_read::{Language, Options, read};
use lanewright_request::Request;
use walkdir::{DirEntry, WalkDir};

use super::families::FamilyFlags;
use crate::exit::Failure;
use crate::request_flags::{RequestFlags, choice};

/// The request fields that say how to give one answer, and mean nothing here.
const UNUSED_FIELDS: [&str; 5] = ["cache", "on_miss", "deadline_ms", "emit", "function_name"];

pub fn hide_unused_flag(flag: clap::Arg) -> clap::Arg {
    if UNUSED_FIELDS.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

#[derive(Clone, clap::Args)]
pub struct Inputs {
    /// Files of requests or compiler text, and folders of them; - is standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// The files' language [default: told from each one's extension or text]
    #[arg(long, value_parser = choice::<Language>(), ignore_case = true)]
    language: Option<Language>,
    /// Take a chain of shuffles in compiler text as one permutation
    #[arg(long)]
    fuse: bool,
    #[command(flatten)]
    families: FamilyFlags,
    #[command(flatten)]
    pub request: RequestFlags,
}

/// A request or the reason why there is none, and where it came from.
pub struct Item {
    pub origin: String,
    pub request: Result<Request, String>,
    /// Whether somebody wrote it, so that a repeat shows demand. A family repeats only by chance.
    pub is_written: bool,
}

impl Item {
    pub fn new(origin: impl Display, request: Result<Request, impl Display>) -> Self {
        let request = request.map_err(|cause| cause.to_string());
        Self { origin: origin.to_string(), request, is_written: false }
    }
}

type Items<'a> = Box<dyn Iterator<Item = Item> + 'a>;

impl Inputs {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.families.is_empty() && !self.flags_are_a_request()
    }

    fn flags_are_a_request(&self) -> bool {
        let fields = self.request.fields();
        ["mask", "shape", "results"].iter().any(|&field| fields.contains_key(field))
    }

    /// Finds what would spoil the whole run, before any of it is done.
    pub fn check(&self) -> Result<(), Failure> {
        let fields = self.request.fields();
        if let Some(field) = UNUSED_FIELDS.iter().find(|&&field| fields.contains_key(field)) {
            let flag = field.replace('_', "-");
            return Err(Failure::bad_input(format!("--{flag} does not apply to warm")));
        }
        for path in self.paths.iter().filter(|path| *path != "-") {
            let unreadable = |cause| Failure::bad_input(format!("{}: {cause}", path.display()));
            if path.metadata().map_err(unreadable)?.is_dir() && files(path).next().is_none() {
                let folder = path.display();
                return Err(Failure::bad_input(format!(
                    "{folder}: no file in it has a known extension"
                )));
            }
        }
        self.families.check(&self.request)
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        let flags =
            self.flags_are_a_request().then(|| Item::new("the flags", self.request.request()));
        let files = self.paths.iter().flat_map(|path| files(path)).flat_map(|file| self.read(file));
        let files = files.map(|item| Item { is_written: true, ..item });
        flags.into_iter().chain(files).chain(self.families.items(&self.request))
    }

    /// None if an input, such as a pipe, can be read only once.
    pub fn count(&self) -> Option<u64> {
        let can_be_reread = |path: &PathBuf| path != "-" && (path.is_file() || path.is_dir());
        self.paths.iter().all(can_be_reread).then(|| self.items().count() as u64)
    }

    fn read(&self, file: Result<PathBuf, Item>) -> Items<'_> {
        let path = match file {
            Ok(path) => path,
            Err(unreadable) => return Box::new(once(unreadable)),
        };
        let (name, input): (String, io::Result<Box<dyn Read + Send>>) = if path == Path::new("-") {
            ("<stdin>".to_owned(), Ok(Box::new(io::stdin())))
        } else {
            (path.display().to_string(), File::open(&path).map(|file| Box::new(file) as _))
        };
        let input = match input {
            Ok(input) => input,
            Err(cause) => return Box::new(once(Item::new(name, Err(cause)))),
        };
        let options = Options {
            language: self.language.or(Language::of_path(&path)),
            defaults: self.request.fields(),
            fuse: self.fuse,
            ..Options::default()
        };
        Box::new(read(input, &options).map(move |item| match item {
            Ok(item) => Item::new(format!("{name}:{}", item.line), item.request),
            Err(cause) => Item::new(&name, Err(cause)),
        }))
    }
}

/// A file itself, or the files under a folder that have a known extension and are not hidden.
fn files(path: &Path) -> Box<dyn Iterator<Item = Result<PathBuf, Item>>> {
    if !path.is_dir() {
        return Box::new(once(Ok(path.to_owned())));
    }
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let folder = path.display().to_string();
    let walk = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    Box::new(walk.filter_map(move |entry| match entry.map(DirEntry::into_path) {
        Ok(path) => (Language::of_path(&path).is_some() && path.is_file()).then_some(Ok(path)),
        Err(cause) => Some(Err(Item::new(&folder, Err(cause)))),
    }))
}
