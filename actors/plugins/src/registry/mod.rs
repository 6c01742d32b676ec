//! A saved copy of an MCP registry, which speaks version 0.1 of the official one's API.

mod server;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rutter_core::protocol::{CatalogServer, McpCatalog};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_core::time::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use server::{Definition, KEY_PREFIX, Server, key_prefix};
use url::Url;

use crate::{Depot, blocking, fetch, invalid, unwritable};

const FILE: &str = "mcp-registry.json";
const OFFICIAL: &str = "io.modelcontextprotocol.registry/official";
const MAX_PAGE_BYTES: usize = 10 << 20;
const MAX_PAGES: usize = 2_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Copy {
    synced_at: Option<Timestamp>,
    servers: Vec<Server>,
}

pub struct Search {
    pub words: String,
    /// Only those that can be reached, or only those that can be run.
    pub remote: Option<bool>,
    pub offset: usize,
    pub limit: usize,
}

impl Depot {
    /// If it fails, the earlier copy stands.
    pub async fn sync_registry(&self, address: &str) -> Result<(), Refusal> {
        let first = Url::parse(&format!(
            "{}/v0.1/servers?version=latest&limit=100",
            address.trim_end_matches('/')
        ))
        .map_err(invalid)?;
        let (client, mut next) = (self.http_client(address).await?, first.clone());
        let (mut servers, mut cursors) = (BTreeMap::new(), BTreeSet::new());
        loop {
            let page: Value = serde_json::from_slice(
                &fetch::download(&client, next.as_str(), MAX_PAGE_BYTES).await?,
            )
            .unwrap_or_default();
            for entry in page["servers"]
                .as_array()
                .ok_or_else(|| invalid("that is no MCP registry; check mcp.registryURL"))?
            {
                let standing = &entry["_meta"][OFFICIAL];
                if let Ok(mut server) = Server::deserialize(&entry["server"])
                    && standing["status"] != "deleted"
                    && standing["isLatest"] != false
                {
                    server.deprecated = standing["status"] == "deprecated";
                    servers.insert(server.name.clone(), server);
                }
            }
            let Some(cursor) =
                page["metadata"]["nextCursor"].as_str().filter(|cursor| !cursor.is_empty())
            else {
                break;
            };
            if !cursors.insert(cursor.to_owned()) || cursors.len() > MAX_PAGES {
                return Err(invalid("the registry's pages have no end"));
            }
            next = first.clone();
            next.query_pairs_mut().append_pair("cursor", cursor);
        }
        let (own, copy) = (
            self.clone(),
            Copy {
                synced_at: Some(jiff::Timestamp::now().into()),
                servers: servers.into_values().collect(),
            },
        );
        blocking(move || {
            let bench = own.workbench()?;
            fs::write(bench.path().join(FILE), serde_json::to_vec(&copy).map_err(invalid)?)
                .map_err(unwritable)?;
            fs::rename(bench.path().join(FILE), own.home.join(FILE)).map_err(unwritable)
        })
        .await
    }

    /// Those whose names match come first, and of them those that can be installed. It blocks, as does the method below.
    pub fn search_registry(&self, Search { words, remote, offset, limit }: Search) -> McpCatalog {
        let (Copy { synced_at, servers }, words) = (self.registry(), words.to_lowercase());
        let has_words = |text: &str| {
            let text = text.to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        let fits = |server: &CatalogServer| {
            remote.is_none_or(|remote| {
                server.ways.iter().any(|way| way.remote == remote && way.problem.is_none())
            })
        };
        let matching = servers.iter().filter(|server| {
            has_words(&format!("{} {} {}", server.name, server.title, server.description))
        });
        let mut found: Vec<_> = matching.map(Server::describe).filter(fits).collect();
        found.sort_by_cached_key(|server| {
            (
                server.name.to_lowercase() != words,
                server.deprecated,
                !has_words(&format!("{} {}", server.short_name, server.title)),
                server.ways.iter().all(|way| way.problem.is_some()),
            )
        });
        McpCatalog {
            synced_at,
            total: found.len(),
            items: found.into_iter().skip(offset).take(limit).collect(),
        }
    }

    pub fn registry_server(&self, name: &str) -> Result<Server, Refusal> {
        let found = self
            .registry()
            .servers
            .into_iter()
            .find(|server| server.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            Refusal::new(
                ErrorCode::NotFound,
                format!(
                    "the catalog has no {:?}; sync it, and give a server's whole name",
                    one_line(name, 100)
                ),
            )
        })
    }

    fn registry(&self) -> Copy {
        fs::read(self.home.join(FILE))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }
}
