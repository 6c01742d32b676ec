//! What a request must say about where it goes, where it comes from and what it carries.

use actix_web::http::Method;
use actix_web::http::header::{
    AsHeaderName, CONTENT_LENGTH, HOST, ORIGIN, TRANSFER_ENCODING, UPGRADE,
};
use actix_web::http::uri::Authority;
use actix_web::{HttpMessage, HttpRequest};
use rutter_core::protocol::{ExportFormat, MAX_BLOB_BYTES, MAX_JSON_BYTES};
use rutter_core::refusal::ErrorCode;

use super::{is_api, routed_path};
use crate::address::Address;
use crate::error::{ApiError, ApiResult};

/// The gateway holds a body whole. `rutter import` streams a file of any size.
const MAX_IMPORT_BYTES: usize = 256 << 20;

pub fn host(request: &HttpRequest, address: &Address) -> ApiResult<Authority> {
    let named = header(request, HOST).and_then(|host| host.parse().ok());
    named.filter(|host| address.answers_to(host)).ok_or_else(|| {
        let message = "the Host header does not name this server; use the URL that it printed";
        ApiError::new(ErrorCode::ForbiddenHost, message)
    })
}

/// SameSite is not enough: a page on another port of this machine is the same site.
pub fn origin(request: &HttpRequest, host: &Authority) -> ApiResult<()> {
    let own = format!("http://{host}");
    let is_own = match request.headers().get(ORIGIN) {
        Some(origin) => origin.as_bytes().eq_ignore_ascii_case(own.as_bytes()),
        None if !is_reading(request) || request.headers().contains_key(UPGRADE) => false,
        // Another page's <img> or <script> sends no Origin, but a browser still tells on it.
        None => {
            !is_api(request)
                || !matches!(header(request, "sec-fetch-site"), Some("same-site" | "cross-site"))
        }
    };
    let message = "only Rutter's own page may ask this; send an Origin header that matches Host";
    is_own.then_some(()).ok_or_else(|| ApiError::new(ErrorCode::ForbiddenOrigin, message))
}

/// Judges a body by its headers, before any of it is read. No HTML form can send these types.
pub fn body(request: &HttpRequest) -> ApiResult<()> {
    let length = header(request, CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
    let is_empty = length.unwrap_or(0) == 0 && !request.headers().contains_key(TRANSFER_ENCODING);
    if is_reading(request) || (request.method() == Method::DELETE && is_empty) {
        return Ok(());
    }
    let given = request.mime_type().ok().flatten();
    let (wanted, _) = expected_body(request);
    let fits = given.is_some_and(|given| match wanted.strip_suffix("/*") {
        Some(family) => given.type_() == family,
        None => given.essence_str() == wanted,
    });
    if !fits {
        let message = format!("the body must be sent with Content-Type: {wanted}");
        return Err(ApiError::new(ErrorCode::UnsupportedMediaType, message));
    }
    match length.is_some_and(|length| length > body_limit(request)) {
        true => Err(ApiError::too_large(body_limit(request))),
        false => Ok(()),
    }
}

pub fn body_limit(request: &HttpRequest) -> usize {
    expected_body(request).1
}

pub fn header(request: &HttpRequest, name: impl AsHeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

fn is_reading(request: &HttpRequest) -> bool {
    matches!(*request.method(), Method::GET | Method::HEAD)
}

/// Its type, and how large it may be.
fn expected_body(request: &HttpRequest) -> (&'static str, usize) {
    let posts_to = |path| request.method() == Method::POST && routed_path(request) == path;
    if posts_to("/api/blobs") {
        ("image/*", MAX_BLOB_BYTES)
    } else if posts_to("/api/datasets") {
        ("application/octet-stream", rutter_core::dataset::MAX_DATASET_BYTES as usize)
    } else if posts_to("/api/plugins/upload") {
        ("application/gzip", rutter_core::protocol::MAX_PLUGIN_ARCHIVE_BYTES)
    } else if posts_to("/api/import") {
        (ExportFormat::Jsonl.media_type(), MAX_IMPORT_BYTES)
    } else {
        ("application/json", MAX_JSON_BYTES)
    }
}
