//! A throwaway PostgreSQL server on loopback.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Cleans up when its input closes, which it does however the test process ends.
const GUARD: &str = r#"read -r _; "$0" -s -D data -m immediate stop; rm -rf "$PWD""#;

pub struct Postgres {
    folder: PathBuf,
    port: u16,
    databases: AtomicU32,
    guard: Option<Child>,
}

fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql").expect("PostgreSQL is installed");
    versions.map(|version| version.unwrap().path().join("bin").join(name)).max().unwrap()
}

impl Postgres {
    /// One server for the tests that do not stop it.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<Postgres> = OnceLock::new();
        SHARED.get_or_init(Self::new)
    }

    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        if folder.metadata().unwrap().uid() == 0 {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = Self { folder, port, databases: AtomicU32::new(0), guard: None };
        let mut guard = server.command(Path::new("sh"));
        guard.args(["-c", GUARD]).arg(program("pg_ctl")).stderr(Stdio::null());
        server.guard = Some(guard.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
        server.run("initdb", &["-D", "data", "-U", "test", "-A", "trust", "--no-sync"]);
        server.start();
        server
    }

    pub fn start(&self) {
        let settings = format!("-p {} -h 127.0.0.1 -k '' -F", self.port);
        self.run("pg_ctl", &["-D", "data", "-l", "log", "-o", &settings, "start"]);
    }

    /// Stops as a crash would.
    pub fn stop(&self) {
        self.run("pg_ctl", &["-D", "data", "-m", "immediate", "stop"]);
    }

    /// The URL of a new, empty database.
    pub fn database(&self) -> String {
        let name = format!("cache{}", self.databases.fetch_add(1, Ordering::Relaxed));
        let port = self.port.to_string();
        self.run("createdb", &["-h", "127.0.0.1", "-p", &port, "-U", "test", &name]);
        format!("postgres://test:secret@127.0.0.1:{port}/{name}")
    }

    fn command(&self, program: &Path) -> Command {
        let (mut command, owner) = (Command::new(program), self.folder.metadata().unwrap());
        command.current_dir(&self.folder).env("LC_ALL", "C").uid(owner.uid());
        command
    }

    fn run(&self, name: &str, args: &[&str]) {
        let output = self.command(&program(name)).args(args).output().unwrap();
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Some(mut guard) = self.guard.take() {
            guard.wait().unwrap();
        }
    }
}
