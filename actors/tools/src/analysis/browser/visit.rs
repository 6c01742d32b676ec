//! One visit to a page: load it, let it settle, click, and look.

use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::Check;
use super::devtools::Browser;
use super::problems::{Kind, Problems};
use super::site::{ORIGIN, Site};
use crate::arguments::given;
use crate::job::unblock;
use crate::{Context, Output, prepare_image};

const PROBE: &str = include_str!("probe.js");
const START_PATIENCE: Duration = Duration::from_secs(60);
const PATIENCE: Duration = Duration::from_secs(15);
/// How long a click has to show an effect.
const REACTION: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(100);
/// What the isolated viewer denies an artifact, so that it fails here as it would there.
const AS_IN_VIEWER: &str = "sandbox allow-scripts; default-src http://page.localhost data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'none'";
/// Events that show that a click did something, whatever the page then looks like.
const REACTIONS: [&str; 4] = [
    "Network.requestWillBeSent",
    "Page.javascriptDialogOpening",
    "Page.windowOpen",
    "Page.downloadWillBegin",
];

pub struct Visit {
    pub program: PathBuf,
    pub site: Site,
    pub checks: Vec<Check>,
    pub settle: Duration,
    pub may_use_network: bool,
}

struct Page<'a> {
    browser: Browser,
    site: &'a Site,
    context: &'a Context,
    problems: Problems,
    has_loaded: bool,
    has_reacted: bool,
}

impl Visit {
    pub async fn make(self, context: &Context) -> Result<Output, String> {
        let started = timeout(START_PATIENCE, self.open(context)).await;
        let browser = started.map_err(|_| "The browser did not start within a minute.")??;
        let mut page = Page {
            browser,
            site: &self.site,
            context,
            problems: Problems::default(),
            has_loaded: false,
            has_reacted: false,
        };
        let (picture, unused) = match self.go_through(&mut page).await {
            Ok(seen) => seen,
            Err(problem) => {
                page.problems.add(Kind::Exception, &problem);
                (None, 0)
            }
        };
        let mut text = page.problems.verdict();
        if unused > 0 && self.checks.is_empty() {
            text +=
                &format!("\n[None of its {unused} controls was tried. Give checks to click them.]");
        }
        if !self.may_use_network && text.contains("ERR_NAME_NOT_RESOLVED") {
            text += "\n[This run may not use the network, so the page reached only localhost.]";
        }
        let images =
            unblock(move || Ok(picture.and_then(|bytes| prepare_image(bytes).ok()))).await?;
        Ok(Output {
            is_error: !page.problems.is_empty(),
            images: images.into_iter().collect(),
            ..Output::text(text)
        })
    }

    async fn open(&self, context: &Context) -> Result<Browser, String> {
        let mut browser = Browser::start(&self.program, self.may_use_network, context).await?;
        for domain in ["Page", "Runtime", "Network", "Log", "Inspector"] {
            browser.ask(&format!("{domain}.enable"), json!({})).await?;
        }
        browser
            .ask("Fetch.enable", json!({"patterns": [{"urlPattern": format!("{ORIGIN}/*")}]}))
            .await?;
        browser
            .ask(
                "Emulation.setDeviceMetricsOverride",
                json!({"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
            )
            .await?;
        Ok(browser)
    }

    /// The screenshot, and how many controls the page has.
    async fn go_through(&self, page: &mut Page<'_>) -> Result<(Option<Vec<u8>>, u64), String> {
        page.ask("Page.navigate", json!({"url": self.site.address()?.as_str()})).await?;
        let deadline = Instant::now() + PATIENCE;
        while !page.has_loaded && Instant::now() < deadline {
            page.wait(GLANCE).await?;
        }
        page.wait(self.settle).await?;
        let first = page.probe("look", "").await?;
        if first["isBlank"] == true {
            page.problems.add(Kind::Blank, "it shows no text, picture or control");
        }
        for check in &self.checks {
            if let Some(fault) = page.try_out(check).await? {
                let name = given(check.name.clone()).unwrap_or_else(|| check.selector.clone());
                page.problems.add(Kind::DeadControl, &format!("{name} {fault}"));
            }
        }
        let shot = page.ask("Page.captureScreenshot", json!({})).await?;
        Ok((
            shot["data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok()),
            first["controls"].as_u64().unwrap_or_default(),
        ))
    }
}

impl Page<'_> {
    /// What is wrong with the control, if anything.
    async fn try_out(
        &mut self,
        Check { selector, fill, expect, .. }: &Check,
    ) -> Result<Option<String>, String> {
        let found = self.probe("aim", selector).await?;
        if !found.is_object() {
            return Ok(Some(found.as_str().unwrap_or("could not be looked for").to_owned()));
        }
        let mouse = |kind: &str| json!({"type": kind, "x": found["x"], "y": found["y"], "button": "left", "clickCount": 1});
        self.ask(
            "Input.dispatchMouseEvent",
            json!({"type": "mouseMoved", "x": found["x"], "y": found["y"]}),
        )
        .await?;
        let before = self.probe("look", "").await?;
        self.has_reacted = false;
        self.ask("Input.dispatchMouseEvent", mouse("mousePressed")).await?;
        self.ask("Input.dispatchMouseEvent", mouse("mouseReleased")).await?;
        if let Some(text) = given(fill.clone()) {
            self.ask("Input.insertText", json!({"text": text})).await?;
        }
        let (expect, deadline) = (given(expect.clone()), Instant::now() + REACTION);
        while Instant::now() < deadline {
            self.wait(GLANCE).await?;
            let is_met = match &expect {
                Some(text) => self.probe("shows", text).await? == true,
                None => {
                    self.has_reacted
                        || found["onlyTakesFocus"] == true
                        || self.probe("look", "").await? != before
                }
            };
            if is_met {
                return Ok(None);
            }
        }
        Ok(Some(expect.map_or("did nothing when clicked".to_owned(), |text| {
            format!("was clicked, and the page does not show {text:?}")
        })))
    }

    async fn probe(&mut self, what: &str, argument: &str) -> Result<Value, String> {
        let expression = format!("(() => {{ {PROBE}\nreturn {what}({}); }})()", json!(argument));
        Ok(self
            .ask("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))
            .await?["result"]["value"]
            .take())
    }

    async fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.browser.send(method, params).await?;
        let answer = self.follow(Some(id), PATIENCE).await?;
        answer.ok_or_else(|| {
            format!("the page did not respond for {} s, as in an endless loop", PATIENCE.as_secs())
        })
    }

    async fn wait(&mut self, time: Duration) -> Result<(), String> {
        self.follow(None, time).await.map(drop)
    }

    /// Deals with events until that answer comes, or the time is up.
    async fn follow(
        &mut self,
        awaited: Option<u64>,
        time: Duration,
    ) -> Result<Option<Value>, String> {
        let deadline = Instant::now() + time;
        while Instant::now() < deadline
            && let Ok(message) = timeout_at(deadline, self.browser.next()).await
        {
            let mut message = message?;
            if awaited.is_some() && message["id"].as_u64() == awaited {
                return Ok(Some(message["result"].take()));
            }
            let (method, event) =
                (message["method"].as_str().unwrap_or_default(), &message["params"]);
            self.problems.watch(method, event);
            self.has_reacted |= REACTIONS.contains(&method);
            match method {
                "Page.loadEventFired" => self.has_loaded = true,
                "Page.javascriptDialogOpening" => {
                    _ = self
                        .browser
                        .send("Page.handleJavaScriptDialog", json!({"accept": true}))
                        .await?
                }
                "Fetch.requestPaused" => self.serve(event).await?,
                _ => {}
            }
        }
        Ok(None)
    }

    async fn serve(&mut self, request: &Value) -> Result<(), String> {
        let (site, context, address) = (
            self.site.clone(),
            self.context.clone(),
            request["request"]["url"].as_str().unwrap_or_default().to_owned(),
        );
        let file = unblock(move || Ok(site.file(&address, &context))).await?;
        let (status, (name, bytes)) =
            (if file.is_some() { 200 } else { 404 }, file.unwrap_or_default());
        let mut headers = vec![(
            "content-type",
            format!("{}; charset=utf-8", mime_guess::from_path(name).first_or_text_plain()),
        )];
        if matches!(self.site, Site::Artifact { .. }) {
            headers.extend([
                ("content-security-policy", AS_IN_VIEWER.to_owned()),
                ("access-control-allow-origin", "*".to_owned()),
            ]);
        }
        let headers: Vec<_> =
            headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        let answer = json!({"requestId": request["requestId"], "responseCode": status, "responseHeaders": headers, "body": BASE64_STANDARD.encode(bytes)});
        self.browser.send("Fetch.fulfillRequest", answer).await.map(drop)
    }
}
