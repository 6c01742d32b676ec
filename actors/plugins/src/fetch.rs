//! Brings a source's files into a folder, with the user's own git and npm.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rutter_core::protocol::MAX_PLUGIN_ARCHIVE_BYTES;
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use tokio::process::Command;
use url::{Host, Url};

use crate::source::{Source, within_folder};
use crate::{Depot, blocking, invalid, unpack, unwritable};

const PATIENCE: Duration = Duration::from_secs(180);

impl Depot {
    /// `into` must not exist yet. What a folder's links lead to within `catalog` is copied too.
    pub(crate) async fn fetch(
        &self,
        source: &Source,
        catalog: Option<PathBuf>,
        into: &Path,
    ) -> Result<(), Refusal> {
        let (scratch, into) = (self.workbench()?, into.to_owned());
        let catalog = catalog.filter(|_| matches!(source, Source::Path(_)));
        let path = match source {
            Source::Path(path) => path.clone(),
            Source::Download(url) => {
                let bytes = self.download(url, MAX_PLUGIN_ARCHIVE_BYTES).await?;
                return blocking(move || unpack::archive(&bytes, &into)).await;
            }
            Source::Git { url, revision, folder } => {
                check_address(url)?;
                let revision = revision.as_deref().unwrap_or("HEAD");
                // A server knows a commit only by its whole name, so a short one needs the history.
                let is_short_commit = (7..40).contains(&revision.len())
                    && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
                let (fetch, commit): (&[&str], _) = match is_short_commit {
                    true => (
                        &["fetch", "-q", "--tags", "--", url, "+refs/heads/*:refs/remotes/all/*"],
                        revision,
                    ),
                    false => (&["fetch", "-q", "--depth=1", "--", url, revision], "FETCH_HEAD"),
                };
                let checkout = ["-c", "core.hooksPath=/dev/null", "checkout", "-q", commit];
                for args in [&["init", "-q"], fetch, &checkout] {
                    self.run("git", args, scratch.path()).await?;
                }
                within_folder(scratch.path(), folder).map_err(invalid)?
            }
            Source::Npm(package) => self.pack(package, scratch.path()).await?,
        };
        blocking(move || {
            if path.is_dir() {
                unpack::folder(&path, catalog.as_deref(), &into)
            } else {
                unpack::archive(&unpack::read_archive(&path)?, &into)
            }
        })
        .await
    }

    pub(crate) async fn download(&self, url: &str, most: usize) -> Result<Vec<u8>, Refusal> {
        download(&self.http_client(url).await?, url, most).await
    }

    pub(crate) async fn http_client(&self, url: &str) -> Result<reqwest::Client, Refusal> {
        check_address(url)?;
        let (own, origin) =
            (self.clone(), Url::parse(url).map_err(invalid)?.origin().ascii_serialization());
        blocking(move || {
            // Releases are served from another host than the one that is named.
            let follow = |builder: reqwest::ClientBuilder| {
                builder
                    .timeout(PATIENCE)
                    .https_only(origin.starts_with("https"))
                    .redirect(reqwest::redirect::Policy::default())
            };
            rutter_providers::http_client(&origin, &own.env, &own.cwd, follow).map_err(invalid)
        })
        .await
    }

    async fn pack(&self, package: &str, folder: &Path) -> Result<PathBuf, Refusal> {
        // npm would build a path or a repository, and so run its scripts.
        let name = package
            .strip_prefix('@')
            .map_or(package.to_owned(), |scoped| scoped.replacen('/', "", 1));
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric())
            || name.contains(['/', ':', '\\'])
        {
            return Err(invalid(format!(
                "{:?} is not the name of an npm package",
                one_line(package, 100)
            )));
        }
        self.run("npm", &["pack", "--ignore-scripts", "--loglevel=error", package], folder).await?;
        let mut files = folder.read_dir().map_err(unwritable)?.flatten();
        files.next().map(|file| file.path()).ok_or_else(|| invalid("npm gave no archive"))
    }

    async fn run(&self, program: &str, args: &[&str], folder: &Path) -> Result<(), Refusal> {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(folder)
            .env_clear()
            .envs(&self.env)
            .stdin(Stdio::null())
            .kill_on_drop(true);
        // Run from a git hook, these would point at the user's own repository.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_ALLOW_PROTOCOL", "https:http:ssh:file")]);
        let problem = match tokio::time::timeout(PATIENCE, command.output()).await {
            Ok(Ok(output)) if output.status.success() => return Ok(()),
            Ok(Ok(output)) => one_line(&String::from_utf8_lossy(&output.stderr), 400),
            Ok(Err(error)) => format!("{error}; install it"),
            Err(_) => format!("it took over {} s", PATIENCE.as_secs()),
        };
        Err(unreachable(format!("{program} failed: {problem}")))
    }
}

pub async fn download(
    client: &reqwest::Client,
    url: &str,
    most: usize,
) -> Result<Vec<u8>, Refusal> {
    let shown = one_line(url.split('?').next().unwrap_or_default(), 200);
    let failed = |error: reqwest::Error| {
        unreachable(format!("cannot fetch {shown}: {}", rutter_providers::root_cause(error)))
    };
    let mut response = client
        .get(url)
        .send()
        .await
        .and_then(reqwest::Response::error_for_status)
        .map_err(failed)?;
    let (announced, mut bytes) = (response.content_length().unwrap_or_default(), Vec::new());
    while announced.max(bytes.len() as u64) <= most as u64 {
        match response.chunk().await.map_err(failed)? {
            Some(chunk) => bytes.extend(chunk),
            None => return Ok(bytes),
        }
    }
    Err(unpack::too_large(&shown, most as u64))
}

/// Anyone on the way could put their own code into what comes over plain HTTP.
fn check_address(url: &str) -> Result<(), Refusal> {
    match Url::parse(url) {
        Ok(url) if url.scheme() == "http" && !is_safe_address(url.as_str()) => {
            Err(invalid("plain HTTP is taken only from this machine; use HTTPS"))
        }
        _ => Ok(()),
    }
}

/// HTTPS, or HTTP on loopback.
pub fn is_safe_address(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| match (url.scheme(), url.host()) {
        ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    })
}

fn unreachable(problem: String) -> Refusal {
    Refusal::new(ErrorCode::PluginFailed, format!("{problem}. Check the address and the network"))
}
