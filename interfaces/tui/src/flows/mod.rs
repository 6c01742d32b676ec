//! What the user can do, each as a short chain of panels and calls to the host.

mod agents;
mod archive;
mod artifacts;
mod aside;
mod commands;
mod connect;
mod draft;
mod fork;
mod goal;
mod help;
mod mcp;
mod mcp_catalog;
mod memory;
mod model;
mod permissions;
mod plan;
mod plugins;
mod proof;
mod replay;
mod rewind;
mod sessions;
mod settings;
mod skill_builder;
mod skills;
mod tasks;
mod trust;

pub use agents::{AgentWish, agent_label};
pub use draft::copy_report;
pub use permissions::mode_name;
