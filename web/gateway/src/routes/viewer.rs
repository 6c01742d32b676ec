//! The isolated viewer. A page in it has an origin of its own, no cookie and no network, so its link is its only key.

use actix_web::http::header::{self, HeaderValue};
use actix_web::web::{Data, Json, Path};
use actix_web::{HttpRequest, HttpResponse, get, post};
use rutter_core::protocol::ViewLink;
use rutter_core::refusal::ErrorCode;

use crate::error::{ApiError, ApiResult};
use crate::link::Outgoing;
use crate::security::{VIEWER, header};
use crate::state::State;

const SANDBOX: &str = "allow-scripts allow-downloads";
/// At the top, a page could send the tab anywhere. In a frame, this policy stops it.
const FRAME_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; frame-src 'self'; frame-ancestors 'none'";

/// A link to the artifact's files, which lasts ten minutes.
#[utoipa::path(responses((status = 200, body = ViewLink)))]
#[post("/api/sessions/{sid}/artifacts/{aid}/view")]
pub async fn view_artifact(state: Data<State>, path: Path<(String, String)>) -> Json<ViewLink> {
    Json(link_to(&state, &["sessions", &path.0, "artifacts", &path.1, "files"]))
}

/// The same, for the files of a plugin's app.
#[utoipa::path(responses((status = 200, body = ViewLink)))]
#[post("/api/workspaces/{wid}/apps/{plugin}/{app}/view")]
pub async fn view_app(state: Data<State>, path: Path<(String, String, String)>) -> Json<ViewLink> {
    Json(link_to(&state, &["workspaces", &path.0, "apps", &path.1, &path.2, "files"]))
}

fn link_to(state: &State, folder: &[&str]) -> ViewLink {
    let (token, expires_at) = state.secrets.links.sign(folder, jiff::Timestamp::now());
    ViewLink { url: format!("/{VIEWER}/{token}/"), expires_at: expires_at.into() }
}

#[get("/artifact-view/{token}/{path:.+}")]
pub async fn view(
    state: Data<State>,
    request: HttpRequest,
    path: Path<(String, String)>,
) -> ApiResult<HttpResponse> {
    let (token, file) = path.into_inner();
    let folder = state
        .secrets
        .links
        .verify(&token, jiff::Timestamp::now())
        .filter(|_| rutter_core::artifact::is_plain_path(&file));
    let folder = folder.ok_or_else(|| {
        ApiError::new(
            ErrorCode::NotFound,
            "this link has expired, or is not Rutter's; open it again from its session",
        )
    })?;
    let kind = mime_guess::from_path(&file).first_or_octet_stream();
    let is_pdf = kind == mime_guess::mime::APPLICATION_PDF;
    if header(&request, "sec-fetch-dest") == Some("document") && !is_pdf {
        let frame = format!(
            r#"<!doctype html><title>Rutter</title><body style="margin:0"><iframe title="Artifact" sandbox="{SANDBOX}" src="?framed" style="display:block;width:100%;height:100vh;border:0"></iframe>"#
        );
        return Ok(HttpResponse::Ok()
            .content_type("text/html")
            .insert_header((header::CONTENT_SECURITY_POLICY, FRAME_POLICY))
            .body(frame));
    }
    let segments: Vec<_> = folder.iter().map(String::as_str).chain(file.split('/')).collect();
    let answer = state.link.send(&Outgoing::get(&segments)).await?;
    if !answer.status().is_success() {
        return Err(ApiError::new(
            ErrorCode::NotFound,
            "there is no such file here; it may have been deleted",
        ));
    }
    let own =
        format!("http://{}/{VIEWER}/{token}/", header(&request, header::HOST).unwrap_or_default());
    let policy = match is_pdf {
        // The browser's own viewer does not start in a sandbox.
        true => "frame-ancestors 'self'".to_owned(),
        false => format!(
            "sandbox {SANDBOX}; default-src {own} data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'none'; frame-src 'none'; object-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
        ),
    };
    Ok(HttpResponse::Ok()
        .content_type(if kind.type_() == "text" {
            format!("{kind}; charset=utf-8")
        } else {
            kind.to_string()
        })
        .insert_header((
            header::CONTENT_SECURITY_POLICY,
            HeaderValue::from_str(&policy).map_err(ApiError::internal)?,
        ))
        .insert_header((header::X_FRAME_OPTIONS, "SAMEORIGIN"))
        .insert_header((header::X_DNS_PREFETCH_CONTROL, "off"))
        // Its own scripts and fonts are of another origin to it.
        .insert_header((header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"))
        .insert_header((header::CROSS_ORIGIN_RESOURCE_POLICY, "cross-origin"))
        .streaming(answer.bytes_stream()))
}
