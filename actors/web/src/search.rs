//! Asks a search provider, and reads its answer.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode};
use rutter_providers::root_cause;
use serde_json::{Value, json};
use url::Url;

use crate::{Web, html, read_body};

const MOST_HITS: usize = 10;
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Searxng,
    DuckduckgoInstant,
    DuckduckgoHtml,
    Tavily,
    Brave,
    Serpapi,
}

/// A provider as the user has set it up.
#[derive(Clone)]
pub struct Engine {
    pub provider: Provider,
    /// In place of its usual scheme and host.
    pub base_url: Option<String>,
    pub key: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Searxng => "SearXNG",
            Self::DuckduckgoInstant => "DuckDuckGo Instant Answers",
            Self::DuckduckgoHtml => "DuckDuckGo",
            Self::Tavily => "Tavily",
            Self::Brave => "Brave",
            Self::Serpapi => "SerpApi",
        }
    }

    pub fn key_variable(self) -> Option<&'static str> {
        match self {
            Self::Tavily => Some("TAVILY_API_KEY"),
            Self::Brave => Some("BRAVE_API_KEY"),
            Self::Serpapi => Some("SERPAPI_API_KEY"),
            Self::Searxng | Self::DuckduckgoInstant | Self::DuckduckgoHtml => None,
        }
    }

    /// Its usual host, and the path there.
    fn endpoint(self) -> (Option<&'static str>, &'static str) {
        match self {
            Self::Searxng => (None, "/search"),
            Self::DuckduckgoInstant => (Some("https://api.duckduckgo.com"), "/"),
            Self::DuckduckgoHtml => (Some("https://html.duckduckgo.com"), "/html/"),
            Self::Tavily => (Some("https://api.tavily.com"), "/search"),
            Self::Brave => (Some("https://api.search.brave.com"), "/res/v1/web/search"),
            Self::Serpapi => (Some("https://serpapi.com"), "/search.json"),
        }
    }
}

impl Web {
    /// The error goes after the provider's name.
    pub async fn search(&self, engine: &Engine, query: &str) -> Result<Vec<Hit>, String> {
        let (usual, path) = engine.provider.endpoint();
        let base = engine
            .base_url
            .as_deref()
            .or(usual)
            .ok_or("has no address; the user can set websearch.baseURL")?;
        if let (Some(variable), None) = (engine.provider.key_variable(), &engine.key) {
            return Err(format!("has no key; the user can export {variable}"));
        }
        let url = format!("{}{path}", base.trim().trim_end_matches('/').trim_end_matches(path));
        let client = self.client(&url, |builder| builder.timeout(PATIENCE)).await?;
        let failed = |error| format!("cannot be reached: {}", root_cause(error));
        let response = engine.request(&client, &url, query).send().await.map_err(failed)?;
        // DuckDuckGo answers 202 with a puzzle when it takes the caller for a robot.
        if response.status() != StatusCode::OK {
            let remedy = match engine.provider {
                Provider::Searxng => "turn its JSON format on",
                _ if engine.key.is_some() => "check its key",
                _ => "try later",
            };
            let status = response.status();
            return Err(format!(
                "answered {status}; the user can {remedy}, or set websearch.provider"
            ));
        }
        let (body, _) = read_body(response).await.map_err(failed)?;
        let mut hits = engine.read(&String::from_utf8_lossy(&body))?;
        hits.retain(|hit| hit.url.starts_with("http"));
        hits.truncate(MOST_HITS);
        Ok(hits)
    }
}

impl Engine {
    fn request(&self, client: &Client, url: &str, query: &str) -> RequestBuilder {
        let (key, get) =
            (self.key.as_deref().unwrap_or_default(), client.get(url).query(&[("q", query)]));
        match self.provider {
            Provider::Searxng => get.query(&[("format", "json")]),
            Provider::DuckduckgoInstant => {
                get.query(&[("format", "json"), ("no_html", "1"), ("no_redirect", "1")])
            }
            Provider::DuckduckgoHtml => get,
            Provider::Tavily => client
                .post(url)
                .bearer_auth(key)
                .json(&json!({"query": query, "max_results": MOST_HITS})),
            Provider::Brave => get
                .query(&[("text_decorations", "false")])
                .header("X-Subscription-Token", key)
                .header("Accept", "application/json"),
            Provider::Serpapi => get.query(&[("engine", "google"), ("api_key", key)]),
        }
    }

    fn read(&self, body: &str) -> Result<Vec<Hit>, String> {
        let (list, fields) = match self.provider {
            Provider::DuckduckgoHtml => return Ok(read_duckduckgo(body)),
            Provider::Searxng | Provider::Tavily => ("/results", ["title", "url", "content"]),
            Provider::Brave => ("/web/results", ["title", "url", "description"]),
            Provider::Serpapi => ("/organic_results", ["title", "link", "snippet"]),
            Provider::DuckduckgoInstant => ("/RelatedTopics", ["Text", "FirstURL", ""]),
        };
        let answer: Value = serde_json::from_str(body)
            .map_err(|_| "did not answer with JSON; the user can check websearch.baseURL")?;
        let hit = |item: &Value, fields: [&str; 3]| {
            let [title, url, snippet] =
                fields.map(|field| item[field].as_str().unwrap_or_default().to_owned());
            Hit { title, url, snippet }
        };
        let summary = (self.provider == Provider::DuckduckgoInstant)
            .then(|| hit(&answer, ["Heading", "AbstractURL", "AbstractText"]));
        let items = answer.pointer(list).and_then(Value::as_array).into_iter().flatten();
        Ok(summary.into_iter().chain(items.map(|item| hit(item, fields))).collect())
    }
}

fn read_duckduckgo(page: &str) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    html::each_element(page, |element| {
        let is = |class| {
            element
                .attr("class")
                .is_some_and(|classes| classes.split_whitespace().any(|own| own == class))
        };
        if is("result__a") {
            let url = element.attr("href").and_then(|href| destination(&href)).unwrap_or_default();
            hits.push(Hit { title: html::text_of(element), url, snippet: String::new() });
        } else if let Some(hit) = hits.last_mut().filter(|_| is("result__snippet")) {
            hit.snippet = html::text_of(element);
        }
    });
    hits
}

/// Its links go through itself. One that ends there is an advertisement.
fn destination(href: &str) -> Option<String> {
    let link = Url::parse("https://duckduckgo.com").ok()?.join(href).ok()?;
    let wrapped = link
        .query_pairs()
        .find(|(name, _)| name == "uddg")
        .and_then(|(_, url)| Url::parse(&url).ok());
    Some(wrapped.unwrap_or(link))
        .filter(|url| url.domain() != Some("duckduckgo.com"))
        .map(String::from)
}
