//! Routes for the calling client's MCP servers.

use actix_web::web::{Data, Path, Query};
use actix_web::{HttpResponse, delete, get, patch, post};
use rutter_core::protocol::{
    AddMcp, ChangeMcp, GiveMcpConsent, InstallMcp, McpCatalog, McpList, McpLogin, McpSignIn,
};

use super::query::Place;
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

/// The servers that are defined, and how each stands. It starts none.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[get("/api/mcp")]
pub async fn list_servers(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<McpList>> {
    Ok(Json(host.runtime.mcp_servers(&caller, place.scope()).await?))
}

/// Starts the servers that are allowed, and waits up to 30 seconds to see how each fares.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[post("/api/mcp/check")]
pub async fn check_servers(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<McpList>> {
    Ok(Json(host.runtime.check_mcp_servers(&caller, place.scope()).await?))
}

/// Lets servers be started and connected to. Their tools still ask.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[post("/api/mcp/consent")]
pub async fn give_consent(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(mut request): Json<GiveMcpConsent>,
) -> ApiResult<Json<McpList>> {
    let workspace = request.workspace.take();
    Ok(Json(
        host.runtime
            .give_mcp_consent(&caller, place.scope_or(workspace.as_deref()), request)
            .await?,
    ))
}

/// Takes that back, remembered or not, and ends the servers.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[delete("/api/mcp/consent")]
pub async fn withdraw_consent(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<McpList>> {
    Ok(Json(host.runtime.withdraw_mcp_consent(&caller, place.scope()).await?))
}

/// Adds a server to the user's configuration or the project's `.mcp.json`.
#[utoipa::path(params(Place), responses((status = 201, body = McpList)), security(("client" = [])))]
#[post("/api/mcp")]
pub async fn add_server(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<AddMcp>,
) -> ApiResult<HttpResponse> {
    Ok(HttpResponse::Created()
        .json(host.runtime.add_mcp_server(&caller, place.scope(), request).await?))
}

/// Turns a server on or off, or starts it afresh.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[patch("/api/mcp/{name}")]
pub async fn change_server(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
    Json(mut request): Json<ChangeMcp>,
) -> ApiResult<Json<McpList>> {
    let workspace = request.workspace.take();
    Ok(Json(
        host.runtime
            .change_mcp_server(&caller, place.scope_or(workspace.as_deref()), &name, request)
            .await?,
    ))
}

/// Removes a server from the file that defines it.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[delete("/api/mcp/{name}")]
pub async fn remove_server(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
) -> ApiResult<Json<McpList>> {
    Ok(Json(host.runtime.remove_mcp_server(&caller, place.scope(), &name).await?))
}

/// Begins an OAuth sign-in, or ends one with the address that the browser was sent to.
#[utoipa::path(params(Place), responses((status = 200, body = McpSignIn)), security(("client" = [])))]
#[post("/api/mcp/{name}/login")]
pub async fn login(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
    Json(request): Json<McpLogin>,
) -> ApiResult<Json<McpSignIn>> {
    Ok(Json(host.runtime.mcp_login(&caller, place.scope(), &name, request).await?))
}

/// Removes a server's tokens.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[delete("/api/mcp/{name}/login")]
pub async fn logout(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
) -> ApiResult<Json<McpList>> {
    Ok(Json(host.runtime.mcp_logout(&caller, place.scope(), &name).await?))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct CatalogSearch {
    /// Words that its name or description must all have.
    q: Option<String>,
    /// Only those that can be connected to, or only those that can be installed.
    remote: Option<bool>,
    offset: Option<usize>,
    limit: Option<usize>,
}

/// Searches the saved copy of the registry.
#[utoipa::path(params(CatalogSearch), responses((status = 200, body = McpCatalog)), security(("client" = [])))]
#[get("/api/mcp/catalog")]
pub async fn search_catalog(
    host: Data<Host>,
    caller: Caller,
    Query(search): Query<CatalogSearch>,
) -> ApiResult<Json<McpCatalog>> {
    let limit = super::query::page_size(search.limit, 24)?;
    Ok(Json(
        host.runtime
            .mcp_catalog(
                &caller,
                search.q.unwrap_or_default(),
                search.remote,
                search.offset.unwrap_or_default(),
                limit,
            )
            .await?,
    ))
}

/// Copies the registry, and answers when that is done.
#[utoipa::path(responses((status = 200, body = McpCatalog)), security(("client" = [])))]
#[post("/api/mcp/catalog/sync")]
pub async fn sync_catalog(host: Data<Host>, caller: Caller) -> ApiResult<Json<McpCatalog>> {
    Ok(Json(host.runtime.sync_mcp_catalog(&caller).await?))
}

/// Adds a server from the catalog.
#[utoipa::path(params(Place), responses((status = 200, body = McpList)), security(("client" = [])))]
#[post("/api/mcp/catalog/install")]
pub async fn install_server(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<InstallMcp>,
) -> ApiResult<Json<McpList>> {
    Ok(Json(host.runtime.install_mcp_server(&caller, place.scope(), request).await?))
}
