//! Routes about the host itself. Health, status and stop work across all versions.

use actix_web::web::{Data, Query};
use actix_web::{HttpResponse, get, post};
use futures_util::{StreamExt, stream};
use rutter_core::protocol::{
    Attach, Check, Frame, Health, HostStatus, ModelListing, PROTOCOL_VERSION, Page, Setup,
    SetupResult, StopHost,
};
use rutter_core::refusal::ErrorCode;
use rutter_runtime::{Client, shutting_down};

use super::query::InWorkspace;
use crate::clients::Caller;
use crate::error::{ApiError, ApiResult};
use crate::json::Json;
use crate::sse;
use crate::state::Host;

/// Says which version this is.
#[utoipa::path(responses((status = 200, body = Health)))]
#[get("/api/health")]
pub async fn health(host: Data<Host>) -> Json<Health> {
    Json(host.health.clone())
}

/// Says where the host is and what it is doing.
#[utoipa::path(responses((status = 200, body = HostStatus)))]
#[get("/api/host")]
pub async fn status(host: Data<Host>) -> Json<HostStatus> {
    Json(describe(&host).await)
}

/// Stops the host. Runs are interrupted, and can be continued later.
#[utoipa::path(responses((status = 202, body = HostStatus, description = "The host as it was")))]
#[post("/api/host/stop")]
pub async fn stop(host: Data<Host>, request: Json<StopHost>) -> ApiResult<HttpResponse> {
    let before = describe(&host).await;
    if request.if_idle && host.runtime.activity().count() > 0 {
        return Err(ApiError::new(
            ErrorCode::RunsActive,
            "the host has work or clients; wait, or stop it regardless",
        ));
    }
    host.runtime.stopping().cancel();
    Ok(HttpResponse::Accepted().json(before))
}

/// Attaches a client for as long as the response is held open. The first frame has its id.
#[utoipa::path(responses((status = 200, body = Frame, content_type = "text/event-stream")))]
#[post("/api/clients")]
pub async fn attach(host: Data<Host>, Json(request): Json<Attach>) -> ApiResult<HttpResponse> {
    if request.protocol_version != PROTOCOL_VERSION {
        let message = format!(
            "this host speaks protocol {PROTOCOL_VERSION}; run `rutter host stop`, then try again"
        );
        return Err(ApiError::new(ErrorCode::ProtocolMismatch, message));
    }
    if !request.namespaces.is_empty() && request.namespaces != host.namespaces {
        let message = "the running host is in another mount or network namespace, where this client's commands \
            would see other files and servers; use --standalone, or another --db";
        return Err(ApiError::new(ErrorCode::ForbiddenClient, message));
    }
    if !request.cwd.is_absolute() {
        return Err(ApiError::invalid("cwd must be an absolute path"));
    }
    if host.runtime.stopping().is_cancelled() {
        return Err(shutting_down().into());
    }
    let client = Client::new(request, &host.runtime);
    let attached = Frame::Attached { client_id: client.id.clone() };
    let held = (host.clients.attach(client), host.runtime.activity().begin());
    Ok(sse::respond(
        attached,
        stream::pending().take_until(host.runtime.stopped().clone().cancelled_owned()),
        held,
    ))
}

/// Checks the store, the configuration and the provider, in the client's world.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = Page<Check>)), security(("client" = [])))]
#[get("/api/doctor")]
pub async fn doctor(
    host: Data<Host>,
    caller: Caller,
    query: Query<InWorkspace>,
) -> ApiResult<Json<Page<Check>>> {
    Ok(Json(host.runtime.doctor(&caller, query.scope()).await?.into()))
}

/// Asks the client's provider for its models.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = Page<ModelListing>)), security(("client" = [])))]
#[get("/api/models")]
pub async fn models(
    host: Data<Host>,
    caller: Caller,
    query: Query<InWorkspace>,
) -> ApiResult<Json<Page<ModelListing>>> {
    Ok(Json(host.runtime.models(&caller, query.scope()).await?.into()))
}

/// Writes an example configuration, unless there is one.
#[utoipa::path(responses((status = 200, body = SetupResult)), security(("client" = [])))]
#[post("/api/setup")]
pub async fn setup(
    host: Data<Host>,
    caller: Caller,
    request: Json<Setup>,
) -> ApiResult<Json<SetupResult>> {
    Ok(Json(host.runtime.setup(&caller, request.global).await?))
}

/// This document.
#[utoipa::path(responses((status = 200, body = Object)))]
#[get("/api/openapi.json")]
pub async fn document() -> HttpResponse {
    HttpResponse::Ok().json(super::openapi())
}

async fn describe(host: &Host) -> HostStatus {
    HostStatus {
        pid: std::process::id(),
        version: host.health.version.clone(),
        protocol_version: PROTOCOL_VERSION,
        state_folder: host.folder.path().to_owned(),
        socket: host.socket.clone(),
        log_file: host.folder.log_file(),
        clients: host.clients.count(),
        // A damaged index must not keep anyone from finding or stopping the host.
        work: host.runtime.work().await.unwrap_or_default(),
        store_problem: host.runtime.store_problem(),
    }
}
