//! Attaches to the host: once for each session, since each has its own folder and MCP servers.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::McpServer;
use rutter_client::{Connection, Identity, Target};
use rutter_core::protocol::Sharing;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

use crate::error::{Result, invalid};

pub struct Hosts {
    target: Target,
    identity: Identity,
    /// A private host ends with the client that started it, so that one outlives the sessions.
    keeper: Mutex<Option<Connection>>,
}

/// What an editor says of the world in which a session works.
pub struct Place {
    pub cwd: PathBuf,
    pub additional_directories: Vec<PathBuf>,
    pub mcp_servers: Vec<McpServer>,
}

impl Hosts {
    pub fn new(target: Target, identity: Identity) -> Self {
        Self { target, identity, keeper: Mutex::default() }
    }

    pub fn identity_in(&self, place: Place) -> Result<Identity> {
        let mut identity = Identity { cwd: folder(&place.cwd)?, ..self.identity.clone() };
        for added in &place.additional_directories {
            identity.flags.add_dirs.push(folder(added)?);
        }
        if !place.mcp_servers.is_empty() {
            identity.flags.mcp_config.push(mcp_config(place.mcp_servers).to_string());
        }
        Ok(identity)
    }

    pub async fn attach(&self, identity: Identity) -> Result<Connection> {
        if self.target.sharing == Sharing::Shared {
            return self.target.connect(identity).await;
        }
        let mut keeper = self.keeper.lock().await;
        let attached = match keeper.take().filter(Connection::is_attached) {
            Some(attached) => attached,
            None => self.target.connect(self.identity.clone()).await?,
        };
        keeper.insert(attached).attach_another(identity).await
    }

    /// For a request that is about no open session.
    pub async fn visit(&self) -> Result<Connection> {
        self.attach(self.identity.clone()).await
    }

    pub async fn close(&self) {
        if let Some(keeper) = self.keeper.lock().await.take() {
            keeper.close().await;
        }
    }
}

pub fn folder(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().ok().filter(|real| path.is_absolute() && real.is_dir());
    real.ok_or_else(|| {
        invalid(format!("{path:?} is not the absolute path of a folder; open one that exists"))
    })
}

/// In the form of `.mcp.json`. A transport that `initialize` did not offer is left out.
fn mcp_config(servers: Vec<McpServer>) -> Value {
    let entries = servers.into_iter().filter_map(|server| match server {
        McpServer::Stdio(server) => {
            let env = object(server.env.into_iter().map(|set| (set.name, set.value)));
            Some((server.name, json!({"command": server.command, "args": server.args, "env": env})))
        }
        McpServer::Http(server) => {
            let headers = object(server.headers.into_iter().map(|set| (set.name, set.value)));
            Some((server.name, json!({"type": "http", "url": server.url, "headers": headers})))
        }
        _ => None,
    });
    json!({"mcpServers": object(entries)})
}

fn object(entries: impl Iterator<Item = (String, impl Into<Value>)>) -> Map<String, Value> {
    entries.map(|(name, value)| (name, value.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editors_servers_are_written_as_in_mcp_json() {
        let servers = json!([
            {"name": "files", "command": "/bin/files", "args": ["-r"], "env": [{"name": "A", "value": "1"}]},
            {"type": "http", "name": "docs", "url": "http://docs.test/mcp", "headers": [{"name": "B", "value": "2"}]},
            {"type": "sse", "name": "old", "url": "http://old.test/sse", "headers": []},
        ]);
        assert_eq!(
            mcp_config(serde_json::from_value(servers).unwrap()),
            json!({"mcpServers": {
                "files": {"command": "/bin/files", "args": ["-r"], "env": {"A": "1"}},
                "docs": {"type": "http", "url": "http://docs.test/mcp", "headers": {"B": "2"}},
            }})
        );
    }
}
