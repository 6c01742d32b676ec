//! `rutter mcp`. Running `doctor` or `login` is consent to connect, for that command alone.

use std::io::{self, IsTerminal};

use anyhow::{Context, bail, ensure};
use rutter_client::{Connection, open_browser};
use rutter_core::protocol::{
    AddMcp, AgentScope, ChangeMcp, InstallMcp, McpList, McpServer, McpState, ServerWay,
};
use rutter_core::text::one_line;
use serde_json::{Map, Value, json};

use crate::args::{AddMcpArgs, McpCommand, McpScope};
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::lines::Lines;
use crate::output;

const DESCRIPTION_CHARS: usize = 80;

pub async fn dispatch(
    host: &Connection,
    command: Option<McpCommand>,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    match command.unwrap_or(McpCommand::List) {
        McpCommand::List => print(&host.mcp_servers(None).await?, flags)?,
        McpCommand::Add(args) => add(host, args, flags).await?,
        McpCommand::Catalog { words, sync } => search(host, &words.join(" "), sync, flags).await?,
        McpCommand::Install { server, field, name, project } => {
            let values = field.iter().map(|pair| {
                pair.split_once('=').map(|(field, value)| (field.to_owned(), value.to_owned()))
            });
            let values = values
                .collect::<Option<_>>()
                .ok_or_else(|| Usage("--field takes FIELD=VALUE".to_owned()))?;
            let scope = if project { AgentScope::Project } else { AgentScope::Global };
            let list = host
                .install_mcp_server(
                    None,
                    &InstallMcp {
                        server: server.clone(),
                        way: None,
                        name,
                        scope,
                        values,
                        replace: false,
                    },
                )
                .await?;
            flags.report(&list.items, &format!("added {server}; `rutter mcp doctor` checks it"))?
        }
        McpCommand::Remove { name } => flags.report(
            &host.remove_mcp_server(None, &name).await?.items,
            &format!("removed {name}"),
        )?,
        McpCommand::Doctor { name } => return doctor(host, name, flags).await,
        McpCommand::Login { name } => login(host, &name, flags).await?,
        McpCommand::Logout { name } => flags
            .report(&host.mcp_logout(None, &name).await?.items, &format!("signed out of {name}"))?,
    }
    Ok(Exit::Done)
}

/// With one match, it shows how that runs and what it needs.
async fn search(host: &Connection, words: &str, sync: bool, flags: &Flags) -> anyhow::Result<()> {
    if sync {
        output::note("Fetching the registry…");
        host.sync_mcp_catalog().await?;
    }
    let found = host.mcp_catalog(words).await?;
    ensure!(found.synced_at.is_some(), "there is no copy of the registry yet; pass --sync");
    flags.list(&found.items, |server| {
        [
            server.name.clone(),
            server.version.clone(),
            one_line(&server.description, DESCRIPTION_CHARS),
        ]
    })?;
    match &found.items[..] {
        _ if flags.json => {}
        [only] => only
            .ways
            .iter()
            .flat_map(ServerWay::facts)
            .try_for_each(|fact| output::line(&format!("  {fact}")))?,
        shown => output::note(&format!("{} of {} matches", shown.len(), found.total)),
    }
    Ok(())
}

async fn add(host: &Connection, args: AddMcpArgs, flags: &Flags) -> anyhow::Result<()> {
    let AddMcpArgs { name, target, scope, transport, env, header } = args;
    let (first, rest) = target.split_first().context("give an address or a command")?;
    let is_http =
        transport.map_or(first.contains("://"), |transport| transport.eq_ignore_ascii_case("http"));
    let (mut definition, key, pairs, is_misplaced) = match is_http {
        true => (
            json!({"type": "http", "url": first}),
            "headers",
            header,
            !env.is_empty() || !rest.is_empty(),
        ),
        false => (json!({"command": first, "args": rest}), "env", env, !header.is_empty()),
    };
    ensure!(
        !is_misplaced,
        Usage("--header goes with an address, and --env and arguments with a command".to_owned())
    );
    if !pairs.is_empty() {
        definition[key] = pairs
            .into_iter()
            .map(|(name, value)| (name, Value::from(value)))
            .collect::<Map<_, _>>()
            .into();
    } else if !is_http && rest.is_empty() {
        // Without `args`, a command line in quotes is split into its words.
        definition = json!({"command": first});
    }
    let scope = if scope == McpScope::Project { AgentScope::Project } else { AgentScope::Global };
    let list = host.add_mcp_server(None, &AddMcp { name: name.clone(), scope, definition }).await?;
    let next = match &list.untrusted {
        Some(file) if scope == AgentScope::Project => {
            format!("read {}, then run `rutter trust`", file.display())
        }
        _ => format!("`rutter mcp doctor {name}` checks it"),
    };
    flags.report(&list.items, &format!("added {name}; {next}"))
}

async fn doctor(host: &Connection, name: Option<String>, flags: &Flags) -> anyhow::Result<Exit> {
    host.give_mcp_consent(None, false).await?;
    let mut list = host.check_mcp_servers(None).await?;
    if let Some(name) = &name {
        list.items.retain(|server| server.name == *name);
        ensure!(
            !list.items.is_empty(),
            "there is no MCP server named {name:?}; `rutter mcp list` shows them"
        );
    }
    print(&list, flags)?;
    let tools = list
        .items
        .iter()
        .flat_map(|server| &server.tools)
        .filter(|tool| !flags.json && (name.is_some() || tool.problem.is_some()));
    let rows = tools.map(|tool| {
        let about = tool.problem.as_ref().map_or_else(
            || one_line(&tool.description, DESCRIPTION_CHARS),
            |problem| format!("left out: {problem}"),
        );
        [format!("  {}", tool.alias), about]
    });
    output::table(&rows.collect::<Vec<_>>())?;
    let is_well =
        |server: &McpServer| matches!(server.state, McpState::Connected | McpState::Disabled);
    Ok(if list.items.iter().all(is_well) { Exit::Done } else { Exit::Failed })
}

async fn login(host: &Connection, name: &str, flags: &Flags) -> anyhow::Result<()> {
    host.give_mcp_consent(None, false).await?;
    host.change_mcp_server(None, name, &ChangeMcp { connect: true, ..ChangeMcp::default() })
        .await?;
    let page = host.mcp_login(None, name, None).await?.url.unwrap_or_default();
    output::note(&format!("Sign in at this page:\n{page}"));
    _ = open_browser(&page);
    let outcome = async {
        loop {
            let server = host
                .check_mcp_servers(None)
                .await?
                .items
                .into_iter()
                .find(|server| server.name == name);
            match server.with_context(|| format!("{name} was removed meanwhile"))? {
                McpServer { state: McpState::SigningIn | McpState::Starting, .. } => {}
                server if server.signed_in && server.state != McpState::NeedsSignIn => {
                    return flags.report(&server, &format!("signed in to {name}"));
                }
                server => bail!("{name} {}; try again", server.standing()),
            }
        }
    };
    let paste = async {
        if io::stdin().is_terminal() {
            let prompt =
                "If your browser is on another machine, paste the address that it ends at: ";
            let mut lines = Lines::default();
            while let Some(address) = lines.next(prompt).await? {
                match host.mcp_login(None, name, Some(address)).await {
                    Ok(_) => break,
                    Err(error) => output::note(&error.to_string()),
                }
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        outcome = outcome => outcome,
        failure = paste => failure,
    }
}

fn print(list: &McpList, flags: &Flags) -> anyhow::Result<()> {
    flags.list(&list.items, |server| {
        [
            server.name.clone(),
            server.scope.name().to_owned(),
            one_line(&server.target, DESCRIPTION_CHARS),
            server.standing(),
        ]
    })?;
    match &list.untrusted {
        Some(file) => output::note(&format!(
            "warning: {} is ignored; read it, then run `rutter trust`",
            file.display()
        )),
        None if list.items.is_empty() && !flags.json => {
            output::note("There are no MCP servers. `rutter mcp add` adds one.")
        }
        None => {}
    }
    Ok(())
}
