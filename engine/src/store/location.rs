//! Where a cache is.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use sqlx::postgres::PgConnectOptions;

/// A SQLite file, or a `postgres://` URL. It never prints a password.
#[derive(Clone)]
pub struct Location(pub(super) Place);

#[derive(Clone)]
pub(super) enum Place {
    File(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Location {
    /// Whether workers on other machines can reach it.
    pub fn is_shared(&self) -> bool {
        matches!(self.0, Place::Postgres(_))
    }
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        Self(Place::File(path))
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => match text.parse() {
                Ok(options) => Ok(Self(Place::Postgres(Box::new(options)))),
                Err(cause) => Err(format!("not a valid PostgreSQL URL: {cause}")),
            },
            Some((scheme, _)) => {
                Err(format!("unknown scheme {scheme}://; give a file's path or a postgres:// URL"))
            }
            None if text.is_empty() => Err("give a file's path or a postgres:// URL".to_owned()),
            None => Ok(PathBuf::from(text).into()),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::File(path) => path.display().fmt(f),
            Place::Postgres(options) => {
                let (user, host) = (options.get_username(), options.get_host());
                let database = options.get_database().unwrap_or(user);
                write!(f, "postgres://{user}@{host}:{}/{database}", options.get_port())
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
