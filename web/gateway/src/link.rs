//! The gateway's one attachment to the host, which is made again when it is needed and lost.

use std::sync::Arc;

use actix_web::web::Bytes;
use reqwest::header::HeaderMap;
use reqwest::{Method, Response, StatusCode};
use rutter_client::{Connection, Host, Identity, Relayed, Target, Unanswered};
use rutter_core::protocol::Work;
use rutter_core::refusal::ErrorCode;
use tokio::sync::Mutex;

use crate::error::{ApiError, ApiResult};

/// Enough to meet a dead host, then one that someone else started, then to attach to that.
const TRIES: usize = 3;

pub struct Link {
    target: Target,
    identity: Identity,
    /// Locked while attaching, so that all who find the host gone share one new attachment.
    current: Mutex<Option<Arc<Connection>>>,
}

/// A request that can be sent twice.
pub struct Outgoing<'a> {
    pub method: Method,
    /// What follows `/api`, decoded.
    pub segments: &'a [&'a str],
    pub query: &'a [(String, String)],
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl<'a> Outgoing<'a> {
    pub fn get(segments: &'a [&'a str]) -> Self {
        let (headers, body) = Default::default();
        Self { method: Method::GET, segments, query: &[], headers, body }
    }

    fn relayed(&self) -> Relayed<'a> {
        Relayed {
            method: self.method.clone(),
            segments: self.segments,
            query: self.query,
            headers: self.headers.clone(),
            body: self.body.clone().into(),
        }
    }
}

impl Link {
    pub fn new(target: Target, identity: Identity) -> Self {
        Self { target, identity, current: Mutex::default() }
    }

    /// Starts a host if there is none.
    pub async fn connection(&self) -> Result<Arc<Connection>, rutter_client::Error> {
        let mut current = self.current.lock().await;
        if let Some(connection) = current.take().filter(|connection| connection.is_attached()) {
            return Ok(current.insert(connection).clone());
        }
        let connection = self.target.connect(self.identity.clone()).await?;
        Ok(current.insert(Arc::new(connection)).clone())
    }

    /// A request that meets a dead host goes to the next one, unless that could do it twice.
    pub async fn send(&self, request: &Outgoing<'_>) -> ApiResult<Response> {
        for _ in 0..TRIES {
            let connection = self.connection().await?;
            let (unanswered, is_lost) = match connection.relay(request.relayed()).await {
                // Another client has started a new host, which does not know this one.
                Ok(answer) if answer.status() == StatusCode::UNAUTHORIZED => {
                    (Unanswered::NeverSent, true)
                }
                Ok(answer) => return Ok(answer),
                // One broken request is no reason to detach, which would end a private host.
                Err(unanswered) => (unanswered, connection.health().await.is_err()),
            };
            if is_lost {
                self.forget(&connection).await;
            }
            if unanswered == Unanswered::MaybeCarriedOut && !request.method.is_safe() {
                let message = "the host ended before it answered, so this may or may not have been \
                    done; check, then try again";
                return Err(ApiError::new(ErrorCode::ShuttingDown, message));
            }
        }
        let message = "the host keeps ending; try again, and see what `rutter doctor` says";
        Err(ApiError::new(ErrorCode::ShuttingDown, message))
    }

    /// For a body that is too large to hold, and so cannot be sent twice.
    pub async fn stream(&self, request: &Outgoing<'_>, body: reqwest::Body) -> ApiResult<Response> {
        // This finds a live host, and attaches to it.
        self.send(&Outgoing::get(&["settings", "files"])).await?;
        let answer = self.connection().await?.relay(Relayed { body, ..request.relayed() }).await;
        answer.map_err(|_| {
            ApiError::new(ErrorCode::ShuttingDown, "the upload broke off; send it again")
        })
    }

    /// The host's runs that have not ended. This starts no host.
    pub async fn work(&self) -> Vec<Work> {
        let host = self.current.lock().await.as_ref().map(|connection| Host::clone(connection));
        let Some(host) = host else { return Vec::new() };
        host.status().await.map(|status| status.work).unwrap_or_default()
    }

    pub async fn close(&self) {
        if let Some(connection) = self.current.lock().await.take().and_then(Arc::into_inner) {
            connection.close().await;
        }
    }

    async fn forget(&self, lost: &Arc<Connection>) {
        self.current.lock().await.take_if(|current| Arc::ptr_eq(current, lost));
    }
}
