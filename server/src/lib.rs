//! The [`Engine`] that turns requests into proven answers, its cache, and its HTTP service.
//!
//! ```
//! use lanewright_isa::Request;
//! use lanewright_server::{Caller, Engine, EngineSettings};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Engine::new(None, EngineSettings::default())?;
//! let request = Request::from_json(r#"{"target": "aie2p", "element": "i16", "mask": [1, 1]}"#)?;
//! let answer = engine.answer(&request, &Caller::trusted()).await?;
//! assert_eq!(answer.cost.ops, 1);
//! # Ok(())
//! # }
//! ```

mod engine;
mod error;
pub mod http;
pub mod store;

pub use engine::{
    Answer, Caller, Candidate, Engine, EngineSettings, Loop, Progress, Status, Tile, Verdict,
    Versions,
};
pub use error::{Error, ErrorCode};
