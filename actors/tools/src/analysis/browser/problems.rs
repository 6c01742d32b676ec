//! What is wrong with a page, the worst first.

use std::collections::{BTreeSet, HashMap};

use rutter_core::text::{count, one_line};
use serde_json::Value;

use super::site::ORIGIN;

const MOST_OF_A_KIND: usize = 8;
const PROBLEM_CHARS: usize = 300;

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Exception,
    ConsoleError,
    FailedRequest,
    Blank,
    DeadControl,
}

#[derive(Default)]
pub struct Problems {
    found: BTreeSet<(Kind, String)>,
    /// The addresses of requests that have not ended, by their ids.
    loading: HashMap<String, String>,
}

impl Problems {
    pub fn add(&mut self, kind: Kind, text: &str) {
        if self.found.iter().filter(|(other, _)| *other == kind).count() < MOST_OF_A_KIND {
            self.found.insert((kind, one_line(&text.replace(ORIGIN, ""), PROBLEM_CHARS)));
        }
    }

    pub fn watch(&mut self, method: &str, event: &Value) {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let shown = |object: &Value| {
            text(object.get("description").or(object.get("value")).unwrap_or(&object["type"]))
        };
        match method {
            "Runtime.exceptionThrown" => {
                let details = &event["exceptionDetails"];
                let place = details["url"].as_str().map(|url| {
                    format!(" ({url}:{})", details["lineNumber"].as_u64().unwrap_or_default() + 1)
                });
                let said = details.get("exception").map_or_else(|| text(&details["text"]), shown);
                self.add(
                    Kind::Exception,
                    &format!(
                        "{}{}",
                        said.lines().next().unwrap_or_default(),
                        place.unwrap_or_default()
                    ),
                );
            }
            "Runtime.consoleAPICalled" if event["type"] == "error" || event["type"] == "assert" => {
                self.add(
                    Kind::ConsoleError,
                    &event["args"]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .map(shown)
                        .collect::<Vec<_>>()
                        .join(" "),
                );
            }
            "Log.entryAdded"
                if event["entry"]["level"] == "error" && event["entry"]["source"] != "network" =>
            {
                self.add(Kind::ConsoleError, &text(&event["entry"]["text"]))
            }
            "Inspector.targetCrashed" => self.add(Kind::Exception, "the page crashed"),
            "Network.requestWillBeSent" => {
                _ = self.loading.insert(text(&event["requestId"]), text(&event["request"]["url"]))
            }
            "Network.responseReceived" if event["response"]["status"].as_u64() >= Some(400) => {
                self.fail(event, &event["response"]["status"].to_string())
            }
            "Network.loadingFailed" if event["canceled"] != true => {
                self.fail(event, &text(&event["errorText"]))
            }
            "Network.loadingFailed" | "Network.loadingFinished" => {
                _ = self.loading.remove(&text(&event["requestId"]))
            }
            _ => {}
        }
    }

    /// `works`, or a list.
    pub fn verdict(&self) -> String {
        let name = |kind: &Kind| {
            ["exception", "console error", "failed request", "blank page", "dead control"]
                [*kind as usize]
        };
        let lines: String =
            self.found.iter().map(|(kind, text)| format!("\n- {}: {text}", name(kind))).collect();
        if lines.is_empty() {
            "works".to_owned()
        } else {
            format!("{}:{lines}", count(self.found.len(), "problem"))
        }
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// The browser asks for an icon whether or not the page names one.
    fn fail(&mut self, event: &Value, why: &str) {
        let address = self.loading.remove(event["requestId"].as_str().unwrap_or_default());
        if let Some(address) = address.filter(|address| !address.ends_with("/favicon.ico")) {
            self.add(Kind::FailedRequest, &format!("{why} for {address}"));
        }
    }
}
