//! Routes for slash commands.

use actix_web::web::{Data, Path, Query};
use actix_web::{get, post};
use rutter_core::protocol::{
    Changelog, CommandArguments, CommandInfo, CommandResult, Page, RunCommand,
};
use rutter_runtime::Scope;
use serde::Deserialize;
use utoipa::IntoParams;

use super::query::{InWorkspace, Place};
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct ChangelogQuery {
    /// By default, every version.
    #[serde(default)]
    version: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct ArgumentsQuery {
    /// A command as far as it is typed, without its slash.
    typed: String,
    /// By default, the client's own folder.
    workspace: Option<String>,
    /// It outranks `workspace`.
    session: Option<String>,
}

/// Suggests what may follow a command's name.
#[utoipa::path(params(ArgumentsQuery), responses((status = 200, body = Page<CommandArguments>)), security(("client" = [])))]
#[get("/api/commands/arguments")]
pub async fn command_arguments(
    host: Data<Host>,
    caller: Caller,
    query: Query<ArgumentsQuery>,
) -> ApiResult<Json<Page<CommandArguments>>> {
    let ArgumentsQuery { typed, workspace, session } = query.into_inner();
    let place = Place { workspace, session };
    Ok(Json(host.runtime.command_arguments(&caller, place.scope(), &typed).await?.into()))
}

/// What is new, from the copy that is built in.
#[utoipa::path(params(ChangelogQuery), responses((status = 200, body = Changelog)))]
#[get("/api/changelog")]
pub async fn changelog(
    host: Data<Host>,
    query: Query<ChangelogQuery>,
) -> ApiResult<Json<Changelog>> {
    Ok(Json(host.runtime.changelog(query.version.trim())?))
}

/// Lists the commands that front-ends offer. An attached client also gets its templates, skills and
/// servers' prompts and, if it is interactive, has the servers that it allows started.
#[utoipa::path(params(Place), responses((status = 200, body = Page<CommandInfo>)))]
#[get("/api/commands")]
pub async fn list_commands(
    host: Data<Host>,
    caller: Option<Caller>,
    place: Query<Place>,
) -> ApiResult<Json<Page<CommandInfo>>> {
    let Some(caller) = caller else { return Ok(Json(host.runtime.commands().into())) };
    Ok(Json(host.runtime.commands_for(&caller, place.scope()).await?.into()))
}

/// Runs a command that needs no session.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = CommandResult)), security(("client" = [])))]
#[post("/api/commands")]
pub async fn run_command(
    host: Data<Host>,
    caller: Caller,
    query: Query<InWorkspace>,
    Json(request): Json<RunCommand>,
) -> ApiResult<Json<CommandResult>> {
    Ok(Json(host.runtime.run_command(&caller, query.scope(), request).await?))
}

/// Runs a command in a session.
#[utoipa::path(responses((status = 200, body = CommandResult)), security(("client" = [])))]
#[post("/api/sessions/{sid}/commands")]
pub async fn run_session_command(
    host: Data<Host>,
    caller: Caller,
    sid: Path<String>,
    Json(request): Json<RunCommand>,
) -> ApiResult<Json<CommandResult>> {
    Ok(Json(host.runtime.run_command(&caller, Scope::Session(&sid), request).await?))
}
