//! Routes for artifacts and the scratchpad. Bytes go out as downloads, never as pages.

use actix_web::http::header::{Charset, ContentDisposition, DispositionParam, ExtendedValue};
use actix_web::web::{Data, Path, Query};
use actix_web::{HttpResponse, delete, get, post};
use rutter_core::artifact::ArtifactInfo;
use rutter_core::protocol::{Engines, ExportArtifact, Page, Receipt, ScratchFile};

use super::query::Place;
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

/// The newest first, plans among them.
#[utoipa::path(responses((status = 200, body = Page<ArtifactInfo>)))]
#[get("/api/sessions/{sid}/artifacts")]
pub async fn list_artifacts(
    host: Data<Host>,
    sid: Path<String>,
) -> ApiResult<Json<Page<ArtifactInfo>>> {
    Ok(Json(host.runtime.artifacts(&sid).await?.into()))
}

/// One artifact, with the script that made it.
#[utoipa::path(responses((status = 200, body = ArtifactInfo)))]
#[get("/api/sessions/{sid}/artifacts/{aid}")]
pub async fn get_artifact(
    host: Data<Host>,
    path: Path<(String, String)>,
) -> ApiResult<Json<ArtifactInfo>> {
    let (session, id) = path.into_inner();
    Ok(Json(host.runtime.artifact(&session, id).await?))
}

/// One of its files.
#[utoipa::path(responses((status = 200, content_type = "application/octet-stream")))]
#[get("/api/sessions/{sid}/artifacts/{aid}/files/{path:.+}")]
pub async fn artifact_file(
    host: Data<Host>,
    path: Path<(String, String, String)>,
) -> ApiResult<HttpResponse> {
    let (session, id, path) = path.into_inner();
    let bytes = host.runtime.artifact_file(&session, id, path.clone()).await?;
    Ok(attachment(path.rsplit('/').next().unwrap_or_default(), bytes))
}

/// Its file, or its folder as a ZIP archive.
#[utoipa::path(responses((status = 200, content_type = "application/octet-stream")))]
#[get("/api/sessions/{sid}/artifacts/{aid}/download")]
pub async fn download_artifact(
    host: Data<Host>,
    path: Path<(String, String)>,
) -> ApiResult<HttpResponse> {
    let (session, id) = path.into_inner();
    let (name, bytes) = host.runtime.download_artifact(&session, id).await?;
    Ok(attachment(&name, bytes))
}

/// Starts a run that copies it into the workspace, with the usual approval.
#[utoipa::path(responses((status = 202, body = Receipt)), security(("client" = [])))]
#[post("/api/sessions/{sid}/artifacts/{aid}/export")]
pub async fn export_artifact(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String)>,
    Json(request): Json<ExportArtifact>,
) -> ApiResult<HttpResponse> {
    let (session, id) = path.into_inner();
    Ok(HttpResponse::Accepted()
        .json(host.runtime.export_artifact(&caller, &session, id, request).await?))
}

/// Starts a run of its script on the same inputs, with the usual approval.
#[utoipa::path(responses((status = 202, body = Receipt)), security(("client" = [])))]
#[post("/api/sessions/{sid}/artifacts/{aid}/rerun")]
pub async fn rerun_artifact(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String)>,
) -> ApiResult<HttpResponse> {
    let (session, id) = path.into_inner();
    Ok(HttpResponse::Accepted().json(host.runtime.rerun_artifact(&caller, &session, id).await?))
}

/// Deletes it. Its bytes stay in the store until they expire.
#[utoipa::path(responses((status = 200, body = ArtifactInfo)), security(("client" = [])))]
#[delete("/api/sessions/{sid}/artifacts/{aid}")]
pub async fn delete_artifact(
    host: Data<Host>,
    caller: Caller,
    path: Path<(String, String)>,
) -> ApiResult<Json<ArtifactInfo>> {
    let (session, id) = path.into_inner();
    Ok(Json(host.runtime.delete_artifact(&caller, &session, id).await?))
}

/// The files that its scripts have kept.
#[utoipa::path(responses((status = 200, body = Page<ScratchFile>)))]
#[get("/api/sessions/{sid}/scratch")]
pub async fn list_scratch(
    host: Data<Host>,
    sid: Path<String>,
) -> ApiResult<Json<Page<ScratchFile>>> {
    Ok(Json(host.runtime.scratch_files(&sid).await?.into()))
}

/// One of them.
#[utoipa::path(responses((status = 200, content_type = "application/octet-stream")))]
#[get("/api/sessions/{sid}/scratch/files/{name}")]
pub async fn scratch_file(
    host: Data<Host>,
    path: Path<(String, String)>,
) -> ApiResult<HttpResponse> {
    let (session, name) = path.into_inner();
    Ok(attachment(&name, host.runtime.scratch_file(&session, name.clone()).await?))
}

/// Removes them all, and says which they were.
#[utoipa::path(responses((status = 200, body = Page<ScratchFile>)), security(("client" = [])))]
#[delete("/api/sessions/{sid}/scratch")]
pub async fn empty_scratch(
    host: Data<Host>,
    caller: Caller,
    sid: Path<String>,
) -> ApiResult<Json<Page<ScratchFile>>> {
    Ok(Json(host.runtime.empty_scratch(&caller, &sid).await?.into()))
}

/// The Python, the sandbox and the browser that a run would use.
#[utoipa::path(params(Place), responses((status = 200, body = Engines)), security(("client" = [])))]
#[get("/api/forge")]
pub async fn engines(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<Engines>> {
    Ok(Json(host.runtime.engines(&caller, place.scope()).await?))
}

pub(super) fn attachment(name: &str, bytes: Vec<u8>) -> HttpResponse {
    let mut disposition =
        ContentDisposition::attachment(name.replace(|letter: char| !letter.is_ascii(), "_"));
    let whole = ExtendedValue {
        charset: Charset::Ext("UTF-8".to_owned()),
        language_tag: None,
        value: name.into(),
    };
    disposition.parameters.push(DispositionParam::FilenameExt(whole));
    HttpResponse::Ok()
        .insert_header(disposition)
        .content_type("application/octet-stream")
        .body(bytes)
}
