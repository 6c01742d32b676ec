//! The tools that a model calls.
//!
//! A call has two steps. [`prepare`] validates it and says what it would touch, changing nothing,
//! so that the caller can decide whether it may run. [`Job::run`] then does exactly that, or
//! refuses if the world has moved in between. All text that leaves is masked and bounded.

mod analysis;
mod arguments;
mod capture;
mod context;
mod files;
mod git;
mod images;
mod job;
mod masker;
mod paths;
mod process;
mod registry;
mod repository;
mod sandbox;
mod task_log;
mod tools;
mod viewer;

pub use analysis::{Advisor, Holdings, Scratch, Script, Selection, Workbench, engines};
pub use arguments::{parse as parse_arguments, signature};
pub use context::Context;
pub use files::ignore_rules::IgnoreRules;
pub use files::store::{create as create_file, overwrite as overwrite_file};
pub use files::walk::{global_ignore_file, walker};
pub use images::{PreparedImage, prepare_image};
pub use job::{Action, CANCELLED, Job, Output, Prepared, Progress};
pub use masker::Masker;
pub use paths::real_path;
pub use process::background::{Background, Exit, Launch};
pub use process::filter::{Filter, Filtered};
pub use process::service::Service;
pub use process::{Ending, Processes, Reaper};
pub use registry::{
    Offer, deferred_specs, effect_of, names, prepare, sandboxed_specs, screen, specs,
};
pub use repository::{Merge, Repository};
pub use sandbox::{Mechanism, Sandbox, SandboxRequest, launch_if_asked};
pub use task_log::{LogPage, TaskLog};
pub use tools::background::TaskAction;
pub use tools::hosted::{Hosted, McpRequest};
pub use tools::memory::MemoryCall;
pub use tools::subagents::{NewSubagent, SubagentRequest, is_delegation};
pub use viewer::{Download, Viewer};
