//! Routes that manage plugins and their catalogs.

use actix_web::web::{Data, Path, Payload, Query};
use actix_web::{delete, get, patch, post, put};
use rutter_core::protocol::{
    AddCatalog, InspectPlugin, InstallPlugin, MAX_PLUGIN_ARCHIVE_BYTES, NewPlugin, Page,
    PluginCandidate, PluginCatalog, PluginInfo, SetPluginOption, SwitchPlugin,
};
use rutter_core::refusal::ErrorCode;

use super::query::Place;
use crate::clients::Caller;
use crate::error::{ApiError, ApiResult};
use crate::json::Json;
use crate::state::Host;

/// All plugins, on or off. It starts nothing.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[get("/api/plugins")]
pub async fn list_plugins(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    Ok(Json(host.runtime.plugins(&caller, place.scope()).await?.into()))
}

/// Reads them afresh and starts their servers, to find what is at fault.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[post("/api/plugins/check")]
pub async fn check_plugins(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    Ok(Json(host.runtime.check_plugins(&caller, place.scope()).await?.into()))
}

/// Fetches and checks a plugin, which then waits an hour to be installed.
#[utoipa::path(responses((status = 200, body = PluginCandidate)), security(("client" = [])))]
#[post("/api/plugins/inspect")]
pub async fn inspect_plugin(
    host: Data<Host>,
    caller: Caller,
    Json(request): Json<InspectPlugin>,
) -> ApiResult<Json<PluginCandidate>> {
    Ok(Json(host.runtime.inspect_plugin(&caller, request).await?))
}

/// The same, for the `.tgz` that is its body.
#[utoipa::path(request_body(content_type = "application/gzip"), responses((status = 200, body = PluginCandidate)), security(("client" = [])))]
#[post("/api/plugins/upload")]
pub async fn upload_plugin(
    host: Data<Host>,
    caller: Caller,
    body: Payload,
) -> ApiResult<Json<PluginCandidate>> {
    let archive = body.to_bytes_limited(MAX_PLUGIN_ARCHIVE_BYTES).await;
    let archive = archive.map_err(|_| {
        ApiError::new(
            ErrorCode::PayloadTooLarge,
            format!("the archive is over the limit of {} MiB", MAX_PLUGIN_ARCHIVE_BYTES >> 20),
        )
    })?;
    let archive = archive.map_err(|error| {
        ApiError::invalid(format!("the upload broke off ({error}); send it again"))
    })?;
    Ok(Json(host.runtime.inspect_upload(&caller, archive).await?))
}

/// Installs what was inspected, in place of any plugin of its name.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[post("/api/plugins/install")]
pub async fn install_plugin(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<InstallPlugin>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    Ok(Json(host.runtime.install_plugin(&caller, place.scope(), request).await?.into()))
}

/// Drops what was inspected.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[delete("/api/plugins/staged/{id}")]
pub async fn discard_plugin(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    id: Path<String>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    host.runtime.discard_plugin(&caller, id.into_inner()).await?;
    Ok(Json(host.runtime.plugins(&caller, place.scope()).await?.into()))
}

/// Writes a new plugin in the working folder.
#[utoipa::path(params(Place), responses((status = 200, body = PluginInfo)), security(("client" = [])))]
#[post("/api/plugins/new")]
pub async fn new_plugin(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<NewPlugin>,
) -> ApiResult<Json<PluginInfo>> {
    Ok(Json(host.runtime.new_plugin(&caller, place.scope(), request).await?))
}

/// Turns it on or off, in the user's configuration.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[patch("/api/plugins/{name}")]
pub async fn switch_plugin(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
    Json(request): Json<SwitchPlugin>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    Ok(Json(
        host.runtime.switch_plugin(&caller, place.scope(), &name, request.enabled).await?.into(),
    ))
}

/// Sets a value that its `userConfig` asks for.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[put("/api/plugins/{name}/options/{key}")]
pub async fn set_plugin_option(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    path: Path<(String, String)>,
    Json(request): Json<SetPluginOption>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    let set =
        host.runtime.set_plugin_option(&caller, place.scope(), path.into_inner(), request.value);
    Ok(Json(set.await?.into()))
}

/// Removes it, with its data and its tokens.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[delete("/api/plugins/{name}")]
pub async fn remove_plugin(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    Ok(Json(host.runtime.remove_plugin(&caller, place.scope(), name.into_inner()).await?.into()))
}

/// The saved catalogs. It fetches nothing.
#[utoipa::path(responses((status = 200, body = Page<PluginCatalog>)), security(("client" = [])))]
#[get("/api/plugin-catalogs")]
pub async fn list_catalogs(
    host: Data<Host>,
    caller: Caller,
) -> ApiResult<Json<Page<PluginCatalog>>> {
    Ok(Json(host.runtime.plugin_catalogs(&caller).await?.into()))
}

/// Adds a catalog.
#[utoipa::path(responses((status = 200, body = Page<PluginCatalog>)), security(("client" = [])))]
#[post("/api/plugin-catalogs")]
pub async fn add_catalog(
    host: Data<Host>,
    caller: Caller,
    Json(request): Json<AddCatalog>,
) -> ApiResult<Json<Page<PluginCatalog>>> {
    Ok(Json(host.runtime.add_catalog(&caller, &request.source).await?.into()))
}

/// Fetches them all again.
#[utoipa::path(responses((status = 200, body = Page<PluginCatalog>)), security(("client" = [])))]
#[post("/api/plugin-catalogs/refresh")]
pub async fn refresh_catalogs(
    host: Data<Host>,
    caller: Caller,
) -> ApiResult<Json<Page<PluginCatalog>>> {
    Ok(Json(host.runtime.refresh_catalogs(&caller).await?.into()))
}

/// Forgets a catalog.
#[utoipa::path(responses((status = 200, body = Page<PluginCatalog>)), security(("client" = [])))]
#[delete("/api/plugin-catalogs/{name}")]
pub async fn remove_catalog(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
) -> ApiResult<Json<Page<PluginCatalog>>> {
    Ok(Json(host.runtime.remove_catalog(&caller, name.into_inner()).await?.into()))
}
