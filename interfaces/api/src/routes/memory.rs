//! Routes for memories.

use actix_web::web::{Data, Path, Query};
use actix_web::{HttpResponse, delete, get, patch, post};
use rutter_core::memory::{Memory, MemoryForgotten, MemoryKind};
use rutter_core::protocol::{MemoryFilter, Page, PinMemory, SaveMemory, SessionMemory};
use rutter_runtime::Scope;
use serde::Deserialize;
use utoipa::IntoParams;

use super::query::{Place, page_size, scope};
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

const USUAL_PAGE: usize = 50;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct MemoryQuery {
    /// The id of a workspace, in place of the client's folder.
    workspace: Option<String>,
    /// A session, whose workspace then applies.
    session: Option<String>,
    /// Words to search for. Without any, the pinned come first, and then the newest.
    q: Option<String>,
    #[serde(rename = "type")]
    #[param(inline)]
    kind: Option<MemoryKind>,
    /// Only those that were saved in this session.
    #[serde(rename = "savedIn")]
    saved_in: Option<String>,
    /// The `next` of the page before.
    cursor: Option<u32>,
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ForgetQuery {
    /// Also have the next `gc` erase it from the disk.
    #[serde(default)]
    hard: bool,
}

/// Lists or searches the project's memories and the user's personal ones.
#[utoipa::path(params(MemoryQuery), responses((status = 200, body = Page<Memory>)), security(("client" = [])))]
#[get("/api/memory")]
pub async fn list_memories(
    host: Data<Host>,
    caller: Caller,
    query: Query<MemoryQuery>,
) -> ApiResult<Json<Page<Memory>>> {
    let MemoryQuery { workspace, session, q, kind, saved_in, cursor, limit } = query.into_inner();
    let filter = MemoryFilter {
        words: q.unwrap_or_default(),
        kind,
        saved_in: saved_in.map(Into::into),
        offset: cursor.unwrap_or_default() as usize,
        limit: page_size(limit, USUAL_PAGE)?,
    };
    let place = session.as_deref().map_or(scope(workspace.as_deref()), Scope::Session);
    Ok(Json(host.runtime.memories(&caller, place, filter).await?))
}

/// Saves a memory. The same words or the same topic replace the one that is there.
#[utoipa::path(params(Place), responses((status = 201, body = Memory)), security(("client" = [])))]
#[post("/api/memory")]
pub async fn save_memory(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<SaveMemory>,
) -> ApiResult<HttpResponse> {
    Ok(HttpResponse::Created()
        .json(host.runtime.save_memory(&caller, place.scope(), request).await?))
}

/// One memory.
#[utoipa::path(responses((status = 200, body = Memory)))]
#[get("/api/memory/{id}")]
pub async fn get_memory(host: Data<Host>, id: Path<String>) -> ApiResult<Json<Memory>> {
    Ok(Json(host.runtime.memory(&id).await?))
}

/// Pins or unpins a memory.
#[utoipa::path(responses((status = 200, body = Memory)), security(("client" = [])))]
#[patch("/api/memory/{id}")]
pub async fn pin_memory(
    host: Data<Host>,
    caller: Caller,
    id: Path<String>,
    Json(request): Json<PinMemory>,
) -> ApiResult<Json<Memory>> {
    Ok(Json(host.runtime.pin_memory(&caller, &id, request.pinned).await?))
}

/// Forgets a memory.
#[utoipa::path(params(ForgetQuery), responses((status = 200, body = MemoryForgotten)), security(("client" = [])))]
#[delete("/api/memory/{id}")]
pub async fn forget_memory(
    host: Data<Host>,
    caller: Caller,
    id: Path<String>,
    query: Query<ForgetQuery>,
) -> ApiResult<Json<MemoryForgotten>> {
    host.runtime.forget_memory(&caller, &id, query.hard).await?;
    Ok(Json(MemoryForgotten { hard: query.hard }))
}

/// A session's summary, and the memories that its model was given.
#[utoipa::path(responses((status = 200, body = SessionMemory)))]
#[get("/api/sessions/{sid}/memory")]
pub async fn session_memory(host: Data<Host>, sid: Path<String>) -> ApiResult<Json<SessionMemory>> {
    Ok(Json(host.runtime.session_memory(&sid).await?))
}
