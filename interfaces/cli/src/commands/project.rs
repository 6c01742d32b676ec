//! `trust`, `setup` and `models`: getting a project and a provider ready.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, bail};
use rutter_client::Connection;
use rutter_core::protocol::{Setup, WorkspaceInfo};

use crate::args::{TrustArgs, TrustCommand};
use crate::exit::Exit;
use crate::flags::Flags;
use crate::{input, output};

pub async fn trust(host: &Connection, args: TrustArgs, flags: &Flags) -> anyhow::Result<Exit> {
    let folder = |path: Option<PathBuf>| {
        path.map_or_else(|| flags.cwd(), |path| Ok(std::path::absolute(path)?))
    };
    match args.command {
        None => {
            return grant_trust(
                host,
                host.open_workspace(&folder(args.path)?).await?,
                args.yes,
                flags,
            )
            .await;
        }
        Some(TrustCommand::List) => {
            let projects = trusted_projects(host).await?;
            let row = |project: &WorkspaceInfo| {
                let state =
                    if project.trusted { "trusted" } else { "changed since, so not trusted" };
                [project.workspace.path.display().to_string(), state.to_owned()]
            };
            flags.list(&projects, row)?;
        }
        Some(TrustCommand::Revoke { path }) => {
            // The folder may be gone, so it is matched against what was trusted.
            let folder = folder(path)?;
            let folder = folder.canonicalize().unwrap_or(folder);
            let around = trusted_projects(host)
                .await?
                .into_iter()
                .filter(|project| folder.starts_with(&project.workspace.path));
            let project = around.max_by_key(|project| project.workspace.path.as_os_str().len());
            let project = project.with_context(|| {
                format!("{} is not in a trusted project; see `rutter trust list`", folder.display())
            })?;
            let revoked = host.revoke_trust(&project.workspace.id).await?;
            flags.report(
                &revoked,
                &format!("no longer trusting {}", revoked.workspace.path.display()),
            )?;
        }
    }
    Ok(Exit::Done)
}

pub async fn setup(host: &Connection, global: bool, flags: &Flags) -> anyhow::Result<Exit> {
    let result = host.setup(&Setup { global }).await?;
    let path = result.path.display();
    let message = match (result.created, global) {
        (false, _) => format!("{path} exists already, and was left alone"),
        (true, true) => format!("wrote {path}; edit it, then check it with `rutter doctor`"),
        (true, false) => {
            format!("wrote {path}; edit it, then run `rutter trust` to let it take effect")
        }
    };
    flags.report(&result, &message).map(|()| Exit::Done)
}

pub async fn models(host: &Connection, flags: &Flags) -> anyhow::Result<Exit> {
    flags.list(&host.models().await?.items, |model| {
        [
            model.id.clone(),
            model.context_window.map(|tokens| format!("{tokens} tokens")).unwrap_or_default(),
        ]
    })?;
    Ok(Exit::Done)
}

async fn grant_trust(
    host: &Connection,
    project: WorkspaceInfo,
    is_confirmed: bool,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    let Some(config) = project.config else {
        bail!(
            "{} has no .rutter/config.json to trust, and no agents, skills or servers; `rutter setup` writes one",
            project.workspace.path.display()
        );
    };
    if !is_confirmed && !project.trusted && io::stdin().is_terminal() {
        for (warning, text) in config.sections(&project.workspace.path) {
            output::note(&format!("{warning}\n\n{text}\n"));
        }
        if !input::confirm("Trust it?")? {
            return Ok(Exit::Cancelled);
        }
    }
    let trusted = host.trust(&project.workspace.id, config.hash.clone()).await?;
    let message = match config.parts_without_file() {
        Some(parts) => format!("trusting the {parts} of {}", project.workspace.path.display()),
        None => format!("trusting {} until it changes", config.path.display()),
    };
    flags.report(&trusted, &message).map(|()| Exit::Done)
}

async fn trusted_projects(host: &Connection) -> anyhow::Result<Vec<WorkspaceInfo>> {
    let mut projects = host.workspaces().await?.items;
    projects.retain(|project| project.workspace.trusted_config.is_some());
    Ok(projects)
}
