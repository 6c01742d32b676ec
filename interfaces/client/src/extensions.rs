//! The routes for skills, MCP servers and memories. With no session, they act on the client's folder.

use reqwest::Method;
use rutter_core::memory::{Memory, MemoryForgotten};
use rutter_core::protocol::*;
use serde_json::json;

use crate::{Error, Host};

impl Host {
    pub async fn skills(&self, session: Option<&str>) -> Result<SkillList, Error> {
        self.get_where(&["skills"], &[("session", session)]).await
    }

    pub async fn switch_skill(
        &self,
        session: Option<&str>,
        name: &str,
        enabled: bool,
    ) -> Result<SkillList, Error> {
        self.send_in(
            Method::PATCH,
            &["skills", name],
            session,
            &SwitchSkill { workspace: None, enabled },
        )
        .await
    }

    pub async fn validate_skills(&self, request: &ValidateSkills) -> Result<SkillReport, Error> {
        self.send_in(Method::POST, &["skills", "validate"], None, request).await
    }

    pub async fn draft_skill(
        &self,
        session: Option<&str>,
        request: &DraftSkill,
    ) -> Result<SkillDraft, Error> {
        self.send_in(Method::POST, &["skills", "draft"], session, request).await
    }

    pub async fn save_skill(
        &self,
        session: Option<&str>,
        request: &SaveSkill,
    ) -> Result<SkillSaved, Error> {
        self.send_in(Method::POST, &["skills"], session, request).await
    }

    pub async fn mcp_servers(&self, session: Option<&str>) -> Result<McpList, Error> {
        self.get_where(&["mcp"], &[("session", session)]).await
    }

    pub async fn check_mcp_servers(&self, session: Option<&str>) -> Result<McpList, Error> {
        self.send_in(Method::POST, &["mcp", "check"], session, &json!({})).await
    }

    pub async fn give_mcp_consent(
        &self,
        session: Option<&str>,
        remember: bool,
    ) -> Result<McpList, Error> {
        self.send_in(
            Method::POST,
            &["mcp", "consent"],
            session,
            &GiveMcpConsent { workspace: None, confirmed: true, remember },
        )
        .await
    }

    pub async fn withdraw_mcp_consent(&self, session: Option<&str>) -> Result<McpList, Error> {
        self.send_in(Method::DELETE, &["mcp", "consent"], session, &json!({})).await
    }

    pub async fn add_mcp_server(
        &self,
        session: Option<&str>,
        request: &AddMcp,
    ) -> Result<McpList, Error> {
        self.send_in(Method::POST, &["mcp"], session, request).await
    }

    pub async fn change_mcp_server(
        &self,
        session: Option<&str>,
        name: &str,
        change: &ChangeMcp,
    ) -> Result<McpList, Error> {
        self.send_in(Method::PATCH, &["mcp", name], session, change).await
    }

    pub async fn remove_mcp_server(
        &self,
        session: Option<&str>,
        name: &str,
    ) -> Result<McpList, Error> {
        self.send_in(Method::DELETE, &["mcp", name], session, &json!({})).await
    }

    pub async fn mcp_login(
        &self,
        session: Option<&str>,
        name: &str,
        redirect: Option<String>,
    ) -> Result<McpSignIn, Error> {
        self.send_in(Method::POST, &["mcp", name, "login"], session, &McpLogin { redirect }).await
    }

    pub async fn mcp_logout(&self, session: Option<&str>, name: &str) -> Result<McpList, Error> {
        self.send_in(Method::DELETE, &["mcp", name, "login"], session, &json!({})).await
    }

    /// The first page, which is large.
    pub async fn memories(
        &self,
        session: Option<&str>,
        words: &str,
    ) -> Result<Page<Memory>, Error> {
        self.get_where(
            &["memory"],
            &[("session", session), ("q", Some(words)), ("limit", Some("500"))],
        )
        .await
    }

    pub async fn save_memory(
        &self,
        session: Option<&str>,
        request: &SaveMemory,
    ) -> Result<Memory, Error> {
        self.send_in(Method::POST, &["memory"], session, request).await
    }

    /// For good: the next `gc` erases it.
    pub async fn forget_memory(&self, id: &str) -> Result<MemoryForgotten, Error> {
        self.transport
            .json(self.transport.request(Method::DELETE, &["memory", id]).query(&[("hard", true)]))
            .await
    }

    pub async fn pin_memory(&self, id: &str, pinned: bool) -> Result<Memory, Error> {
        self.send_in(Method::PATCH, &["memory", id], None, &PinMemory { pinned }).await
    }
}
