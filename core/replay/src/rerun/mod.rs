//! Reruns a recorded conversation: which reply comes next, and whether results still match.
//!
//! The recording and the session that reruns it are both a [`Track`], so where a rerun stands
//! follows from its log alone.

mod cast;
mod paths;
mod progress;
mod results;
mod track;

pub use cast::{Cast, Role};
pub use progress::{Next, Progress};
pub use track::{Input, Reply, Timeline, Track};

/// How the name of a model begins when it is a recording.
pub const PREFIX: &str = "replay:";

/// The codes of a rerun's notices and failures.
pub mod code {
    pub const STARTED: &str = "replay_started";
    pub const PROMPT_DIFFERS: &str = "replay_prompt_differs";
    pub const DIFFERS: &str = "replay_differs";
    pub const MATCHED: &str = "replay_matched";
    pub const RUN_ENDED: &str = "replay_run_ended";
    pub const STOPPED: &str = "replay_stopped";
    pub const EXHAUSTED: &str = "replay_exhausted";
}
