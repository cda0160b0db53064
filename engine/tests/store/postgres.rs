//! A throwaway PostgreSQL server on loopback.

use std::net::{TcpListener, TcpStream};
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

pub struct Bouncer(Child);

impl Drop for Bouncer {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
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
        let port = free_port();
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

    /// PgBouncer in front of the database at `url`, and the URL that leads through it. It has its
    /// stock settings, but few sessions, and stops when it is dropped.
    #[allow(dead_code, reason = "only the store's own tests use it")]
    pub fn bouncer(&self, url: &str, pool_mode: &str) -> (Bouncer, String) {
        let (port, server) = (free_port(), self.port);
        let sessions = if pool_mode == "session" { 20 } else { 2 };
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={server}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = md5\nauth_file = {port}.users\n\
             pool_mode = {pool_mode}\ndefault_pool_size = {sessions}\nserver_round_robin = 1\n"
        );
        std::fs::write(self.folder.join(format!("{port}.ini")), settings).unwrap();
        std::fs::write(self.folder.join(format!("{port}.users")), "\"test\" \"secret\"\n").unwrap();
        let mut command = self.command(Path::new("/usr/sbin/pgbouncer"));
        let mut bouncer = Bouncer(command.args(["-q", &format!("{port}.ini")]).spawn().unwrap());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(bouncer.0.try_wait().unwrap().is_none(), "PgBouncer did not start");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        (bouncer, url.replace(&format!(":{server}/"), &format!(":{port}/")))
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
