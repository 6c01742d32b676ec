//! The headers that confine what a browser does with a reply.

use actix_web::dev::ServiceResponse;
use actix_web::http::header::{self, HeaderValue};

use super::is_api;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; \
    frame-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A blob or a workspace's file may hold anything, and must never run as a page of this origin.
const API_POLICY: &str = "sandbox; default-src 'none'; frame-ancestors 'none'";

/// A header that the handler has set is left alone.
pub fn add(reply: &mut ServiceResponse) {
    let policy = if is_api(reply.request()) { API_POLICY } else { PAGE_POLICY };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CROSS_ORIGIN_OPENER_POLICY, "same-origin"),
        (header::CROSS_ORIGIN_RESOURCE_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        if !reply.headers().contains_key(&name) {
            reply.headers_mut().insert(name, HeaderValue::from_static(value));
        }
    }
}
