//! Reading a session's plans, and deciding on the latest.

use std::sync::Arc;

use rutter_core::event::{PlanDecision, Resolver};
use rutter_core::id::PlanId;
use rutter_core::permission::Intent;
use rutter_core::protocol::{PlanAnswer, PlanRevision, Receipt};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, PlanVerdict};

use super::Runtime;
use crate::client::Client;
use crate::services::new_id;
use crate::session::Work;

impl Runtime {
    pub async fn plans(&self, id: &str) -> Result<Vec<PlanRevision>, Refusal> {
        Ok(self.state(&self.find(id).await?).await?.plan_revisions())
    }

    /// With no `revision`, the one that the session is at, which a rewind may have brought back.
    pub async fn plan(
        &self,
        id: &str,
        plan: &PlanId,
        revision: Option<u32>,
    ) -> Result<PlanRevision, Refusal> {
        let session = self.state(&self.find(id).await?).await?;
        let current = session.overview.plan.as_ref().filter(|current| current.plan_id == *plan);
        let revision = revision.or(current.map(|current| current.revision));
        let found =
            session.plan_revisions().into_iter().rfind(|PlanRevision { proposed, .. }| {
                proposed.plan_id == *plan
                    && revision.is_none_or(|wanted| wanted == proposed.revision)
            });
        found.ok_or_else(|| {
            Refusal::new(
                ErrorCode::NotFound,
                "the session has no such plan or revision; /plan shows those that it has",
            )
        })
    }

    /// Answers with the build run's receipt, if the plan is approved.
    pub async fn decide_plan(
        &self,
        client: &Arc<Client>,
        id: &str,
        plan: PlanId,
        answer: PlanAnswer,
    ) -> Result<Option<Receipt>, Refusal> {
        client.authorise(Intent::Answer)?;
        let (summary, decision) = (self.find(id).await?, answer.decision);
        let decide =
            Command::DecidePlan(PlanVerdict { plan, answer, by: Resolver::User, run: new_id() });
        match decision {
            PlanDecision::Approve => {
                // The decision queues the build, which then runs in this client's world.
                self.submit(client, &summary, vec![decide], Work::Continue, false).await.map(Some)
            }
            PlanDecision::Context => self.settle(client, id, decide).await.map(|()| None),
            PlanDecision::Skip | PlanDecision::Decline => {
                self.execute(&summary, vec![decide]).await.map(|_| None)
            }
        }
    }
}
