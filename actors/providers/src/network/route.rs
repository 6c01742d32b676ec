//! The way to a server: which proxy, and which authorities to trust. It comes from the client's
//! environment, and loopback is never proxied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Certificate, Client, ClientBuilder, Proxy, StatusCode};
use rustls::RootCertStore;

use crate::failure::root_cause;
use crate::setup::{BaseUrl, Environment, SetupError};

/// Endpoints with equal routes share a client. A proxy's URL may hold a password.
#[derive(Clone, PartialEq)]
pub(crate) struct Route {
    /// The variable's name, and its value.
    proxy: Option<(&'static str, String)>,
    /// `None` for plain HTTP, which is spared the time that loading certificates takes.
    trust: Option<Trust>,
}

#[derive(Clone, PartialEq)]
struct Trust {
    /// `SSL_CERT_FILE` and `SSL_CERT_DIR`, which replace the system's authorities.
    system_file: Option<PathBuf>,
    system_folders: Vec<PathBuf>,
    /// `NODE_EXTRA_CA_CERTS` and the profile's `caFile`, which add to them.
    node_file: Option<PathBuf>,
    ca_file: Option<PathBuf>,
}

impl Route {
    pub fn new(url: &BaseUrl, ca_file: Option<&Path>, env: Environment<'_>, cwd: &Path) -> Self {
        let proxy = proxy_for(url, env);
        let is_secure = url.url().scheme() == "https"
            || proxy.is_some_and(|(_, proxy)| proxy.starts_with("https:"));
        let path = |name: &str| env.get(name).map(|path| cwd.join(path));
        let folders = env.get("SSL_CERT_DIR").into_iter().flat_map(std::env::split_paths);
        let trust = is_secure.then(|| Trust {
            system_file: path("SSL_CERT_FILE"),
            system_folders: (folders.filter(|folder| !folder.as_os_str().is_empty()))
                .map(|folder| cwd.join(folder))
                .collect(),
            node_file: path("NODE_EXTRA_CA_CERTS"),
            ca_file: ca_file.map(|path| cwd.join(path)),
        });
        Self { proxy: proxy.map(|(name, value)| (name, value.to_owned())), trust }
    }

    pub fn proxy_variable(&self) -> Option<&'static str> {
        self.proxy.as_ref().map(|(name, _)| *name)
    }

    pub(super) fn reads_files(&self) -> bool {
        self.trust.is_some()
    }

    /// When each certificate file last changed, so that a mended one is read again.
    pub(super) async fn file_versions(&self) -> Vec<Option<SystemTime>> {
        let mut versions = Vec::new();
        let Some(trust) = &self.trust else { return versions };
        let files = [&trust.system_file, &trust.node_file, &trust.ca_file];
        for path in files.into_iter().flatten().chain(&trust.system_folders) {
            versions.push(tokio::fs::metadata(path).await.and_then(|file| file.modified()).ok());
        }
        versions
    }

    pub(super) fn build_client(&self) -> Result<Client, SetupError> {
        finish(self.builder()?)
    }

    fn builder(&self) -> Result<ClientBuilder, SetupError> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = Client::builder()
            .user_agent(concat!("rutter/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(10))
            .redirect(Policy::custom(follow_within_origin))
            .referer(false)
            .no_proxy();
        let builder = match &self.proxy {
            Some((name, url)) => builder.proxy(proxy(name, url)?),
            None => builder,
        };
        match &self.trust {
            Some(trust) => trust.apply(builder),
            None => Ok(builder.tls_certs_only([])),
        }
    }
}

/// A client for one server that is no provider, on the route that a provider there would have. It
/// follows no redirect that leaves the origin, unless `adjust` says otherwise. It blocks.
pub fn http_client(
    url: &str,
    env: &BTreeMap<String, String>,
    cwd: &Path,
    adjust: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, SetupError> {
    let route = Route::new(&BaseUrl::parse(url)?, None, Environment(env), cwd);
    finish(adjust(route.builder()?))
}

fn finish(builder: ClientBuilder) -> Result<Client, SetupError> {
    builder.build().map_err(|error| {
        SetupError::new(format!(
            "TLS could not be set up ({}); install the system's CA certificates, or set \
             SSL_CERT_FILE",
            root_cause(error)
        ))
    })
}

impl Trust {
    fn apply(&self, builder: ClientBuilder) -> Result<ClientBuilder, SetupError> {
        // Node passes over a file that it cannot read, so stale settings are common.
        let mut certificates = load(self.node_file.as_deref(), None);
        if let Some(path) = &self.ca_file {
            let own = load(Some(path), None);
            if own.is_empty() {
                return Err(SetupError::new(format!(
                    "No certificate could be read from {}; point caFile at a PEM file",
                    path.display()
                )));
            }
            certificates.extend(own);
        }
        if self.system_file.is_none() && self.system_folders.is_empty() {
            return Ok(builder.tls_certs_merge(certificates));
        }
        certificates.extend(load(self.system_file.as_deref(), None));
        certificates.extend(self.system_folders.iter().flat_map(|folder| load(None, Some(folder))));
        if certificates.is_empty() {
            return Err(SetupError::new(
                "No certificate could be read from SSL_CERT_FILE or SSL_CERT_DIR; correct or unset them",
            ));
        }
        Ok(builder.tls_certs_only(certificates))
    }
}

/// The usable authorities. Bundles often hold a few that are not, and one would fail them all.
fn load(file: Option<&Path>, folder: Option<&Path>) -> Vec<Certificate> {
    let found = rustls_native_certs::load_certs_from_paths(file, folder).certs;
    let usable = found.iter().filter(|&der| RootCertStore::empty().add(der.clone()).is_ok());
    usable.filter_map(|der| Certificate::from_der(der).ok()).collect()
}

fn proxy_for<'a>(url: &BaseUrl, env: Environment<'a>) -> Option<(&'static str, &'a str)> {
    let names = match url.url().scheme() {
        "https" => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
    };
    let proxy = env.first(&names).filter(|_| !url.is_loopback())?;
    let Some((_, exceptions)) = env.first(&["no_proxy", "NO_PROXY"]) else { return Some(proxy) };
    // The matcher is asked only whether the host is excepted, so any proxy will do for it.
    let matcher = Matcher::builder().all("http://proxy").no(exceptions).build();
    let target = url.to_string().parse();
    let is_excepted =
        exceptions == "*" || target.is_ok_and(|uri| matcher.intercept(&uri).is_none());
    (!is_excepted).then_some(proxy)
}

fn proxy(variable: &str, url: &str) -> Result<Proxy, SetupError> {
    // reqwest would go direct, unasked, past a proxy whose scheme it does not know.
    let scheme = url.split_once("://").map_or("http", |(scheme, _)| scheme).to_ascii_lowercase();
    let is_known = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"].contains(&&*scheme);
    Proxy::all(url).ok().filter(|_| is_known).ok_or_else(|| {
        SetupError::new(format!("{variable} is not a proxy's URL; write it like http://host:3128"))
    })
}

/// Keys travel in headers that reqwest would forward, so no redirect may leave the origin.
fn follow_within_origin(attempt: Attempt<'_>) -> Action {
    let keeps_body =
        matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let stays = attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
    if keeps_body && stays && attempt.previous().len() <= 5 {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(url: &str, env: &[(&str, &str)]) -> Route {
        let env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Route::new(&BaseUrl::parse(url).unwrap(), None, Environment(&env), Path::new("/"))
    }

    #[test]
    fn the_proxy_follows_the_scheme_and_no_proxy() {
        let env = [
            ("HTTPS_PROXY", "http://secure.test"),
            ("ALL_PROXY", "http://any.test"),
            ("NO_PROXY", ".corp.test, 192.0.2.0/24"),
        ];
        for (url, variable) in [
            ("https://api.test/v1", Some("HTTPS_PROXY")),
            ("http://api.test/v1", Some("ALL_PROXY")),
            ("https://models.corp.test/v1", None),
            ("https://notcorp.test/v1", Some("HTTPS_PROXY")),
            ("http://192.0.2.7:8000/v1", None),
            ("http://localhost:8000/v1", None),
            ("http://127.0.0.2:8000/v1", None),
            ("https://[::1]:8000/v1", None),
        ] {
            assert_eq!(route(url, &env).proxy_variable(), variable, "{url}");
        }
        let everything = [("ALL_PROXY", "http://any.test"), ("no_proxy", "*")];
        assert_eq!(route("http://192.0.2.7/v1", &everything).proxy_variable(), None);
    }

    #[test]
    fn plain_http_loads_no_certificates() {
        assert!(!route("http://api.test/v1", &[("SSL_CERT_FILE", "/missing")]).reads_files());
        assert!(route("http://api.test/v1", &[("HTTP_PROXY", "https://proxy.test")]).reads_files());
    }
}
