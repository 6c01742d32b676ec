//! Events, decisions and projections. Never reads a clock, a file or the network.

pub mod artifact;
pub mod dataset;
pub mod event;
pub mod id;
pub mod memory;
pub mod message;
pub mod model;
pub mod permission;
pub mod plan;
pub mod proof;
pub mod protocol;
pub mod refusal;
pub mod session;
pub mod text;
pub mod time;
pub mod tool;
pub mod view;
pub mod workspace;
