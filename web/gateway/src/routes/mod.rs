//! The gateway's own routes. Any other under `/api` is the host's, and the rest are the UI's.

mod folders;
mod forward;
mod pages;
mod socket;
mod viewer;

use actix_web::error::JsonPayloadError;
use actix_web::web::{self, Data, Json, JsonConfig, Payload, QueryConfig, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, get};
use rutter_core::protocol::{GatewayInfo, MAX_JSON_BYTES};
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::error::{ApiError, ApiResult};
use crate::link::Outgoing;
use crate::security::{VIEWER, is_api};
use crate::state::State;

#[derive(OpenApi)]
#[openapi(paths(
    gateway_info,
    socket::event_socket,
    folders::pick_folder,
    folders::list_folders,
    viewer::view_artifact,
    viewer::view_app
))]
struct Document;

pub fn configure(config: &mut ServiceConfig) {
    let json = JsonConfig::default().limit(MAX_JSON_BYTES).error_handler(|error, _| match error {
        JsonPayloadError::Overflow { limit } => ApiError::too_large(limit).into(),
        JsonPayloadError::Deserialize(problem) => ApiError::invalid(problem).into(),
        other => ApiError::invalid(other).into(),
    });
    config
        .app_data(json)
        .app_data(QueryConfig::default().error_handler(|error, _| ApiError::invalid(error).into()))
        .service((gateway_info, socket::event_socket, folders::pick_folder, folders::list_folders))
        .service((document, viewer::view_artifact, viewer::view_app, viewer::view))
        .default_service(web::to(pass_on));
}

/// Adds the gateway's routes to the host's OpenAPI document. It works on JSON, so that a newer
/// host's document passes whole.
pub fn with_gateway_routes(mut host: Value) -> Value {
    let mut own = json!(Document::openapi());
    let refusal = host.pointer("/paths/~1api~1health/get/responses/default").cloned();
    let paths = own["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in paths.filter_map(Value::as_object_mut).flat_map(|path| path.values_mut()) {
        operation["tags"] = json!(["gateway"]);
        operation["responses"]["default"] = json!(refusal);
    }
    for section in ["/paths", "/components/schemas"] {
        if let (Some(Value::Object(known)), Some(Value::Object(added))) =
            (host.pointer_mut(section), own.pointer_mut(section).map(Value::take))
        {
            for (name, item) in added {
                known.entry(name).or_insert(item);
            }
            known.sort_keys();
        }
    }
    host
}

/// Says how `rutter serve` was started.
#[utoipa::path(responses((status = 200, body = GatewayInfo)))]
#[get("/api/gateway")]
async fn gateway_info(state: Data<State>) -> Json<GatewayInfo> {
    Json(state.info.clone())
}

#[get("/api/openapi.json")]
async fn document(state: Data<State>) -> ApiResult<Json<Value>> {
    let answer = state.link.send(&Outgoing::get(&["openapi.json"])).await?;
    Ok(Json(with_gateway_routes(answer.json().await.map_err(ApiError::internal)?)))
}

async fn pass_on(
    state: Data<State>,
    request: HttpRequest,
    body: Payload,
) -> ApiResult<HttpResponse> {
    match is_api(&request) {
        true => forward::forward(&state, &request, body).await,
        false if request.path().starts_with(&format!("/{VIEWER}")) => {
            Ok(HttpResponse::NotFound().finish())
        }
        false => pages::serve(&state.ui, &request).await,
    }
}

fn query_pairs(request: &HttpRequest) -> ApiResult<Vec<(String, String)>> {
    Ok(web::Query::from_query(request.query_string()).map_err(ApiError::invalid)?.0)
}
