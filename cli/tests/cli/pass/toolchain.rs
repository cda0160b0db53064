//! Runs LLVM's tools with the plugin, in a folder and with a cache of their own.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Run, lanewright, without_settings};

#[track_caller]
pub fn succeed(command: &mut Command) -> Run {
    let run = Run::of(command);
    assert_eq!(run.status, 0, "{command:?}\n{}{}", run.stdout, run.stderr);
    run
}

pub struct Toolchain {
    pub folder: TempDir,
    pub plugin: String,
}

impl Toolchain {
    pub fn new() -> Self {
        Self::of_release(22)
    }

    /// Plugins take a minute to build, so every test shares them.
    pub fn of_release(release: u32) -> Self {
        let (shared, folder) = (Path::new(env!("CARGO_TARGET_TMPDIR")), TempDir::new().unwrap());
        let mut build = lanewright();
        build.args(["plugin", "--llvm-config", &format!("llvm-config-{release}")]);
        let plugin = succeed(build.env("XDG_CACHE_HOME", shared)).stdout.trim().to_owned();
        std::fs::create_dir(folder.path().join("lanewright")).unwrap();
        let plugins = "lanewright/plugins";
        std::os::unix::fs::symlink(shared.join(plugins), folder.path().join(plugins)).unwrap();
        Self { folder, plugin }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program and its arguments, parted by spaces, with `lanewright` on its path.
    pub fn command(&self, words: &str) -> Command {
        let mut words = words.split_whitespace();
        let mut command = without_settings(words.next().unwrap());
        let ours = Path::new(env!("CARGO_BIN_EXE_lanewright")).parent().unwrap();
        let path = format!("{}:{}", ours.display(), std::env::var("PATH").unwrap());
        command.args(words).current_dir(&self.folder).env("PATH", path);
        command.env("XDG_CACHE_HOME", self.folder.path()).env("no_proxy", "127.0.0.1");
        command
    }

    #[track_caller]
    pub fn run(&self, words: &str) -> Run {
        succeed(&mut self.command(words))
    }

    /// Clang with the pass.
    pub fn clang(&self, flags: &str) -> Command {
        let mut command = self.command(&format!("/usr/bin/clang-22 {flags}"));
        command.arg(format!("-fpass-plugin={}", self.plugin));
        command
    }
}
