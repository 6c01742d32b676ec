//! Bodies of the routes for the saved copy of an MCP registry.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AgentScope;
use crate::time::Timestamp;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct McpCatalog {
    /// Absent until it has been synced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synced_at: Option<Timestamp>,
    /// How many match, on all pages.
    pub total: usize,
    pub items: Vec<CatalogServer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CatalogServer {
    /// Such as `io.github.someone/tides`. The registry has checked who owns the part before the slash.
    pub name: String,
    pub title: String,
    pub description: String,
    pub version: String,
    /// Always HTTPS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub homepage: Option<String>,
    pub deprecated: bool,
    /// What it is called here, unless the user chooses.
    pub short_name: String,
    pub ways: Vec<ServerWay>,
}

/// One way to run it, or to reach it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServerWay {
    pub remote: bool,
    /// Its command line or its address.
    pub target: String,
    pub fields: Vec<ServerField>,
    /// Why it has to be set up by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServerField {
    pub name: String,
    pub description: String,
    pub required: bool,
    pub secret: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InstallMcp {
    /// In the catalog.
    pub server: String,
    /// An index into its `ways`. By default, the first that has no problem.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub way: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub scope: AgentScope,
    /// By field. A secret goes to the user's credentials, whatever the scope.
    #[serde(default)]
    pub values: BTreeMap<String, String>,
    /// Remove the server of that name first, as for a new key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replace: bool,
}

impl ServerWay {
    /// For a terminal.
    pub fn facts(&self) -> Vec<String> {
        let place = format!("{} {}", if self.remote { "Connects to" } else { "Runs" }, self.target);
        let field = |field: &ServerField| {
            format!(
                "{} {}: {}",
                if field.required { "Needs" } else { "Takes" },
                field.name,
                field.description
            )
        };
        [place]
            .into_iter()
            .chain(self.problem.clone())
            .chain(self.fields.iter().map(field))
            .collect()
    }
}
