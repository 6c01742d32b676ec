//! The client for MCP servers. Only `connection` and `oauth` know the `rmcp` crate.
//!
//! A [`Server`] connects in the background, reconnects by itself, and ends when it is dropped.
//! Whether it may start, and whether a call may run, is for the caller to decide first.

mod call;
mod connection;
mod elicitation;
mod names;
mod oauth;
mod offer;
mod results;
mod schema;
mod server;

pub use call::Caller;
pub use names::{NamedTool, find_tool, name_tools};
pub use oauth::TokenFile;
pub use offer::{Offer, Prompt, Resource, Tool};
pub use server::{Phase, Server, Setup, Status};
