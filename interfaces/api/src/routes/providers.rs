//! Routes that connect a provider. Keys go in and never come out.
//!
//! Profiles and keys are the user's own, so `?workspace=` is accepted and changes nothing.

use actix_web::web::{Data, Path};
use actix_web::{delete, get, post, put};
use rutter_core::protocol::{
    ActivateProfile, CheckProfile, Credentials, ModelListing, Page, ProfileValues, ProviderInfo,
};
use rutter_runtime::Scope;

use super::query::InWorkspace;
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

/// Lists the presets and the user's own profiles, without asking any of them.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = Page<ProviderInfo>)), security(("client" = [])))]
#[get("/api/providers")]
pub async fn list_providers(
    host: Data<Host>,
    caller: Caller,
) -> ApiResult<Json<Page<ProviderInfo>>> {
    Ok(Json(host.runtime.providers(&caller).await?.into()))
}

/// Tries a profile, and saves nothing.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = Page<ModelListing>)), security(("client" = [])))]
#[post("/api/providers/{name}/check")]
pub async fn check_profile(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
    Json(request): Json<CheckProfile>,
) -> ApiResult<Json<Page<ModelListing>>> {
    Ok(Json(host.runtime.check_profile(&caller, name.into_inner(), request).await?.into()))
}

/// Saves a profile in the user's own configuration.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = ProviderInfo)), security(("client" = [])))]
#[put("/api/providers/{name}")]
pub async fn save_profile(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
    Json(request): Json<ProfileValues>,
) -> ApiResult<Json<ProviderInfo>> {
    Ok(Json(host.runtime.save_profile(&caller, name.into_inner(), request).await?))
}

/// Removes a profile from the user's own configuration, with its stored key.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = Page<ProviderInfo>)), security(("client" = [])))]
#[delete("/api/providers/{name}")]
pub async fn remove_profile(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
) -> ApiResult<Json<Page<ProviderInfo>>> {
    Ok(Json(host.runtime.remove_profile(&caller, name.into_inner()).await?.into()))
}

/// Stores a key, for the address that the profile has now.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = ProviderInfo)), security(("client" = [])))]
#[put("/api/providers/{name}/credentials")]
pub async fn save_credentials(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
    Json(request): Json<Credentials>,
) -> ApiResult<Json<ProviderInfo>> {
    Ok(Json(host.runtime.store_key(&caller, name.into_inner(), Some(request.api_key)).await?))
}

/// Forgets a stored key.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = ProviderInfo)), security(("client" = [])))]
#[delete("/api/providers/{name}/credentials")]
pub async fn delete_credentials(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
) -> ApiResult<Json<ProviderInfo>> {
    Ok(Json(host.runtime.store_key(&caller, name.into_inner(), None).await?))
}

/// Makes a profile and one of its models the user's default.
#[utoipa::path(params(InWorkspace), responses((status = 200, body = ProviderInfo)), security(("client" = [])))]
#[post("/api/providers/{name}/activate")]
pub async fn activate_profile(
    host: Data<Host>,
    caller: Caller,
    name: Path<String>,
    Json(request): Json<ActivateProfile>,
) -> ApiResult<Json<ProviderInfo>> {
    Ok(Json(host.runtime.activate_profile(&caller, name.into_inner(), request.model).await?))
}

/// Asks the provider of the session's next run for its models.
#[utoipa::path(responses((status = 200, body = Page<ModelListing>)), security(("client" = [])))]
#[get("/api/sessions/{sid}/models")]
pub async fn session_models(
    host: Data<Host>,
    caller: Caller,
    sid: Path<String>,
) -> ApiResult<Json<Page<ModelListing>>> {
    Ok(Json(host.runtime.models(&caller, Scope::Session(&sid)).await?.into()))
}
