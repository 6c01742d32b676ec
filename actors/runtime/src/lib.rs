//! The Workspace, Session, Run and Task actors, and the handle through which the host uses them.
//!
//! Actors decide through `rutter_core`, append, and only then act. They load on demand from the
//! log and unload when idle, so one that stops or panics is simply loaded again.

mod active_agent;
mod activity;
mod catalog;
mod children;
mod client;
mod damage;
mod folds;
mod frames;
mod imports;
mod journal;
mod landmarks;
mod lineage;
mod lists;
mod live;
mod memories;
mod own_files;
mod place;
mod plugins;
mod request_body;
mod responder;
mod rewinding;
mod run;
mod run_rows;
mod runtime;
mod scheduler;
mod search;
mod servers;
mod services;
mod session;
mod settings;
mod snapshots;
mod succession;
mod task;
mod telemetry;
mod timeline;
mod tool_world;
mod workspace;
mod world;

pub use activity::{Activity, Busy};
pub use catalog::SessionFilter;
pub use client::Client;
pub use damage::{inspect, repair};
pub use frames::Outgoing;
pub use journal::shutting_down;
pub use runtime::{Follow, Runtime, Scope, TrajectoryFilter};
pub use rutter_eventstore::Closing;
pub use rutter_tools::Download;
pub use services::now;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
