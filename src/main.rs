//! The `rutter` binary: every front-end, and the host that they start.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use rutter_api::{HostOptions, LogLevel};
use rutter_cli::{ServeHost, StoreTools};
use rutter_core::protocol::Sharing;

const USUAL_IDLE_MS: u64 = 30_000;

fn main() -> ExitCode {
    if let Some(ending) = rutter_tools::launch_if_asked() {
        return ending;
    }
    let tools = StoreTools { inspect: rutter_api::inspect_store, repair: rutter_api::repair_store };
    rutter_cli::main(tools, |ServeHost { state_folder, standalone, temporary, likely_env }| {
        rutter_api::serve(HostOptions {
            state_folder,
            sharing: if standalone { Sharing::Private } else { Sharing::Shared },
            temporary,
            likely_env,
            idle: Duration::from_millis(setting("RUTTER_HOST_IDLE_MS").unwrap_or(USUAL_IDLE_MS)),
            build: env::current_exe().map_or(0, |program| rutter_client::build(&program)),
            namespaces: rutter_client::namespaces(),
            log_level: setting("RUTTER_LOG_LEVEL").unwrap_or(LogLevel::INFO),
        })
    })
}

fn setting<T: std::str::FromStr>(variable: &str) -> Option<T> {
    env::var(variable).ok()?.parse().ok()
}
