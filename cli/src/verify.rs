//! `lanewright verify`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytes;
use lanewright_engine::store::Location;
use lanewright_engine::{Caller, Candidate, Engine, EngineSettings, Verdict};
use lanewright_read::MAX_DOCUMENT_BYTES;

use crate::cache::adopt::adopt;
use crate::exit::{self, Failure, Outcome, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A JSON object with `request` and `program`; - is standard input
    file: PathBuf,
    /// The program as assembly or as IR with the target's intrinsics, in place of the file's own
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// Put the program in the cache, if it is proven and better than the cache's own
    #[arg(long)]
    store: bool,
    /// The cache for --store: a SQLite file or a postgres:// URL
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true, default_value = "lanewright.db")]
    #[arg(value_parser = crate::database::Unechoed)]
    db: Location,
    /// The time that Z3 has
    #[arg(long, value_name = "MS", default_value_t = EngineSettings::default().proof_timeout_ms)]
    proof_timeout_ms: u32,
}

pub async fn run(args: Args) -> Outcome {
    let candidate = candidate(&args)?;
    let mut settings = EngineSettings::default();
    (settings.proof_timeout_ms, settings.max_steps) = (args.proof_timeout_ms, u32::MAX);
    let verdict =
        Engine::new(None, settings)?.verify(candidate.clone(), &Caller::trusted()).await?;
    let (summary, status) = match &verdict {
        Verdict::Equivalent { solver, unconfirmed, .. } => {
            let doubts: String =
                unconfirmed.iter().map(|it| format!("\nunconfirmed: {it}")).collect();
            (format!("equivalent: right for every input, by {solver}{doubts}"), ExitCode::SUCCESS)
        }
        Verdict::Different(refutation) => (format!("different: {refutation}"), exit::NO.into()),
    };
    if args.json {
        print_json(&verdict)?;
    } else {
        writeln!(io::stdout(), "{summary}")?;
    }
    if args.store && status == ExitCode::SUCCESS {
        adopt(&args.db, candidate, Duration::from_millis(args.proof_timeout_ms.into())).await?;
    }
    Ok(status)
}

fn candidate(args: &Args) -> Result<Candidate, Failure> {
    let blame = |path: &Path, cause: &dyn std::fmt::Display| {
        Failure::bad_input(format!("{}: {cause}", path.display()))
    };
    let text = |path| read(path).map_err(|cause| blame(path, &cause));
    let in_file = |cause| blame(&args.file, &cause);
    let mut whole: serde_json::Value =
        lanewright_request::from_json(text(&args.file)?.as_bytes()).map_err(in_file)?;
    if let (Some(path), Some(fields)) = (&args.program, whole.as_object_mut()) {
        fields.insert("program".to_owned(), text(path)?.into());
    }
    lanewright_read::with_steps(whole)
        .and_then(|whole| lanewright_ir::json::from_value(&whole))
        .map_err(in_file)
}

fn read(path: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let input: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let text =
        io::read_to_string(DecodeReaderBytes::new(input).take(MAX_DOCUMENT_BYTES as u64 + 1))?;
    if text.len() > MAX_DOCUMENT_BYTES {
        return Err(format!("the file is over {MAX_DOCUMENT_BYTES} bytes").into());
    }
    Ok(text)
}
