//! `lanewright plugin`: builds the LLVM pass from sources that are part of this binary.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use lanewright_ir::Key;

use crate::exit::{Failure, Outcome};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../llvm/", $name)))),*] };
}

const SOURCES: [(&str, &str); 10] = sources![
    "plugin.cpp",
    "programs.h",
    "regions.h",
    "replace_regions.h",
    "session.h",
    "splice.h",
    "strided_loops.h",
    "tracer.h",
    "trial.h",
    "vectorize_loops.h"
];

/// The releases of LLVM that the plugin is tested with, the preferred first.
const RELEASES: [&str; 2] = ["22", "19"];

#[derive(clap::Args)]
pub struct Args {
    /// The llvm-config of the LLVM that will load the plugin [default: llvm-config-22, or else -19]
    #[arg(long, value_name = "PATH", env = "LANEWRIGHT_LLVM_CONFIG")]
    llvm_config: Option<PathBuf>,
}

/// Tells a plugin that was built from these sources from any other.
pub fn fingerprint() -> String {
    Key::of_text(&SOURCES.map(|(_, text)| text).concat()).to_string()[..16].to_owned()
}

/// Where the plugin, and the pass's answers and verdicts, are kept.
pub fn cache_directory() -> Result<PathBuf, Failure> {
    let directory = dirs::cache_dir()
        .ok_or_else(|| Failure::fault("there is no cache directory; set XDG_CACHE_HOME"))?;
    Ok(directory.join("lanewright"))
}

struct Llvm {
    version: String,
    tools: String,
    headers: PathBuf,
    flags: Vec<String>,
}

impl Llvm {
    fn ask(llvm_config: &Path) -> Option<Self> {
        let output = Command::new(llvm_config)
            .args(["--version", "--bindir", "--includedir", "--cxxflags"])
            .output()
            .ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        let [version, tools, headers, flags] = Vec::from_iter(text.lines())[..] else {
            return None;
        };
        let flags = flags.split_whitespace().map(str::to_owned).collect();
        Some(Self {
            version: version.to_owned(),
            tools: tools.to_owned(),
            headers: headers.into(),
            flags,
        })
    }

    fn release(&self) -> &str {
        self.version.split('.').next().unwrap_or_default()
    }

    fn check(&self) -> Result<(), Failure> {
        let (release, tools) = (self.release(), Path::new(&self.tools));
        let fault = if release.parse::<u32>().is_ok_and(|release| release < 19) {
            format!("LLVM {release} is too old; install the package llvm-22-dev")
        } else if !self.headers.join("llvm/IR/Module.h").exists() {
            format!(
                "LLVM {release} has no headers in {}; install the package llvm-{release}-dev",
                self.headers.display()
            )
        } else if !["llc", "llvm-mca", "llvm-size"].iter().all(|tool| tools.join(tool).exists()) {
            format!(
                "{} lacks llc, llvm-mca or llvm-size; install the package llvm-{release}",
                self.tools
            )
        } else {
            return Ok(());
        };
        Err(Failure::fault(fault))
    }

    /// Builds beside the plugin's place, so that nobody ever loads half of one.
    fn build(&self, plugin: &Path) -> Result<(), Failure> {
        let folder = tempfile::tempdir_in(plugin.parent().unwrap_or(plugin))?;
        SOURCES.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
        writeln!(
            std::io::stderr(),
            "Building the pass plugin for LLVM {}. This happens once, and takes a minute.",
            self.version
        )
        .ok();
        let mut compiler = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()));
        compiler.current_dir(&folder).args(&self.flags);
        compiler.args([
            "-O1",
            "-w",
            "-shared",
            "-fPIC",
            "-fvisibility=hidden",
            "plugin.cpp",
            "-o",
            "plugin.so",
        ]);
        compiler
            .arg(format!("-DLANEWRIGHT_SOURCES={:?}", fingerprint()))
            .arg(format!("-DLANEWRIGHT_LLVM_TOOLS={:?}", self.tools));
        let output = compiler.output().map_err(|cause| {
            Failure::fault(format!("cannot run a C++ compiler ({cause}); install the package g++"))
        })?;
        if !output.status.success() {
            return Err(Failure::fault(format!(
                "the plugin does not build:\n{:.4000}",
                String::from_utf8_lossy(&output.stderr)
            )));
        }
        Ok(fs::rename(folder.path().join("plugin.so"), plugin)?)
    }
}

pub fn run(args: &Args) -> Outcome {
    let llvm = match &args.llvm_config {
        Some(path) => Llvm::ask(path).ok_or_else(|| {
            Failure::bad_input(format!(
                "--llvm-config: {} is not an llvm-config that runs",
                path.display()
            ))
        })?,
        None => {
            let found = RELEASES
                .iter()
                .find_map(|release| Llvm::ask(format!("llvm-config-{release}").as_ref()));
            found.ok_or_else(|| Failure::fault("found no llvm-config-22; install the package llvm-22-dev, or give --llvm-config"))?
        }
    };
    llvm.check()?;
    let build =
        Key::of_text(&[&fingerprint(), &llvm.version, &llvm.tools].map(String::as_str).join("\n"))
            .to_string();
    let folder = cache_directory()?.join("plugins");
    let plugin = folder.join(format!("lanewright-llvm{}-{}.so", llvm.release(), &build[..16]));
    if !plugin.exists() {
        // Parallel jobs wait for the one that builds it.
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.map_err(|cause| Failure::from(cause).at(folder.display()))?;
        lock.lock()?;
        if !plugin.exists() {
            llvm.build(&plugin)?;
        }
    }
    writeln!(std::io::stdout(), "{}", plugin.display())?;
    Ok(ExitCode::SUCCESS)
}
