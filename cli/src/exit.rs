//! How a command ends: its exit status, and one line that says why.

use clap::error::ContextKind::{
    Custom, InvalidArg, InvalidSubcommand, InvalidValue, PriorArg, SuggestedArg,
    SuggestedSubcommand, ValidValue,
};
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::error::ErrorKind;
use lanewright_engine::store::StoreError;
use lanewright_engine::{Error, ErrorCode};
use lanewright_ir::RequestError;

pub const STATUSES: &str = "Exit status: 0 for success, 1 for \"no\" (a refuted program, a cache \
    miss), 2 for bad input or usage, 3 for a fault of the disk, the network or the solver.";

pub const NO: u8 = 1;
const BAD_INPUT: u8 = 2;
const FAULT: u8 = 3;

pub type Outcome = Result<ExitCode, Failure>;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    /// None if the reader of our output has left, which needs no comment.
    message: Option<String>,
}

impl Failure {
    fn new(status: u8, message: impl Display) -> Self {
        Self { status, message: Some(message.to_string()) }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(BAD_INPUT, message)
    }

    pub fn fault(message: impl Display) -> Self {
        Self::new(FAULT, message)
    }

    /// Says which file, or which line of it, the failure is about.
    pub fn at(self, place: impl Display) -> Self {
        Self { message: self.message.map(|message| format!("{place}: {message}")), ..self }
    }

    /// Every value, or else every failure, under the gravest status.
    pub fn all_or<T>(results: impl IntoIterator<Item = Result<T, Self>>) -> Result<Vec<T>, Self> {
        let (mut values, mut messages, mut gravest) = (Vec::new(), Vec::new(), None);
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(Self { status, message }) => {
                    gravest = gravest.max(Some(status));
                    messages.extend(message);
                }
            }
        }
        messages.dedup();
        gravest.map_or(Ok(values), |status| Err(Self::new(status, messages.join("\nerror: "))))
    }

    /// Prints help and exits if that is what was asked for. Else names the fault on one line.
    pub fn usage(error: clap::Error) -> Self {
        if !error.use_stderr()
            || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        {
            error.exit();
        }
        let part = |(kind, before, after)| {
            let text = error.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
            text.map(|text| format!("{before}{text}{after}"))
        };
        let subject = [
            (InvalidSubcommand, ": ", ""),
            (InvalidArg, ": ", ""),
            (PriorArg, " with ", ""),
            (InvalidValue, " is '", "'"),
        ];
        let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
        let advice = [
            (Custom, ": ", ""),
            (ValidValue, "; valid: ", ""),
            (SuggestedSubcommand, "; did you mean ", "?"),
            (SuggestedArg, "; did you mean ", "?"),
        ];
        let [subject, advice] = [subject, advice].map(|parts| parts.into_iter().filter_map(part));
        let details: String = subject.chain(cause).chain(advice).collect();
        Self::bad_input(format!("{}{details}", error.kind()))
    }

    pub fn report(self) -> ExitCode {
        if let Some(message) = self.message {
            writeln!(io::stderr(), "error: {message}").ok();
        }
        ExitCode::from(self.status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.code {
            ErrorCode::CacheMiss | ErrorCode::Infeasible => Self::new(NO, error),
            ErrorCode::InvalidRequest | ErrorCode::TooLarge => Self::bad_input(error),
            _ => Self::fault(error),
        }
    }
}

impl From<RequestError> for Failure {
    fn from(error: RequestError) -> Self {
        Self::bad_input(error)
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::fault(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { status: FAULT, message: None },
            _ => Self::fault(error),
        }
    }
}

/// Reports a fault that the command has worked around.
pub fn warn(message: impl Display) {
    writeln!(io::stderr(), "warning: {message}").ok();
}

/// Writes one line of JSON to standard output.
pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string(value).map_err(Failure::fault)?;
    Ok(writeln!(io::stdout(), "{json}")?)
}
