//! Runs the real binary, as a command or as a server.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};

/// Only a bound on hangs: no test depends on how fast the machine is.
const PATIENCE: Duration = Duration::from_secs(120);

/// The binary, with none of the developer's settings.
pub fn lanewright() -> Command {
    without_settings(env!("CARGO_BIN_EXE_lanewright"))
}

pub fn without_settings(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("LANEWRIGHT_")) {
        command.env_remove(name);
    }
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("a signal ended it");
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The output of a successful run.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 0, "{self:?}");
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn run(args: &[&str]) -> Run {
    Run::of(lanewright().args(args))
}

pub fn run_with_input(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    Run::of(lanewright().args(args).stdin(file))
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the text is not JSON.
    pub json: Value,
}

impl Reply {
    /// Empty if it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The status and the `code` of a problem document.
    #[track_caller]
    pub fn problem(&self) -> (u16, &str) {
        assert_eq!(self.header("content-type"), "application/problem+json", "{self:?}");
        assert_eq!(self.json["status"], self.status);
        (self.status, self.json["code"].as_str().unwrap())
    }
}

/// `lanewright serve` on a free port, killed when dropped.
pub struct Server {
    pub url: String,
    child: Child,
    directory: TempDir,
    agent: ureq::Agent,
}

impl Server {
    /// Its cache is a new file, unless `flags` has `--db`.
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(lanewright().arg("serve").args(flags))
    }

    pub fn on(db: &Path) -> Self {
        Self::spawn(lanewright().args(["serve", "--db"]).arg(db))
    }

    /// Runs a command that ends in `lanewright serve`, in a directory of its own.
    pub fn spawn(command: &mut Command) -> Self {
        let directory = TempDir::new().unwrap();
        let log = directory.path().join("log");
        command.current_dir(&directory).env("LANEWRIGHT_LISTEN", "127.0.0.1:0");
        command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).build().into();
        let mut server =
            Self { url: String::new(), child: command.spawn().unwrap(), directory, agent };

        let mut line = String::new();
        BufReader::new(server.child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ");
        server.url = url.unwrap_or_else(|| panic!("it did not start: {}", server.log())).to_owned();
        server
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// The cache that it has by default.
    pub fn db(&self) -> PathBuf {
        self.directory.path().join("lanewright.db")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.directory.path().join("log")).unwrap()
    }

    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Reply, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |all, &(name, value)| all.header(name, value));
        let response = match method {
            "GET" => self.agent.run(request.body(())?),
            _ => self.agent.run(request.body(body)?),
        };
        let (head, body) = response?.into_parts();
        let text = body.into_with_config().read_to_string()?;
        let json = serde_json::from_str(&text).unwrap_or_default();
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, text, json })
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        self.try_send(method, path, headers, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send("POST", path, &[("content-type", "application/json")], &body.to_string())
    }

    /// The answer to a request that must succeed.
    #[track_caller]
    pub fn answer(&self, request: &Value) -> Value {
        let reply = self.post("/v1/sequences", request);
        assert_eq!(reply.status, 200, "{}", reply.text);
        reply.json
    }

    /// Sends a request for a sequence without waiting. Dropping the stream hangs up.
    pub fn begin(&self, request: &Value) -> TcpStream {
        self.begin_at("/v1/sequences", request)
    }

    pub fn begin_at(&self, path: &str, request: &Value) -> TcpStream {
        let (body, mut stream) = (request.to_string(), TcpStream::connect(self.address()).unwrap());
        let head = format!("POST {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close");
        write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream
    }

    /// The value of a series, such as `lanewright_queued_jobs{pool="quick"}`.
    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").text;
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {series} in {text}")).parse().unwrap()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[allow(dead_code, reason = "only benchmarks look at memory")]
    pub fn peak_mib(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
    }

    /// Sends a signal, such as `TERM` or `KILL`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Asks it to drain, and waits for its end.
    pub fn stop(&mut self) -> ExitStatus {
        self.signal("TERM");
        wait_until("the server has stopped", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A path in the repository.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Builds a program on `lanewright.hpp`, with the flags that compilers are built with.
pub fn compile_cpp(source: &str) -> PathBuf {
    let program =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(Path::new(source).file_stem().unwrap());
    let flags = "-std=c++17 -fno-exceptions -fno-rtti -D_GLIBCXX_ASSERTIONS -Iinclude -Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow";
    let mut compiler = Command::new("c++");
    compiler.current_dir(checkout("")).args(flags.split_whitespace());
    // Another test process may be running the program, so it is replaced and not overwritten.
    let fresh = program.with_extension(std::process::id().to_string());
    let run = Run::of(compiler.args([source, "-lsqlite3", "-o"]).arg(&fresh));
    assert_eq!(run.status, 0, "{}", run.stderr);
    std::fs::rename(fresh, &program).unwrap();
    program
}
