//! Files that a parallel build may be reading while they are written.

use std::collections::HashSet;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::exit::Failure;

/// Follows links, so that replacing a file leaves them in place.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

pub fn check_distinct<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    for path in paths {
        if !seen.insert(resolve(path).map_err(Failure::bad_input)?) {
            let rule = "the manifest, the lockfile and the output must be different files";
            return Err(Failure::bad_input(rule).at(path.display()));
        }
    }
    Ok(())
}

/// Whether the file has this text, even in a checkout that converts line ends.
pub fn holds(path: &Path, text: &str) -> bool {
    std::fs::read_to_string(path).is_ok_and(|held| held.replace("\r\n", "\n") == text)
}

/// Replaces the file in one step. One that is already right keeps its time, and so starts no rebuild.
pub fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    if path.exists() && !path.is_file() {
        return Err(Failure::bad_input("is not a regular file").at(path.display()));
    }
    if holds(path, text) {
        return Ok(());
    }
    write_beside_and_rename(path, text).map_err(|cause| Failure::fault(cause).at(path.display()))
}

fn write_beside_and_rename(path: &Path, text: &str) -> io::Result<()> {
    let path = resolve(path)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
