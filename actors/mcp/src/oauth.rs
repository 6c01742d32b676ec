//! Signs in to a server with OAuth, and keeps its tokens in a private file.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use reqwest::Url;
use reqwest::redirect::Policy;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession,
    CredentialRefreshGuard, CredentialStore, OAuthClientConfig, StoredCredentials,
    WWWAuthenticateParams,
};
use rutter_core::id::Digest;
use rutter_resources::mcp::{Launch, Transport};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use crate::Setup;

const SIGN_IN_PATIENCE: Duration = Duration::from_secs(300);
const REQUEST_PATIENCE: Duration = Duration::from_secs(30);
/// Browsers open connections ahead of need, and send nothing on them.
const VISITOR_PATIENCE: Duration = Duration::from_secs(1);
const MAX_REQUEST_BYTES: u64 = 32 << 10;
const PRIVATE_UMASK: u32 = 0o077;

/// A refresh token may be good for one use, and several clients may share it.
static REFRESHING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// One for each address, so a server that is pointed elsewhere inherits no token.
#[derive(Clone, PartialEq)]
pub struct TokenFile(PathBuf);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Kept {
    credentials: Option<StoredCredentials>,
    /// What the server gave when Rutter registered with it.
    client_secret: Option<String>,
    /// The server's latest demand for wider scopes, for the next sign-in to meet.
    challenge: Option<String>,
}

pub struct SignIn {
    session: AuthorizationSession,
    listener: TcpListener,
    tokens: TokenFile,
    client_secret: Option<String>,
}

impl TokenFile {
    /// `None` for a server that does not use OAuth: a program, or one with a key of its own.
    pub fn of(launch: &Launch, config_home: &Path) -> Option<Self> {
        let Transport::Http { url, headers, .. } = &launch.transport else { return None };
        let has_key = headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        (!has_key).then(|| {
            Self(config_home.join("mcp-tokens").join(format!("{}.json", Digest::of(url).short())))
        })
    }

    pub fn is_signed_in(&self) -> bool {
        self.read().credentials.is_some_and(|credentials| credentials.token_response.is_some())
    }

    pub fn remove(&self) -> io::Result<()> {
        std::fs::remove_file(&self.0)
            .or_else(|error| if self.0.exists() { Err(error) } else { Ok(()) })
    }

    pub(crate) fn note_challenge(&self, challenge: &str) {
        if challenge.contains("insufficient_scope") {
            _ = self.change(|kept| kept.challenge = Some(challenge.to_owned()));
        }
    }

    /// One that is damaged means signing in again.
    fn read(&self) -> Kept {
        std::fs::read(&self.0)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    fn change(&self, change: impl FnOnce(&mut Kept)) -> Result<(), AuthError> {
        let mut kept = self.read();
        change(&mut kept);
        let write = || match (serde_json::to_vec(&kept)?, self.0.is_file()) {
            (bytes, true) => rutter_tools::overwrite_file(&self.0, &bytes),
            (bytes, false) => rutter_tools::create_file(&self.0, &bytes, PRIVATE_UMASK),
        };
        write().map_err(|error| {
            AuthError::CredentialStoreError(format!("cannot write {}: {error}", self.0.display()))
        })
    }
}

#[async_trait]
impl CredentialStore for TokenFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read().credentials)
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.change(|kept| kept.credentials = Some(credentials))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.remove().map_err(|error| AuthError::CredentialStoreError(error.to_string()))
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        Ok(Some(CredentialRefreshGuard::new(REFRESHING.lock().await)))
    }
}

/// What supplies and refreshes the tokens of an earlier sign-in, if there was one.
pub async fn resume(setup: &Setup) -> Result<Option<AuthorizationManager>, String> {
    let (Some(tokens), Transport::Http { url, oauth, .. }) =
        (&setup.tokens, &setup.launch.transport)
    else {
        return Ok(None);
    };
    let Kept { credentials: Some(credentials), client_secret, .. } = tokens.read() else {
        return Ok(None);
    };
    let mut manager = manager(setup, url, tokens).await?;
    if !manager.initialize_from_store().await.map_err(describe)? {
        return Ok(None);
    }
    if let Some(secret) = oauth.client_secret.clone().or(client_secret) {
        manager
            .configure_client(
                OAuthClientConfig::new(credentials.client_id, url).with_client_secret(secret),
            )
            .map_err(describe)?;
    }
    Ok(Some(manager))
}

async fn manager(
    setup: &Setup,
    url: &str,
    tokens: &TokenFile,
) -> Result<AuthorizationManager, String> {
    let client = setup
        .http_client(url, |builder| builder.redirect(Policy::none()).timeout(REQUEST_PATIENCE))
        .await?;
    let mut manager = AuthorizationManager::new(url).await.map_err(describe)?;
    // The client for plain HTTP trusts no authority, and the sign-in may well be at an HTTPS address.
    if url.starts_with("https:") {
        manager.with_client(client).map_err(describe)?;
    }
    manager.set_credential_store(tokens.clone());
    Ok(manager)
}

impl SignIn {
    pub async fn begin(setup: &Setup, challenge: Option<String>) -> Result<Self, String> {
        let (Some(tokens), Transport::Http { url, oauth, .. }) =
            (setup.tokens.clone(), &setup.launch.transport)
        else {
            return Err("it is a program, or has an Authorization header, so there is nothing to sign in to".to_owned());
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, oauth.callback_port)).await;
        let listener = listener.map_err(|error| {
            format!(
                "cannot listen on port {} ({error}); change oauth.callbackPort",
                oauth.callback_port
            )
        })?;
        // A fixed port is for a client that was registered by hand, as other tools have people do.
        let host = if oauth.callback_port == 0 { "127.0.0.1" } else { "localhost" };
        let redirect = format!(
            "http://{host}:{}/callback",
            listener.local_addr().map_err(|error| error.to_string())?.port()
        );

        let (mut manager, kept) = (manager(setup, url, &tokens).await?, tokens.read());
        let challenge = challenge.or(kept.challenge);
        let metadata = manager
            .resolve_metadata_from_challenge(challenge.as_deref())
            .await
            .map_err(describe)?
            .metadata;
        let takes_url_as_id = metadata
            .additional_fields
            .get("client_id_metadata_document_supported")
            .is_some_and(|value| value == true);
        manager.set_metadata(metadata);
        let mut request = AuthorizationRequest::new(&redirect);
        request.scopes = manager.select_initial_scopes(&[]).await;
        let demand = challenge
            .zip(Url::parse(url).ok())
            .map(|(challenge, url)| WWWAuthenticateParams::parse(&challenge, &url));
        if demand.is_some_and(|demand| demand.is_insufficient_scope()) {
            request.scopes.extend(
                kept.credentials.into_iter().flat_map(|credentials| credentials.granted_scopes),
            );
            request.scopes.sort();
            request.scopes.dedup();
        }
        (request.client_id, request.client_secret) =
            (oauth.client_id.clone(), oauth.client_secret.clone());
        request.client_metadata_url = oauth.client_metadata_url.clone().filter(|_| takes_url_as_id);
        let mut client_secret = None;
        // Left to `rmcp`, registering would lose the secret that refreshing needs.
        if request.client_id.is_none() && request.client_metadata_url.is_none() {
            let scopes: Vec<_> = request.scopes.iter().map(String::as_str).collect();
            let client = manager.register_client("Rutter", &redirect, &scopes).await;
            let client = client.map_err(|error| {
                format!("Rutter could not register there ({error}); set oauth.clientId")
            })?;
            client_secret.clone_from(&client.client_secret);
            (request.client_id, request.client_secret) =
                (Some(client.client_id), client.client_secret);
        }
        let session = AuthorizationSession::new(manager, request)
            .await
            .map_err(|(_, error)| describe(error))?;
        let page =
            Url::parse(session.get_authorization_url()).map_err(|error| error.to_string())?;
        let is_local = matches!(page.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        if page.scheme() != "https" && !(page.scheme() == "http" && is_local) {
            return Err("its sign-in page is not an HTTPS address, so it was not opened".to_owned());
        }
        Ok(Self { session, listener, tokens, client_secret })
    }

    pub fn page(&self) -> &str {
        self.session.get_authorization_url()
    }

    /// The address that the browser comes back to.
    pub async fn redirect(&self) -> Result<String, String> {
        let expected = Url::parse(self.page()).ok().as_ref().and_then(state_of);
        let listen = async {
            loop {
                let (visitor, _) =
                    self.listener.accept().await.map_err(|error| error.to_string())?;
                if let Ok(Ok(Some(address))) =
                    timeout(VISITOR_PATIENCE, greet(visitor, expected.as_deref())).await
                {
                    return Ok(address);
                }
            }
        };
        timeout(SIGN_IN_PATIENCE, listen)
            .await
            .map_err(|_| "the sign-in was not finished within 5 minutes")?
    }

    pub async fn finish(&self, redirect: &str) -> Result<(), String> {
        let address = Url::parse(redirect.trim())
            .map_err(|_| "that is not the address that the browser was sent to")?;
        if let Some((_, error)) = address.query_pairs().find(|(name, _)| name == "error") {
            return Err(format!("the sign-in was refused ({error})"));
        }
        self.session.handle_callback_url(address.as_str()).await.map_err(describe)?;
        self.tokens
            .change(|kept| {
                (kept.client_secret, kept.challenge) = (self.client_secret.clone(), None)
            })
            .map_err(describe)
    }
}

/// The address that it asks for, if that belongs to this sign-in.
async fn greet(visitor: TcpStream, state: Option<&str>) -> io::Result<Option<String>> {
    let (input, mut output) = visitor.into_split();
    let mut lines = BufReader::new(input.take(MAX_REQUEST_BYTES)).lines();
    let first = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
    let address =
        Url::parse(&format!("http://localhost{}", first.split(' ').nth(1).unwrap_or_default()))
            .ok();
    let address = address.filter(|address| state_of(address).as_deref() == state);
    let (status, text) = match address {
        Some(_) => ("200 OK", "You can close this page, and go back to Rutter."),
        None => ("404 Not Found", "This is not the sign-in that Rutter is waiting for."),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {}\r\nconnection: close",
        text.len()
    );
    output.write_all(format!("{head}\r\n\r\n{text}").as_bytes()).await?;
    Ok(address.map(String::from))
}

pub(crate) fn is_answer_to(page: &str, redirect: &str) -> bool {
    let [asked, answered] = [page, redirect.trim()].map(|text| state_of(&Url::parse(text).ok()?));
    asked.is_some() && asked == answered
}

fn state_of(address: &Url) -> Option<String> {
    address.query_pairs().find(|(name, _)| name == "state").map(|(_, state)| state.into_owned())
}

fn describe(error: AuthError) -> String {
    error.to_string()
}
