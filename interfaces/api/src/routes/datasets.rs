//! Routes for files of tables. One is named by its hash, so it can be read before any session has it.

use std::convert::Infallible;

use actix_web::http::header::CONTENT_LENGTH;
use actix_web::web::{Bytes, Data, Path, Payload, Query};
use actix_web::{HttpRequest, HttpResponse, get, post};
use futures_util::{StreamExt, TryStreamExt, stream};
use rutter_core::dataset::Dataset;
use rutter_core::protocol::{DataFile, Ingestion, Page, RowQuery, Rows};
use rutter_core::refusal::Refusal;
use serde::Deserialize;
use utoipa::IntoParams;

use super::query::page_size;
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

const USUAL_ROWS: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Named {
    /// The file's, whose extension says how to read it.
    name: String,
}

/// Stores the file that is its body, and answers with a line of JSON for each step of reading it.
#[utoipa::path(
    params(Named),
    request_body(content_type = "application/octet-stream"),
    responses((status = 200, body = Ingestion, content_type = "application/x-ndjson")),
    security(("client" = []))
)]
#[post("/api/datasets")]
pub async fn upload_dataset(
    host: Data<Host>,
    caller: Caller,
    request: HttpRequest,
    Query(Named { name }): Query<Named>,
    body: Payload,
) -> ApiResult<HttpResponse> {
    let announced =
        request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let upload = body.map_err(|error| {
        Refusal::invalid(format!("the upload broke off ({error}); send it again"))
    });
    let mut news =
        host.runtime.upload_dataset(&caller, name, announced.unwrap_or(0), upload).await?;
    let lines = stream::poll_fn(move |context| news.poll_recv(context))
        .map(|step| Ok::<_, Infallible>(Bytes::from(format!("{}\n", serde_json::json!(step)))));
    Ok(HttpResponse::Ok().content_type("application/x-ndjson").streaming(lines))
}

/// A stored file as a dataset, which it is read into if it has not been.
#[utoipa::path(params(Named), responses((status = 200, body = Dataset)))]
#[get("/api/datasets/{hash}")]
pub async fn get_dataset(
    host: Data<Host>,
    hash: Path<String>,
    Query(Named { name }): Query<Named>,
) -> ApiResult<Json<Dataset>> {
    Ok(Json(host.runtime.dataset(DataFile { sha256: hash.into_inner().into(), name }).await?))
}

/// A page of its rows, from any place in any order.
#[utoipa::path(params(RowQuery), responses((status = 200, body = Rows)))]
#[get("/api/datasets/{hash}/rows")]
pub async fn dataset_rows(
    host: Data<Host>,
    hash: Path<String>,
    Query(wanted): Query<RowQuery>,
) -> ApiResult<Json<Rows>> {
    let (file, limit) = (
        DataFile { sha256: hash.into_inner().into(), name: wanted.name.clone() },
        page_size(wanted.limit, USUAL_ROWS)?,
    );
    Ok(Json(host.runtime.dataset_rows(file, wanted, limit).await?))
}

/// Those that were attached to a session, or that its calls read.
#[utoipa::path(responses((status = 200, body = Page<Dataset>)))]
#[get("/api/sessions/{sid}/datasets")]
pub async fn list_datasets(host: Data<Host>, sid: Path<String>) -> ApiResult<Json<Page<Dataset>>> {
    Ok(Json(host.runtime.datasets(&sid).await?.into()))
}
