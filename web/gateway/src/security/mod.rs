//! The one gate that every request passes, and that puts the security headers on every reply.

mod checks;
mod exchange;
mod headers;
mod links;
mod notice;
mod secrets;

use std::time::Instant;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use rutter_core::refusal::ErrorCode;

pub use checks::{body_limit, header};
pub use notice::Notice;
pub use secrets::{Lifetime, Secrets};

use crate::error::{ApiError, ApiResult};
use crate::state::State;

/// The first segment of the isolated viewer's addresses.
pub const VIEWER: &str = "artifact-view";

pub async fn guard(
    state: Data<State>,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let started = Instant::now();
    let mut reply = match intercept(&state, request.request()) {
        // Handlers' errors arrive as replies, so none leaves without the headers.
        Ok(None) => next.call(request).await?,
        Ok(Some(response)) => request.into_response(response),
        Err(refusal) => request.error_response(refusal),
    };
    headers::add(&mut reply);
    state.log_level.record(&reply, started.elapsed());
    Ok(reply)
}

pub fn is_api(request: &HttpRequest) -> bool {
    routed_path(request).split('/').nth(1) == Some("api")
}

/// The path as the router reads it, with escaped letters decoded.
pub fn routed_path(request: &HttpRequest) -> &str {
    request.match_info().as_str()
}

/// The reply, if the request is to go no further.
fn intercept(state: &State, request: &HttpRequest) -> ApiResult<Option<HttpResponse>> {
    let host = checks::host(request, &state.address)?;
    if request.method() == Method::GET && routed_path(request).split('/').nth(1) == Some(VIEWER) {
        return Ok(None);
    }
    checks::origin(request, &host)?;
    let is_logged_in = exchange::has_cookie(request, &state.secrets);
    let is_get = request.method() == Method::GET;
    if is_get && !is_api(request) {
        return Ok(exchange::at_the_door(request, &host, &state.secrets, is_logged_in));
    }
    if !(is_logged_in || (is_get && routed_path(request) == "/api/health")) {
        let message =
            "this browser is not logged in; open the URL that `rutter serve login` prints";
        return Err(ApiError::new(ErrorCode::Unauthorized, message));
    }
    checks::body(request).map(|()| None)
}
