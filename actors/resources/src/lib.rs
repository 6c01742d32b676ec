//! The ordinary files that shape a run: configuration, credentials, agents, skills, prompt templates,
//! MCP servers and instructions.
//!
//! Everything here blocks, and is found through the client's environment, never the host's.

pub mod agents;
pub mod branch;
pub mod config;
pub mod credentials;
mod front_matter;
pub mod instructions;
pub mod library;
pub mod locations;
pub mod mcp;
pub mod plugin;
pub mod project;
mod text_file;
