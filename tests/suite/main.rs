//! Drives the real binary against a strict scripted model, in throw-away folders.
//!
//! One test binary, because each one more costs a link.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod acp;
mod agents;
mod analysis;
mod approvals;
mod archive;
mod background;
mod branches;
mod browsing;
mod cli;
mod compaction;
mod damage;
mod docs;
mod fixtures;
mod floods;
mod fuzz;
mod gateway;
mod gc;
mod goals;
mod governor;
mod host;
mod inbox;
mod instructions;
mod interactive;
mod interop;
mod limits;
mod long_work;
mod mcp;
mod memory;
mod permissions;
mod plans;
mod player;
mod plugins;
mod proof;
mod providers;
mod real_model;
mod recovery;
mod replay;
mod rerun;
mod sandbox;
mod skills;
mod snapshots;
mod streams;
mod subagents;
mod support;
mod task;
mod telemetry;
mod terminal;
mod torture;
mod web;
