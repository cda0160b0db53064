//! The output: the flat functions, and then those in loop form.

use lanewright_codegen::{Function, LoopFunction};
use lanewright_ir::{Format, RequestError};
use lanewright_plans::Frame;

use super::manifest::Entry;
use super::pin::Pin;
use crate::declarations::Declarations;

pub fn text(format: Format, entries: &[Entry], pins: &[Pin]) -> Result<String, RequestError> {
    let (mut flat, mut looped) = (Vec::new(), Vec::new());
    for (Entry { name, request, .. }, Pin { fitted, lower_bound, .. }) in entries.iter().zip(pins) {
        let circuits = Vec::from_iter(&fitted.circuits);
        match &fitted.draft.frame {
            Frame::Flat(question) => {
                flat.push(
                    Function::new(name, question, circuits[0], *lower_bound)?
                        .pinned(request.is_pinned()),
                );
            }
            Frame::Loops(loops) => {
                looped.push(
                    LoopFunction::new(name, loops, &circuits, *lower_bound)?
                        .pinned(request.is_pinned())
                        .text(format)?,
                );
            }
        }
    }
    let files = [lanewright_codegen::module(format, &flat)?].into_iter().chain(looped);
    let mut declarations = Declarations::default();
    let parts = files.filter(|file| !file.is_empty()).map(|file| declarations.once(&file));
    Ok(Vec::from_iter(parts).join("\n"))
}
