//! Notices that a SQLite file has been deleted or replaced while it is open.
//!
//! SQLite goes on using the file that it opened, and finds that file's log (`-wal` and `-shm`) by
//! name alone. Left to itself it would lose every write, and fold the log into the new file.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::SystemTime;

use super::StoreFault;
use super::sqlite::APPLICATION_ID;

/// Which file a name stands for. The time of birth tells apart two that had one inode in turn.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    device: u64,
    inode: u64,
    born: Option<SystemTime>,
}

impl Identity {
    fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    fn of(file: &fs::Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino(), born: file.created().ok() }
    }
}

/// The start of a SQLite file, or zeros if it is too short.
struct Header([u8; 72]);

impl Header {
    fn read(file: &File) -> Self {
        let mut bytes = [0; 72];
        Self(file.read_exact_at(&mut bytes, 0).map_or([0; 72], |()| bytes))
    }

    /// SQLite writes this to the file itself before it starts a log.
    fn is_in_wal_mode(&self) -> bool {
        self.0[19] == 2
    }

    fn is_a_cache(&self) -> bool {
        self.0[68..] == APPLICATION_ID.to_be_bytes()[4..]
    }
}

pub(super) struct Watch {
    /// As it was given, so that a link that is pointed elsewhere counts as a new file.
    path: PathBuf,
    /// With links followed, which is where SQLite puts the log.
    real_path: PathBuf,
    identity: Identity,
    /// Closing any descriptor of a file drops the process's locks on it, SQLite's included. So this
    /// one stays open as long as the connections do, and no longer.
    file: RwLock<Option<File>>,
    /// The last log that was seen beside the watched file.
    log: Mutex<Option<Identity>>,
}

impl Watch {
    pub fn new(path: &Path) -> io::Result<Self> {
        let (real_path, file) = (path.canonicalize()?, File::open(path)?);
        let (path, identity) = (path.to_owned(), Identity::of(&file.metadata()?));
        let watch = Self { path, real_path, identity, file: Some(file).into(), log: None.into() };
        watch.note_log();
        Ok(watch)
    }

    pub fn check(&self) -> Result<(), StoreFault> {
        let is_there = Identity::at(&self.path) == Some(self.identity) && !self.is_overwritten();
        is_there.then_some(()).ok_or(StoreFault::Replaced)
    }

    /// Whether a snapshot has been copied into the same inode, as `cp` does.
    pub fn is_overwritten(&self) -> bool {
        let file = self.file.read().unwrap_or_else(PoisonError::into_inner);
        let has_no_log = || file.as_ref().is_some_and(|file| !Header::read(file).is_in_wal_mode());
        let had_log = || self.log().is_some() || beside(&self.real_path, LOG).exists();
        // The header is read again, since the file may just have entered WAL mode.
        has_no_log() && had_log() && has_no_log()
    }

    /// Remembers the log, so that it can later be told from that of a new file.
    pub fn note_log(&self) {
        let log = Identity::at(&beside(&self.real_path, LOG));
        if log.is_some() && Identity::at(&self.real_path) == Some(self.identity) {
            *self.log() = log;
        }
    }

    fn log(&self) -> MutexGuard<'_, Option<Identity>> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Removes the watched file's log, if another file has taken its place.
    pub fn remove_orphaned_log(&self) -> io::Result<()> {
        let (log, own) = (beside(&self.real_path, LOG), *self.log());
        if self.is_overwritten() {
            remove_log_if(&self.real_path, || Ok(self.is_overwritten() && empty(&log)?))
        } else if own.is_some() && Identity::at(&self.real_path) != Some(self.identity) {
            remove_log_if(&self.real_path, || Ok(Identity::at(&log) == own))
        } else {
            Ok(())
        }
    }

    pub fn close(&self) {
        self.file.write().unwrap_or_else(PoisonError::into_inner).take();
    }
}

pub(super) const LOG: &str = "-wal";
const LOG_INDEX: &str = "-shm";

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Removes a log that an earlier file of this name left behind: one beside no file, or beside a
/// snapshot, which never has a log.
pub(super) fn remove_stale_log(path: &Path) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let is_stale = || {
        if !beside(&path, LOG).exists() {
            return Ok(false);
        }
        match File::open(&path).map(|file| Header::read(&file)) {
            Ok(header) => Ok(header.is_a_cache() && !header.is_in_wal_mode()),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(true),
            Err(cause) => Err(cause),
        }
    };
    if !is_stale()? {
        return Ok(());
    }
    remove_log_if(&path, || Ok(is_stale()? && (!path.exists() || empty(&beside(&path, LOG))?)))
}

/// A connection to a file that was overwritten sees no move, and would fold its open log in as it
/// closes, even once that has no name.
fn empty(log: &Path) -> io::Result<bool> {
    File::options().write(true).open(log)?.set_len(0).map(|()| true)
}

/// Decides under a lock on the folder, lest one process remove the log that another has just begun.
fn remove_log_if(path: &Path, is_stale: impl Fn() -> io::Result<bool>) -> io::Result<()> {
    let remove = || {
        let folder = File::open(path.with_file_name(""))?;
        folder.lock()?;
        if is_stale()? {
            fs::remove_file(beside(path, LOG_INDEX)).or_else(unless_gone)?;
            fs::remove_file(beside(path, LOG))?;
        }
        Ok(())
    };
    remove().or_else(unless_gone)
}

fn unless_gone(cause: io::Error) -> io::Result<()> {
    if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) }
}
