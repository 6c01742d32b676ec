//! A headless browser with a throw-away profile, driven over a pipe by the DevTools protocol.

use std::collections::VecDeque;
use std::path::Path;

use rutter_core::text::one_line;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

use crate::{Context, Service};

/// The browser reads descriptor 3 and writes 4.
const WIRING: &str = r#"log=$1; shift; exec "$@" 3<&0 4>&1 </dev/null >"$log" 2>&1"#;
const FLAGS: [&str; 10] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    // A page may call the server that is being built beside it.
    "--disable-features=LocalNetworkAccessChecks",
    "--hide-scrollbars",
    "--use-mock-keychain",
];
const LOOPBACK_ONLY: [&str; 2] = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
];

pub struct Browser {
    _process: Service,
    input: ChildStdin,
    output: tokio::io::Split<BufReader<ChildStdout>>,
    profile: TempDir,
    /// Of the page, once there is one.
    session: Value,
    last_id: u64,
    held: VecDeque<Value>,
}

impl Browser {
    pub async fn start(
        program: &Path,
        may_use_network: bool,
        context: &Context,
    ) -> Result<Self, String> {
        let profile = TempDir::with_prefix("rutter-browser-")
            .map_err(|error| format!("Cannot make the browser's folder: {error}."))?;
        let (log, data) = (
            profile.path().join("log").display().to_string(),
            format!("--user-data-dir={}", profile.path().display()),
        );
        let program = program.display().to_string();
        let mut words = [&["-c", WIRING, "sh", &log, &program, &data][..], &FLAGS].concat();
        words.extend(LOOPBACK_ONLY.iter().filter(|_| !may_use_network));
        // Chromium refuses to start its own sandbox as root.
        words.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let words: Vec<_> = words.into_iter().map(str::to_owned).collect();
        let (_process, input, output, _) = Service::start("/bin/sh", &words, context).await?;
        let mut browser = Self {
            _process,
            input,
            output: BufReader::new(output).split(0),
            profile,
            session: Value::Null,
            last_id: 0,
            held: VecDeque::new(),
        };
        browser.ask("Browser.setDownloadBehavior", json!({"behavior": "deny"})).await?;
        let target = browser.ask("Target.createTarget", json!({"url": "about:blank"})).await?;
        browser.session = browser
            .ask("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))
            .await?["sessionId"]
            .take();
        Ok(browser)
    }

    /// For before the page loads, when no event needs an answer.
    pub async fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.send(method, params).await?;
        loop {
            match self.read().await? {
                mut answer if answer["id"] == id => return Ok(answer["result"].take()),
                event => self.held.push_back(event),
            }
        }
    }

    /// Returns the id that its answer will have.
    pub async fn send(&mut self, method: &str, params: Value) -> Result<u64, String> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        self.input
            .write_all(format!("{command}\0").as_bytes())
            .await
            .map_err(|_| self.last_words())?;
        Ok(self.last_id)
    }

    /// An answer or an event. Dropping this future loses nothing.
    pub async fn next(&mut self) -> Result<Value, String> {
        match self.held.pop_front() {
            Some(message) => Ok(message),
            None => self.read().await,
        }
    }

    async fn read(&mut self) -> Result<Value, String> {
        let message =
            self.output.next_segment().await.ok().flatten().ok_or_else(|| self.last_words())?;
        Ok(serde_json::from_slice(&message).unwrap_or_default())
    }

    fn last_words(&self) -> String {
        let log = std::fs::read_to_string(self.profile.path().join("log")).unwrap_or_default();
        format!(
            "The browser ended: {}",
            one_line(
                log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it did not say why"),
                400
            )
        )
    }
}
