//! What each command does.

mod acp;
mod agents;
mod archive;
mod artifacts;
mod branch;
mod comparison;
mod demo;
mod diff;
mod doctor;
mod follow;
mod gc;
mod host;
mod interactive;
mod line_mode;
mod mcp;
mod moment;
mod plugins;
mod project;
mod proof;
mod replay;
mod rerun;
mod run;
mod serve;
mod sessions;
mod skills;
mod source;
mod tasks;
mod watch;

use clap::CommandFactory;
use rutter_client::Connection;
use rutter_core::permission::ClientKind;
use rutter_tui::Opening;

use crate::StoreTools;
use crate::args::{Cli, Command};
use crate::exit::Exit;
use crate::flags::Flags;
use crate::output;

pub async fn dispatch(
    command: Option<Command>,
    flags: &Flags,
    tools: StoreTools,
) -> anyhow::Result<Exit> {
    let Some(command) = command else { return interactive::open(Opening::New, flags).await };
    match command {
        Command::Run(args) => run::run(args, flags).await,
        Command::Resume(args) => run::resume(args, flags).await,
        Command::Watch(args) => watch::watch(args, flags).await,
        Command::Serve(args) => serve::dispatch(args, flags).await,
        Command::Acp => acp::serve(flags).await,
        Command::Sessions { command } => {
            attached(flags, async |host| sessions::dispatch(host, command, flags).await).await
        }
        Command::Agents { .. } => {
            attached(flags, async |host| agents::list(host, flags).await).await
        }
        Command::Skills { command } => {
            attached(flags, async |host| skills::dispatch(host, command, flags).await).await
        }
        Command::Plugins { command } => {
            attached(flags, async |host| plugins::dispatch(host, command, flags).await).await
        }
        Command::Mcp { command } => {
            attached(flags, async |host| mcp::dispatch(host, command, flags).await).await
        }
        Command::Artifacts { session, id, output } => {
            attached(flags, async |host| {
                artifacts::dispatch(host, &session, id, output, flags).await.map(|()| Exit::Done)
            })
            .await
        }
        Command::Replay(args) => replay::replay(&args, flags).await,
        Command::Rewind(args) => {
            attached(flags, async |host| branch::rewind(host, &args, flags).await).await
        }
        Command::Fork(args) => {
            attached(flags, async |host| branch::fork(host, &args, flags).await).await
        }
        Command::Diff(args) => diff::diff(args, flags).await,
        Command::Export(args) => {
            attached(flags, async |host| archive::export(host, &args).await).await
        }
        Command::Import(args) => {
            attached(flags, async |host| archive::import(host, &args, flags).await).await
        }
        Command::Gc(args) => {
            attached(flags, async |host| gc::collect(host, &args, flags).await).await
        }
        Command::Demo(args) => demo::demo(args, flags).await,
        Command::Models => attached(flags, async |host| project::models(host, flags).await).await,
        Command::Trust(args) => {
            attached(flags, async |host| project::trust(host, args, flags).await).await
        }
        Command::Setup { global } => {
            attached(flags, async |host| project::setup(host, global, flags).await).await
        }
        Command::Doctor { repair: false } => doctor::check(flags, tools).await,
        Command::Doctor { repair: true } => doctor::repair(flags, tools).await,
        Command::Host(command) => host::dispatch(command, flags).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "rutter", &mut script);
            output::bytes(&script).map(|()| Exit::Done)
        }
    }
}

async fn attached(
    flags: &Flags,
    work: impl AsyncFnOnce(&Connection) -> anyhow::Result<Exit>,
) -> anyhow::Result<Exit> {
    attached_as(ClientKind::Headless, flags, work).await
}

async fn attached_as(
    kind: ClientKind,
    flags: &Flags,
    work: impl AsyncFnOnce(&Connection) -> anyhow::Result<Exit>,
) -> anyhow::Result<Exit> {
    let connection = flags.connect(kind).await?;
    let outcome = work(&connection).await;
    connection.close().await;
    outcome
}

/// A value's name in the API, such as `awaiting_input`.
fn name_of(value: impl serde::Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|name| name.as_str().map(str::to_owned))
        .unwrap_or_default()
}
