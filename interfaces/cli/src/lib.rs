//! The command line: a client of the host, like every other front-end.

mod args;
mod commands;
mod exit;
mod flags;
mod input;
mod lines;
mod output;
mod print;
mod signals;

use std::process::ExitCode;

use clap::Parser;
use rutter_core::protocol::{Check, StateFolder};

pub use args::ServeHost;
use args::{Cli, Command, HostCommand};

/// The host's code that works on a store with no host running.
#[derive(Clone, Copy)]
pub struct StoreTools {
    pub inspect: StoreTool,
    pub repair: StoreTool,
}

/// It blocks.
pub type StoreTool = fn(&StateFolder) -> anyhow::Result<Vec<Check>>;

/// Parses the arguments and runs the command. The host is a command too, but lives in a crate
/// that front-ends must not depend on, so the caller brings it.
pub fn main(tools: StoreTools, serve_host: impl FnOnce(ServeHost) -> ExitCode) -> ExitCode {
    let Cli { command, flags } =
        Cli::try_parse().unwrap_or_else(|error| args::with_tip(error).exit());
    if let Some(Command::Host(HostCommand::Serve { temporary, likely_env })) = command {
        return match flags.db {
            Some(state_folder) => {
                let pairs = likely_env.iter().filter_map(|pair| pair.split_once('='));
                let likely_env = pairs.map(|(name, value)| (name.into(), value.into())).collect();
                serve_host(ServeHost {
                    state_folder,
                    standalone: flags.standalone,
                    temporary,
                    likely_env,
                })
            }
            None => exit::report(&exit::Usage("`host serve` needs --db".to_owned()).into(), false),
        };
    }
    let streams_json = flags.json
        && matches!(command, Some(Command::Run(_) | Command::Resume(_) | Command::Watch(_)));
    let outcome = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let outcome = runtime.block_on(commands::dispatch(command, &flags, tools));
            // A thread may still be waiting for a line that nobody will type.
            runtime.shutdown_background();
            outcome
        });
    outcome.map_or_else(|error| exit::report(&error, streams_json), ExitCode::from)
}
