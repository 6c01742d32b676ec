//! Passes a request to the host as the gateway's own, and streams the answer back.
//!
//! The request is rebuilt from its parts, so the host sees exactly the path that was judged here.

use std::borrow::Cow;

use actix_web::body::SizedStream;
use actix_web::http::StatusCode;
use actix_web::web::{Bytes, Payload};
use actix_web::{HttpRequest, HttpResponse};
use futures_util::{Stream, StreamExt, stream};
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Response};
use rutter_core::refusal::ErrorCode;
use tokio::sync::mpsc;

use super::query_pairs;
use crate::error::{ApiError, ApiResult};
use crate::link::Outgoing;
use crate::security::body_limit;
use crate::state::State;
use crate::streams::Reader;

/// Nothing else crosses: not the cookie, and not a `Rutter-Client` that names another client.
const REQUEST_HEADERS: [&str; 2] = ["content-type", "last-event-id"];
const RESPONSE_HEADERS: [&str; 2] = ["content-type", "content-disposition"];

pub async fn forward(
    state: &State,
    request: &HttpRequest,
    body: Payload,
) -> ApiResult<HttpResponse> {
    let method: Method = request.method().as_str().parse().map_err(ApiError::invalid)?;
    let segments = segments(request.path())?;
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    require_within_ceiling(&method, &segments)?;
    let reader = (segments == ["events"]).then(|| state.streams.admit(request)).transpose()?;

    let (query, headers) = (&query_pairs(request)?, request_headers(request));
    let outgoing = Outgoing { method, query, headers, ..Outgoing::get(&segments) };
    let answer = if segments == ["datasets"] {
        state.link.stream(&outgoing, passed_on(body)).await?
    } else {
        // The host needs it whole anyway, and one that is held can go to a restarted host.
        let limit = body_limit(request);
        let body = body.to_bytes_limited(limit).await.map_err(|_| ApiError::too_large(limit))?;
        state.link.send(&Outgoing { body: body.map_err(ApiError::invalid)?, ..outgoing }).await?
    };

    let status = StatusCode::from_u16(answer.status().as_u16()).map_err(ApiError::internal)?;
    let mut response = HttpResponse::build(status);
    for name in RESPONSE_HEADERS {
        if let Some(value) = answer.headers().get(name) {
            response.insert_header((name, value.as_bytes()));
        }
    }
    Ok(match (answer.content_length(), reader) {
        (Some(length), _) => response.body(SizedStream::new(length, answer.bytes_stream())),
        (None, Some(reader)) => response.streaming(while_read(answer, reader)),
        (None, None) => response.streaming(answer.bytes_stream()),
    })
}

/// What follows `/api`, decoded. A segment that a URL parser would drop or change is refused.
fn segments(path: &str) -> ApiResult<Vec<Cow<'_, str>>> {
    let is_plain = |segment: &Cow<str>| {
        !matches!(segment.as_ref(), "" | "." | "..") && !segment.contains(char::is_control)
    };
    let decoded = |segment| percent_decode_str(segment).decode_utf8().ok().filter(is_plain);
    let segments = path.split('/').skip(2).map(decoded).collect::<Option<_>>();
    segments.ok_or_else(|| ApiError::invalid("the path has an empty, dotted or unreadable segment"))
}

/// A client of the browser's own would have whatever flags it asked for.
fn require_within_ceiling(method: &Method, segments: &[&str]) -> ApiResult<()> {
    let message = match segments {
        ["clients", ..] => "a browser works as the client of `rutter serve`; leave this step out",
        ["host", ..] if method != Method::GET => {
            "a browser cannot stop the host; run `rutter host stop`"
        }
        _ => return Ok(()),
    };
    Err(ApiError::new(ErrorCode::CapabilityCeiling, message))
}

fn request_headers(request: &HttpRequest) -> HeaderMap {
    let header = |name| {
        let value = HeaderValue::from_bytes(request.headers().get(name)?.as_bytes()).ok()?;
        Some((HeaderName::from_static(name), value))
    };
    REQUEST_HEADERS.into_iter().filter_map(header).collect()
}

/// A request's body cannot leave its thread, so a task there hands it over. It is read to its end
/// even if the host refuses early, or the browser would not hear why.
fn passed_on(mut body: Payload) -> reqwest::Body {
    let (sender, mut receiver) = mpsc::channel(1);
    actix_web::rt::spawn(async move {
        while let Some(chunk) = body.next().await {
            _ = sender.send(chunk.map_err(|error| error.to_string())).await;
        }
    });
    reqwest::Body::wrap_stream(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

/// A body is not polled while its reader stalls, so a task of its own keeps the time.
fn while_read(mut answer: Response, reader: Reader) -> impl Stream<Item = reqwest::Result<Bytes>> {
    let (sender, mut receiver) = mpsc::channel(1);
    actix_web::rt::spawn(async move {
        let relaying = async {
            while let Ok(Some(chunk)) = answer.chunk().await
                && reader.takes(sender.send(Ok(chunk))).await
            {}
        };
        tokio::select! {
            () = relaying => {}
            () = sender.closed() => {}
        }
    });
    stream::poll_fn(move |context| receiver.poll_recv(context))
}
