//! Routes to what plugins contribute: views, apps and providers.

use actix_web::web::{Data, Path, Query};
use actix_web::{HttpResponse, delete, get, post};
use rutter_core::protocol::{Page, PluginInfo, SignIn, SignInStep};
use rutter_runtime::Scope;
use serde_json::{Map, Value};

use super::artifacts::attachment;
use super::query::Place;
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

/// A read-only view. Each parameter of the query goes to the plugin.
#[utoipa::path(responses((status = 200, body = Value)), security(("client" = [])))]
#[get("/api/sessions/{sid}/views/{plugin}/{view}")]
pub async fn session_view(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String, String)>,
    input: Query<Map<String, Value>>,
) -> ApiResult<Json<Value>> {
    let (session, plugin, view) = path.into_inner();
    Ok(Json(
        host.runtime
            .plugin_view(
                &caller,
                Scope::Session(&session),
                &format!("{plugin}:{view}"),
                input.into_inner().into(),
            )
            .await?,
    ))
}

/// The same, outside any session.
#[utoipa::path(responses((status = 200, body = Value)), security(("client" = [])))]
#[get("/api/workspaces/{wid}/views/{plugin}/{view}")]
pub async fn workspace_view(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String, String)>,
    input: Query<Map<String, Value>>,
) -> ApiResult<Json<Value>> {
    let (workspace, plugin, view) = path.into_inner();
    Ok(Json(
        host.runtime
            .plugin_view(
                &caller,
                Scope::Workspace(&workspace),
                &format!("{plugin}:{view}"),
                input.into_inner().into(),
            )
            .await?,
    ))
}

/// Runs an action that the app declares.
#[utoipa::path(responses((status = 200, body = Value)), security(("client" = [])))]
#[post("/api/workspaces/{wid}/apps/{plugin}/{app}/actions/{action}")]
pub async fn app_action(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String, String, String)>,
    Json(input): Json<Value>,
) -> ApiResult<Json<Value>> {
    let (workspace, plugin, app, action) = path.into_inner();
    Ok(Json(
        host.runtime
            .app_action(
                &caller,
                Scope::Workspace(&workspace),
                &format!("{plugin}:{app}"),
                &action,
                input,
            )
            .await?,
    ))
}

/// Starts signing in to a plugin's provider, or takes the next step.
#[utoipa::path(params(Place), responses((status = 200, body = SignInStep)), security(("client" = [])))]
#[post("/api/providers/{name}/sign-in")]
pub async fn sign_in(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
    Json(request): Json<SignIn>,
) -> ApiResult<Json<SignInStep>> {
    Ok(Json(host.runtime.sign_in(&caller, place.scope(), &name, request).await?))
}

/// Forgets its token.
#[utoipa::path(params(Place), responses((status = 200, body = Page<PluginInfo>)), security(("client" = [])))]
#[delete("/api/providers/{name}/sign-in")]
pub async fn sign_out(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    name: Path<String>,
) -> ApiResult<Json<Page<PluginInfo>>> {
    host.runtime.sign_out(&caller, place.scope(), &name).await?;
    Ok(Json(host.runtime.plugins(&caller, place.scope()).await?.into()))
}

/// One of an app's files, as a download.
#[utoipa::path(responses((status = 200, content_type = "application/octet-stream")), security(("client" = [])))]
#[get("/api/workspaces/{wid}/apps/{plugin}/{app}/files/{path:.+}")]
pub async fn app_file(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String, String, String)>,
) -> ApiResult<HttpResponse> {
    let (workspace, plugin, app, path) = path.into_inner();
    Ok(attachment(
        "file",
        host.runtime
            .app_file(&caller, Scope::Workspace(&workspace), &format!("{plugin}:{app}"), path)
            .await?,
    ))
}
