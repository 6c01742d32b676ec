//! The routes for agents. With no session, they act on the client's folder.

use reqwest::Method;
use rutter_core::protocol::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Host};

impl Host {
    pub async fn agents(&self, session: Option<&str>) -> Result<AgentList, Error> {
        self.get_where(&["agents"], &[("session", session)]).await
    }

    /// For a session that is yet to be made with this agent.
    pub async fn outlook_as(&self, agent: &str) -> Result<Outlook, Error> {
        self.get_where(&["outlook"], &[("agent", Some(agent))]).await
    }

    pub async fn agent_definitions(
        &self,
        session: Option<&str>,
    ) -> Result<AgentDefinitions, Error> {
        self.get_where(&["agents", "definitions"], &[("session", session)]).await
    }

    pub async fn agent_templates(&self) -> Result<Page<AgentValues>, Error> {
        self.get(&["agents", "templates"]).await
    }

    pub async fn agent_models(&self, session: Option<&str>) -> Result<AgentModels, Error> {
        self.get_where(&["agents", "models"], &[("session", session)]).await
    }

    pub async fn draft_agent(
        &self,
        session: Option<&str>,
        request: &DraftAgent,
    ) -> Result<AgentValues, Error> {
        self.send_in(Method::POST, &["agents", "draft"], session, request).await
    }

    /// With no `id`, it is a new one.
    pub async fn save_agent(
        &self,
        session: Option<&str>,
        id: Option<&str>,
        values: &AgentValues,
    ) -> Result<AgentSaved, Error> {
        match id {
            Some(id) => self.send_in(Method::PUT, &["agents", id], session, values).await,
            None => self.send_in(Method::POST, &["agents"], session, values).await,
        }
    }

    pub async fn delete_agent(
        &self,
        session: Option<&str>,
        id: &str,
        scope: AgentScope,
    ) -> Result<AgentSaved, Error> {
        let request = self.transport.request(Method::DELETE, &["agents", id]);
        self.transport.json(request.query(&[("scope", scope)]).query(&InSession { session })).await
    }

    pub(crate) async fn send_in<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        session: Option<&str>,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let request = self.transport.request(method, path).query(&InSession { session });
        self.transport.json(request.json(body)).await
    }
}

#[derive(Serialize)]
struct InSession<'a> {
    session: Option<&'a str>,
}
