//! Drives the real binary against a strict scripted model, in throw-away folders.
//!
//! One test binary, because each one more costs a link.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agents;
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
mod host;
mod inbox;
mod instructions;
mod interactive;
mod interop;
mod limits;
mod long_work;
mod permissions;
mod plans;
mod player;
mod proof;
mod providers;
mod real_model;
mod recovery;
mod replay;
mod rerun;
mod sandbox;
mod snapshots;
mod streams;
mod subagents;
mod support;
mod task;
mod terminal;
mod torture;
