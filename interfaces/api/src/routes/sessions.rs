//! Routes that create, list, change and delete sessions. `sid` may be the start of an id.

use actix_web::web::{Data, Path, Query};
use actix_web::{HttpResponse, delete, get, patch, post};
use rutter_core::protocol::{
    ContextReport, ContextUsage, CreateSession, Page, SavedGrant, SessionDetail, SessionPatch,
};
use rutter_core::view::SessionSummary;
use rutter_runtime::SessionFilter;
use serde::Deserialize;
use utoipa::IntoParams;

use super::query::{Archived, page_size};
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct SessionQuery {
    /// A workspace's id, or the absolute path of any folder inside it.
    workspace: Option<String>,
    /// `false` by default.
    #[param(inline)]
    archived: Option<Archived>,
    /// Only those that are pinned, in a group, or have a run that has not ended.
    #[serde(default)]
    prominent: bool,
    /// Only those whose agent has this id.
    agent: Option<String>,
    cursor: Option<String>,
    /// 50 by default, and at most 1000.
    limit: Option<usize>,
}

/// Lists sessions, the most recently used first.
#[utoipa::path(params(SessionQuery), responses((status = 200, body = Page<SessionSummary>)))]
#[get("/api/sessions")]
pub async fn list_sessions(
    host: Data<Host>,
    Query(query): Query<SessionQuery>,
) -> ApiResult<Json<Page<SessionSummary>>> {
    let filter = SessionFilter {
        workspace: None,
        archived: query.archived.unwrap_or(Archived::False).wanted(),
        only_prominent: query.prominent,
        agent: query.agent,
        cursor: query.cursor,
        limit: page_size(query.limit, 50)?,
    };
    Ok(Json(host.runtime.list_sessions(query.workspace.as_deref(), filter).await?))
}

/// Creates a session, with its first prompt if there is one.
#[utoipa::path(responses((status = 201, body = SessionDetail)), security(("client" = [])))]
#[post("/api/sessions")]
pub async fn create_session(
    host: Data<Host>,
    caller: Caller,
    Json(request): Json<CreateSession>,
) -> ApiResult<HttpResponse> {
    Ok(HttpResponse::Created().json(host.runtime.create_session(&caller, request).await?))
}

/// A session's settings, status, totals, and all that it owes.
#[utoipa::path(responses((status = 200, body = SessionDetail)))]
#[get("/api/sessions/{sid}")]
pub async fn get_session(host: Data<Host>, sid: Path<String>) -> ApiResult<Json<SessionDetail>> {
    Ok(Json(host.runtime.session(&sid).await?))
}

/// Renames a session or changes its settings.
#[utoipa::path(responses((status = 200, body = SessionDetail)), security(("client" = [])))]
#[patch("/api/sessions/{sid}")]
pub async fn update_session(
    host: Data<Host>,
    caller: Caller,
    sid: Path<String>,
    Json(patch): Json<SessionPatch>,
) -> ApiResult<Json<SessionDetail>> {
    Ok(Json(host.runtime.update_session(&caller, &sid, patch).await?))
}

/// Deletes a session that is not working.
#[utoipa::path(responses((status = 200, body = SessionSummary)), security(("client" = [])))]
#[delete("/api/sessions/{sid}")]
pub async fn delete_session(
    host: Data<Host>,
    caller: Caller,
    sid: Path<String>,
) -> ApiResult<Json<SessionSummary>> {
    Ok(Json(host.runtime.delete_session(&caller, &sid).await?))
}

/// How full the model's window is.
#[utoipa::path(responses((status = 200, body = ContextUsage)))]
#[get("/api/sessions/{sid}/context")]
pub async fn context(host: Data<Host>, sid: Path<String>) -> ApiResult<Json<ContextUsage>> {
    Ok(Json(host.runtime.context_usage(&sid).await?))
}

/// What approvals have granted for the rest of the session.
#[utoipa::path(responses((status = 200, body = Page<SavedGrant>)))]
#[get("/api/sessions/{sid}/capabilities")]
pub async fn list_grants(host: Data<Host>, sid: Path<String>) -> ApiResult<Json<Page<SavedGrant>>> {
    Ok(Json(host.runtime.grants(&sid).await?.into()))
}

/// Takes back a grant, and lists those that are left.
#[utoipa::path(responses((status = 200, body = Page<SavedGrant>)), security(("client" = [])))]
#[delete("/api/sessions/{sid}/capabilities/{gid}")]
pub async fn revoke_grant(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String)>,
) -> ApiResult<Json<Page<SavedGrant>>> {
    let (session, grant) = path.into_inner();
    Ok(Json(host.runtime.revoke_grant(&caller, &session, grant).await?.into()))
}

/// Each segment of the context, and why it is there.
#[utoipa::path(responses((status = 200, body = ContextReport)), security(("client" = [])))]
#[get("/api/sessions/{sid}/context/report")]
pub async fn context_report(
    host: Data<Host>,
    caller: Caller,
    sid: Path<String>,
) -> ApiResult<Json<ContextReport>> {
    Ok(Json(host.runtime.context_report(&caller, &sid).await?))
}
