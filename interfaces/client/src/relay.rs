//! Passes someone else's request to the host as this client's own, without reading its answer.

use std::error::Error;
use std::io;
use std::iter::successors;

use reqwest::header::HeaderMap;
use reqwest::{Body, Method, Response};

use crate::Host;

pub struct Relayed<'a> {
    pub method: Method,
    /// What follows `/api`, decoded.
    pub segments: &'a [&'a str],
    pub query: &'a [(String, String)],
    pub headers: HeaderMap,
    pub body: Body,
}

/// How far a request got, which decides whether it may be sent again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unanswered {
    NeverSent,
    MaybeCarriedOut,
}

impl Host {
    /// A refusal is an answer like any other.
    pub async fn relay(&self, request: Relayed<'_>) -> Result<Response, Unanswered> {
        let Relayed { method, segments, query, headers, body } = request;
        let request = self.transport.request(method, segments).query(query);
        request.headers(headers).body(body).send().await.map_err(|error| {
            match error.is_connect() || is_broken_pipe(&error) {
                true => Unanswered::NeverSent,
                false => Unanswered::MaybeCarriedOut,
            }
        })
    }
}

/// A kept connection whose host has died, unnoticed so far, takes no bytes.
fn is_broken_pipe(error: &(dyn Error + 'static)) -> bool {
    successors(Some(error), |&error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>())
        .any(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
