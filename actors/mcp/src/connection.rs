//! One connection to a server, from its start until it breaks.
//!
//! Requests and results pass as JSON, since `rmcp`'s types refuse a whole list for one bad entry.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{
    ClientConfig, ClientRequest, ElicitRequestParams, ElicitResult, ProgressNotificationParam,
    ProgressToken, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, NotificationContext, PeerRequestOptions, RequestContext, RequestHandle,
    RunningService,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::auth::AuthClient;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
};
use rmcp::{ClientHandler, ErrorData, Peer, RoleClient, ServiceError, ServiceExt};
use rutter_core::text::{head, one_line};
use rutter_resources::mcp::Transport;
use rutter_tools::{Context, Service};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::results::items;
use crate::{Offer, Setup, Tool, oauth};

const MAX_MESSAGE_BYTES: usize = 32 << 20;
const MAX_PAGES: usize = 50;
const MOST_LISTED: usize = 2_000;
const INSTRUCTION_CHARS: usize = 2_000;
const KEPT_ERROR_BYTES: usize = 8_192;
const LAST_WORDS_PATIENCE: Duration = Duration::from_millis(300);
const NEWS_BACKLOG: usize = 64;

pub struct Connection {
    running: Option<RunningService<RoleClient, Handler>>,
    pub link: Link,
    process: Option<Process>,
}

/// What calls go through.
#[derive(Clone)]
pub struct Link {
    peer: Peer<RoleClient>,
    handler: Handler,
    is_broken: Arc<AtomicBool>,
}

/// A request that has been sent. Dropping it unanswered tells the server to stop.
pub struct Pending {
    handle: Option<RequestHandle<RoleClient>>,
    news: mpsc::Receiver<News>,
    token: ProgressToken,
}

/// What a server says while it works on a request.
pub enum News {
    Progress { line: String, token: ProgressToken },
    Form(Value, oneshot::Sender<Value>),
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// With the server's challenge.
    Unauthorised(String),
    /// The server understood, and said no.
    Refused(String),
    Broken(String),
}

#[derive(Clone, Default)]
struct Handler {
    /// Of the requests in flight, oldest first.
    listeners: Arc<Mutex<Vec<mpsc::Sender<News>>>>,
    offer_changed: Arc<Notify>,
}

struct Process {
    service: Service,
    /// The end of its standard error, once that closes.
    errors: JoinHandle<String>,
}

impl Connection {
    pub async fn open(setup: &Setup) -> Result<Self, Fault> {
        let (handler, mut process) = (Handler::default(), None);
        let started = match &setup.launch.transport {
            Transport::Stdio { program, args, env, cwd } => {
                let mut context = Context {
                    cwd: cwd.clone().unwrap_or_else(|| setup.context.cwd.clone()),
                    ..setup.context.clone()
                };
                Arc::make_mut(&mut context.env).extend(env.clone());
                let (service, input, output, errors) =
                    Service::start(program, args, &context).await.map_err(Fault::Broken)?;
                process = Some(Process { service, errors: tokio::spawn(keep_end(errors)) });
                handler
                    .serve(
                        AsyncRwTransport::new_client(output, input)
                            .with_max_line_length(MAX_MESSAGE_BYTES),
                    )
                    .await
            }
            Transport::Http { url, headers, .. } => {
                let header = |(name, value): (&String, &String)| {
                    let pair = HeaderName::try_from(name)
                        .ok()
                        .zip(HeaderValue::try_from(value.trim()).ok());
                    pair.ok_or_else(|| {
                        Fault::Broken(format!(
                            "the header {name:?} has a character that HTTP does not allow"
                        ))
                    })
                };
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                config.custom_headers =
                    headers.iter().map(header).collect::<Result<HashMap<_, _>, _>>()?;
                let client =
                    setup.http_client(url, |builder| builder).await.map_err(Fault::Broken)?;
                match oauth::resume(setup).await.map_err(Fault::Broken)? {
                    Some(manager) => {
                        handler
                            .serve(StreamableHttpClientTransport::with_client(
                                AuthClient::new(client, manager),
                                config,
                            ))
                            .await
                    }
                    None => {
                        handler
                            .serve(StreamableHttpClientTransport::with_client(client, config))
                            .await
                    }
                }
            }
        };
        match (started, process) {
            (Ok(running), process) => {
                let link = Link {
                    peer: running.peer().clone(),
                    handler: running.service().clone(),
                    is_broken: Arc::default(),
                };
                Ok(Self { running: Some(running), link, process })
            }
            (Err(error), Some(process)) => {
                Err(Fault::Broken(process.last_words().await.unwrap_or_else(|| error.to_string())))
            }
            (Err(error), None) => Err(Fault::of_start(&error)),
        }
    }

    /// Returns when it breaks, saying how.
    pub async fn broken(&mut self) -> String {
        if let Some(running) = self.running.take() {
            _ = running.waiting().await;
        }
        let said = match self.process.take() {
            Some(process) => process.last_words().await,
            None => None,
        };
        said.unwrap_or_else(|| "the connection closed".to_owned())
    }
}

impl Link {
    pub fn is_closed(&self) -> bool {
        self.peer.is_transport_closed() || self.is_broken.load(Ordering::Relaxed)
    }

    pub fn mark_broken(&self) {
        self.is_broken.store(true, Ordering::Relaxed);
    }

    pub async fn offer_changed(&self) {
        self.handler.offer_changed.notified().await;
    }

    pub async fn offer(&self) -> Result<Offer, Fault> {
        let info = json!(self.peer.peer_info().as_deref());
        let list = async |capability: &str, method: &str, key: &str| match info["capabilities"]
            .get(capability)
        {
            Some(_) => self.list(method, key).await,
            None => Ok(Vec::new()),
        };
        // Many servers announce resources or prompts, and then cannot list them.
        let (tools, prompts, resources, templates) = tokio::join!(
            list("tools", "tools/list", "tools"),
            list("prompts", "prompts/list", "prompts"),
            list("resources", "resources/list", "resources"),
            list("resources", "resources/templates/list", "resourceTemplates"),
        );
        let mut names = HashSet::new();
        let mut tools: Vec<_> = tools?
            .iter()
            .filter_map(Tool::read)
            .filter(|tool| names.insert(tool.name.clone()))
            .map(Arc::new)
            .collect();
        // Their order is part of the prompt that providers cache.
        tools.sort_by(|one, other| one.name.cmp(&other.name));
        let product = &info["serverInfo"];
        Ok(Offer {
            product: product["name"].as_str().map(|name| {
                one_line(&format!("{name} {}", crate::results::text(&product["version"])), 100)
            }),
            instructions: info["instructions"]
                .as_str()
                .map(|text| head(text.trim(), INSTRUCTION_CHARS).to_owned()),
            tools,
            prompts: prompts
                .iter()
                .flatten()
                .filter_map(|prompt| Deserialize::deserialize(prompt).ok())
                .collect(),
            resources: resources
                .iter()
                .chain(&templates)
                .flatten()
                .filter_map(|one| Deserialize::deserialize(one).ok())
                .collect(),
        })
    }

    pub async fn send(&self, method: &str, params: Value) -> Result<Pending, Fault> {
        let request: ClientRequest =
            serde_json::from_value(json!({"method": method, "params": params}))
                .map_err(|error| Fault::Refused(error.to_string()))?;
        let (listener, news) = mpsc::channel(NEWS_BACKLOG);
        self.handler.listeners().push(listener);
        let handle =
            self.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
        Ok(Pending { token: handle.progress_token.clone(), handle: Some(handle), news })
    }

    async fn list(&self, method: &str, key: &str) -> Result<Vec<Value>, Fault> {
        let (mut all, mut params) = (Vec::new(), json!({}));
        for _ in 0..MAX_PAGES {
            let mut pending = self.send(method, params).await?;
            pending.news.close();
            let page = pending.outcome().await?;
            all.extend(items(&page[key]).cloned());
            match page["nextCursor"]
                .as_str()
                .filter(|cursor| !cursor.is_empty() && all.len() < MOST_LISTED)
            {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => break,
            }
        }
        Ok(all)
    }
}

impl Pending {
    /// Its outcome, or else news of it.
    pub async fn next(&mut self) -> Result<Result<Value, Fault>, News> {
        loop {
            tokio::select! {
                biased;
                Some(news) = self.news.recv() => match news {
                    News::Progress { token, .. } if token != self.token => {}
                    news => return Err(news),
                },
                outcome = outcome_of(&mut self.handle) => return Ok(outcome),
            }
        }
    }

    pub async fn outcome(&mut self) -> Result<Value, Fault> {
        outcome_of(&mut self.handle).await
    }
}

async fn outcome_of(unanswered: &mut Option<RequestHandle<RoleClient>>) -> Result<Value, Fault> {
    let handle = unanswered.as_mut().ok_or(ServiceError::UnexpectedResponse)?;
    let answer = (&mut handle.rx).await.unwrap_or(Err(ServiceError::TransportClosed));
    *unanswered = None;
    Ok(json!(answer?))
}

impl Drop for Pending {
    fn drop(&mut self) {
        if let (Some(handle), Ok(runtime)) =
            (self.handle.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(handle.cancel(Some("the client gave the request up".to_owned())));
        }
    }
}

impl Handler {
    fn listeners(&self) -> MutexGuard<'_, Vec<mpsc::Sender<News>>> {
        let mut listeners = self.listeners.lock().unwrap_or_else(PoisonError::into_inner);
        listeners.retain(|listener| !listener.is_closed());
        listeners
    }
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info.capabilities =
            serde_json::from_value(json!({"elicitation": {"form": {}}})).unwrap_or_default();
        (info.client_info.name, info.client_info.version) =
            ("rutter".to_owned(), env!("CARGO_PKG_VERSION").to_owned());
        info
    }

    /// A form names no request, so it is taken to belong to the latest.
    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let (reply, answer) = oneshot::channel();
        let listener = self.listeners().last().cloned();
        match listener
            .filter(|_| matches!(request, ElicitRequestParams::FormElicitationParams { .. }))
        {
            Some(listener) => _ = listener.send(News::Form(json!(request), reply)).await,
            None => drop(reply),
        }
        let result = answer.await.unwrap_or_else(|_| json!({"action": "decline"}));
        serde_json::from_value(result)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn on_progress(
        &self,
        news: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let amount = news
            .total
            .map_or(news.progress.to_string(), |total| format!("{}/{total}", news.progress));
        let line = format!("{amount} {}", news.message.unwrap_or_default());
        for listener in self.listeners().iter() {
            _ = listener.try_send(News::Progress {
                line: line.clone(),
                token: news.progress_token.clone(),
            });
        }
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.offer_changed.notify_one();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.offer_changed.notify_one();
    }

    async fn on_resource_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.offer_changed.notify_one();
    }
}

impl Process {
    /// `None` if it still runs.
    async fn last_words(mut self) -> Option<String> {
        let status = tokio::time::timeout(LAST_WORDS_PATIENCE, self.service.child.wait())
            .await
            .ok()?
            .ok()?;
        let errors = tokio::time::timeout(LAST_WORDS_PATIENCE, self.errors)
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default();
        let mut lines = errors.lines().map(str::trim).filter(|line| !line.is_empty());
        let telling =
            lines.clone().rfind(|line| line.to_lowercase().contains("error")).or(lines.next_back());
        Some(format!(
            "it ended ({status}){}",
            telling.map(|line| format!(", saying: {line}")).unwrap_or_default()
        ))
    }
}

async fn keep_end(mut errors: ChildStderr) -> String {
    let mut kept = Vec::new();
    while (&mut errors)
        .take(KEPT_ERROR_BYTES as u64)
        .read_to_end(&mut kept)
        .await
        .is_ok_and(|read| read > 0)
    {
        kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
    }
    String::from_utf8_lossy(&kept).into_owned()
}

impl Fault {
    fn of_start(error: &ClientInitializeError) -> Self {
        match error {
            _ if error.is_authorization_required() || error.auth_challenge().is_some() => {
                Self::Unauthorised(error.auth_challenge().unwrap_or_default().to_owned())
            }
            ClientInitializeError::TransportError { error, .. } => {
                Self::Broken(innermost(&*error.error))
            }
            _ => Self::Broken(error.to_string()),
        }
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        match &error {
            _ if error.is_authorization_required() || error.auth_challenge().is_some() => {
                Self::Unauthorised(error.auth_challenge().unwrap_or_default().to_owned())
            }
            ServiceError::McpError(refusal) => Self::Refused(refusal.message.to_string()),
            ServiceError::TransportSend(error) => Self::Broken(innermost(&*error.error)),
            ServiceError::TransportClosed => Self::Broken("the connection closed".to_owned()),
            _ => Self::Refused(error.to_string()),
        }
    }
}

/// It says more than the layers around it, which also quote the address with any key in it.
fn innermost(error: &(dyn std::error::Error + 'static)) -> String {
    use rmcp::transport::streamable_http_client::StreamableHttpError;
    let start: &dyn std::error::Error =
        match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
            Some(StreamableHttpError::Client(inner)) => inner,
            _ => error,
        };
    std::iter::successors(Some(start), |error| error.source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}
