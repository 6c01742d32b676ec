//! The routes for plugins and the two catalogs. With no session, they act on the client's folder.

use reqwest::Method;
use rutter_core::protocol::{
    AddCatalog, InspectPlugin, InstallMcp, InstallPlugin, McpCatalog, McpList, NewPlugin, Page,
    PluginCandidate, PluginCatalog, PluginInfo, SetPluginOption, SignIn, SignInStep, SwitchPlugin,
};
use serde_json::json;

use crate::{Error, Host};

type Plugins = Result<Page<PluginInfo>, Error>;
type Catalogs = Result<Page<PluginCatalog>, Error>;

impl Host {
    pub async fn plugins(&self, session: Option<&str>) -> Plugins {
        self.get_where(&["plugins"], &[("session", session)]).await
    }

    pub async fn check_plugins(&self, session: Option<&str>) -> Plugins {
        self.send_in(Method::POST, &["plugins", "check"], session, &json!({})).await
    }

    pub async fn inspect_plugin(&self, request: &InspectPlugin) -> Result<PluginCandidate, Error> {
        self.post(&["plugins", "inspect"], request).await
    }

    /// Call it only once the user has agreed.
    pub async fn install_plugin(&self, session: Option<&str>, staging_id: String) -> Plugins {
        self.send_in(
            Method::POST,
            &["plugins", "install"],
            session,
            &InstallPlugin { staging_id, confirmed: true },
        )
        .await
    }

    pub async fn discard_plugin(&self, staging_id: &str) -> Plugins {
        self.delete(&["plugins", "staged", staging_id]).await
    }

    pub async fn switch_plugin(&self, session: Option<&str>, name: &str, enabled: bool) -> Plugins {
        self.send_in(Method::PATCH, &["plugins", name], session, &SwitchPlugin { enabled }).await
    }

    pub async fn set_plugin_option(
        &self,
        session: Option<&str>,
        name: &str,
        key: &str,
        value: String,
    ) -> Plugins {
        self.send_in(
            Method::PUT,
            &["plugins", name, "options", key],
            session,
            &SetPluginOption { value },
        )
        .await
    }

    pub async fn remove_plugin(&self, session: Option<&str>, name: &str) -> Plugins {
        self.send_in(Method::DELETE, &["plugins", name], session, &json!({})).await
    }

    pub async fn new_plugin(&self, request: &NewPlugin) -> Result<PluginInfo, Error> {
        self.post(&["plugins", "new"], request).await
    }

    pub async fn plugin_catalogs(&self) -> Catalogs {
        self.get(&["plugin-catalogs"]).await
    }

    pub async fn add_catalog(&self, source: String) -> Catalogs {
        self.post(&["plugin-catalogs"], &AddCatalog { source }).await
    }

    pub async fn refresh_catalogs(&self) -> Catalogs {
        self.post(&["plugin-catalogs", "refresh"], &json!({})).await
    }

    pub async fn remove_catalog(&self, name: &str) -> Catalogs {
        self.delete(&["plugin-catalogs", name]).await
    }

    pub async fn sign_in(&self, provider: &str, request: &SignIn) -> Result<SignInStep, Error> {
        self.post(&["providers", provider, "sign-in"], request).await
    }

    pub async fn sign_out(&self, provider: &str) -> Plugins {
        self.delete(&["providers", provider, "sign-in"]).await
    }

    /// The best matches.
    pub async fn mcp_catalog(&self, words: &str) -> Result<McpCatalog, Error> {
        self.get_where(&["mcp", "catalog"], &[("q", Some(words)), ("limit", Some("50"))]).await
    }

    pub async fn sync_mcp_catalog(&self) -> Result<McpCatalog, Error> {
        self.post(&["mcp", "catalog", "sync"], &json!({})).await
    }

    pub async fn install_mcp_server(
        &self,
        session: Option<&str>,
        request: &InstallMcp,
    ) -> Result<McpList, Error> {
        self.send_in(Method::POST, &["mcp", "catalog", "install"], session, request).await
    }
}
