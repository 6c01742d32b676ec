//! Keeps the editor's open requests equal to what the session is waiting for. Whatever is settled
//! on another screen is withdrawn from this one.

use std::collections::HashMap;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use rutter_client::Host;
use rutter_core::event::{ApprovalRequested, Decision, PlanDecision};
use rutter_core::id::{AskId, CallId, PlanId, SessionId};
use rutter_core::permission::Grant;
use rutter_core::protocol::{ApprovalAnswer, InteractionAnswer, PlanAnswer};
use rutter_core::refusal::ErrorCode;
use rutter_core::view::{Approval, Interaction};
use tokio::task::{AbortHandle, JoinSet};

use super::Session;
use crate::editor::{Editor, Offer, Unanswered};
use crate::questions::{self, Answers};
use crate::show::describe_approval;

#[derive(Default)]
pub struct Asks {
    open: HashMap<Ask, Open>,
    replies: JoinSet<(Ask, Reply)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Ask {
    Approval(AskId),
    Questions(AskId),
    /// With its revision.
    Plan(PlanId, u32),
}

struct Open {
    request: AbortHandle,
    /// A subagent's call has a card only while it asks, and this is how that will end.
    card: Option<(CallId, ToolCallStatus)>,
}

pub enum Answer {
    Approval(AskId, Decision),
    Questions(AskId, Answers),
    Plan(PlanId, PlanAnswer),
}

type Reply = Result<Answer, Unanswered>;

impl Asks {
    /// Safe to cancel.
    pub async fn next_reply(&mut self) -> (Ask, Reply) {
        while let Some(joined) = self.replies.join_next().await {
            if let Some(reply) = joined.ok().filter(|(ask, _)| self.open.contains_key(ask)) {
                return reply;
            }
        }
        std::future::pending().await
    }

    fn put(
        &mut self,
        ask: Ask,
        card: Option<CallId>,
        reply: impl Future<Output = Reply> + Send + 'static,
    ) {
        let key = ask.clone();
        let request = self.replies.spawn(async move { (key, reply.await) });
        let card = card.map(|card| (card, ToolCallStatus::Completed));
        self.open.insert(ask, Open { request, card });
    }
}

impl Session {
    pub(super) fn sync_asks(&mut self) {
        if self.frames.is_none() {
            return;
        }
        let pending = &self.overview.pending;
        let approvals = pending.approvals.iter().map(|open| open.request.approval_id.clone());
        let questions = pending.interactions.iter().map(|open| open.request.interaction_id.clone());
        let plan = self.overview.plan.as_ref().filter(|_| pending.review.is_some());
        let wanted: Vec<_> = (approvals.map(Ask::Approval).chain(questions.map(Ask::Questions)))
            .chain(plan.map(|plan| Ask::Plan(plan.plan_id.clone(), plan.revision)))
            .collect();
        for (_, settled) in self.asks.open.extract_if(|ask, _| !wanted.contains(ask)) {
            settled.request.abort();
            if let Some((card, status)) = settled.card {
                self.screen.calls.close(&card, ToolCallUpdateFields::new().status(status));
            }
        }
        for ask in wanted {
            if !self.asks.open.contains_key(&ask) {
                self.put_to_user(ask);
            }
        }
    }

    pub(super) async fn settle(&mut self, ask: Ask, reply: Reply) {
        let answer = match reply {
            Ok(answer) => answer,
            // The work is another screen's, where the user can still answer.
            Err(_) if self.turns.is_empty() => return,
            Err(Unanswered::Cancelled) => return self.cancel().await,
            Err(Unanswered::Unable) => {
                self.editor.warn("the editor could not put a question to you, so it was declined");
                ask.declined()
            }
        };
        if let Answer::Approval(_, Decision::Deny) = answer
            && let Some(Open { card: Some((_, status)), .. }) = self.asks.open.get_mut(&ask)
        {
            *status = ToolCallStatus::Failed;
        }
        let outcome = match answer {
            Answer::Approval(id, decision) => {
                self.host.approve(&id, &ApprovalAnswer { decision, reason: None }).await.map(drop)
            }
            Answer::Questions(id, answer) => {
                self.host.answer(&id, &InteractionAnswer { answer }).await.map(drop)
            }
            Answer::Plan(plan, answer) => {
                self.host.decide_plan(&self.id().0, &plan, &answer).await.map(drop)
            }
        };
        if let Err(error) = outcome
            && error.code() != Some(ErrorCode::ApprovalResolved)
        {
            self.editor.warn(format!("{error}; answer on another screen, or stop the run"));
        }
    }

    fn put_to_user(&mut self, ask: Ask) {
        if self.identity.flags.read_only {
            self.editor.warn(
                "the run waits for an answer, which --read-only cannot give; answer on another screen, or stop it",
            );
            return self.asks.put(ask, None, std::future::pending());
        }
        let pending = &self.overview.pending;
        match &ask {
            Ask::Approval(id) => {
                let mut open = pending.approvals.iter();
                if let Some(approval) = open.find(|open| open.request.approval_id == *id) {
                    self.ask_approval(ask, approval.clone());
                }
            }
            Ask::Questions(id) => {
                let mut open = pending.interactions.iter();
                if let Some(interaction) = open.find(|open| open.request.interaction_id == *id) {
                    self.ask_questions(ask, interaction.clone());
                }
            }
            Ask::Plan(plan, revision) => {
                let reply = review(self.editor.clone(), self.host.clone(), plan.clone(), *revision);
                self.asks.put(ask, None, reply);
            }
        }
    }

    fn ask_approval(&mut self, ask: Ask, Approval { session_id, asker, request, .. }: Approval) {
        let mut fields = describe_approval(&request, &self.folder_of(&session_id));
        fields.title = fields.title.map(|title| titled(asker.as_deref(), &title));
        let card = asker.map(|_| CallId::from(request.approval_id.as_str()));
        let call = card.as_ref().unwrap_or(&request.id);
        self.screen.calls.put(call, fields.clone());
        let (editor, about) = (self.editor.clone(), ToolCallUpdate::new(call.to_string(), fields));
        self.asks.put(ask, card, async move {
            let decision = editor.choose(about, decisions(&request)).await?;
            Ok(Answer::Approval(request.approval_id, decision))
        });
    }

    fn ask_questions(&mut self, ask: Ask, Interaction { asker, request, .. }: Interaction) {
        let first = request.questions.first().map_or("", |first| first.question.as_str());
        let fields = ToolCallUpdateFields::new().title(titled(asker.as_deref(), first));
        let card = asker.map(|_| CallId::from(request.interaction_id.as_str()));
        let call = card.as_ref().unwrap_or(&request.id);
        self.screen.calls.put(call, fields);
        let (editor, call) = (self.editor.clone(), call.to_string().into());
        self.asks.put(ask, card, async move {
            let answers = questions::ask(&editor, call, &request.questions).await?;
            Ok(Answer::Questions(request.interaction_id, answers))
        });
    }

    /// A subagent may work in a worktree, at the same place as its parent does in the project.
    fn folder_of(&self, session: &SessionId) -> PathBuf {
        let cwd = &self.screen.calls.cwd;
        let worktree = self.overview.subagent(session).and_then(|row| row.worktree.as_ref());
        match (worktree, cwd.strip_prefix(&self.overview.session.workspace)) {
            (Some(worktree), Ok(inside)) => worktree.folder.join(inside),
            _ => cwd.clone(),
        }
    }
}

impl Ask {
    fn declined(&self) -> Answer {
        match self.clone() {
            Self::Approval(id) => Answer::Approval(id, Decision::Deny),
            Self::Questions(id) => Answer::Questions(id, Vec::new()),
            Self::Plan(id, revision) => {
                Answer::Plan(id, PlanAnswer::new(revision, PlanDecision::Skip))
            }
        }
    }
}

fn titled(asker: Option<&str>, title: &str) -> String {
    asker.map_or_else(|| title.to_owned(), |asker| format!("{asker}: {title}"))
}

fn decisions(request: &ApprovalRequested) -> Vec<Offer<Decision>> {
    use PermissionOptionKind::{AllowAlways, AllowOnce, RejectOnce};
    let granting = |id, grants: &[Grant], decision| {
        let labels: Vec<_> = grants.iter().map(Grant::label).collect();
        let name = format!("For this session: {}", labels.join("; "));
        (!grants.is_empty()).then(|| Offer::new(id, name, AllowAlways, decision))
    };
    let sandbox = "Turn the sandbox on, and run commands in it";
    let offers = [
        Some(Offer::new("once", "Allow once", AllowOnce, Decision::Once)),
        granting("prefix", &request.prefix_grants, Decision::Prefix),
        granting("session", request.session_grant.as_slice(), Decision::Session),
        request
            .offers_sandbox
            .then(|| Offer::new("sandbox", sandbox, AllowAlways, Decision::Sandbox)),
        Some(Offer::new("deny", "Deny", RejectOnce, Decision::Deny)),
    ];
    offers.into_iter().flatten().collect()
}

/// The plan itself is in the conversation, just above.
async fn review(editor: Editor, host: Host, plan: PlanId, revision: u32) -> Reply {
    use PermissionOptionKind::{AllowOnce, RejectAlways, RejectOnce};
    let latest = host.plans(&editor.session.0).await.ok().and_then(|mut all| all.items.pop());
    let proposed = latest.ok_or(Unanswered::Unable)?.proposed;
    let title = format!("Carry out the plan: {}", proposed.content.title);
    let about = ToolCallUpdateFields::new().title(title);
    let offers = vec![
        Offer::new("approve", "Go ahead", AllowOnce, PlanDecision::Approve),
        Offer::new("later", "Keep planning", RejectOnce, PlanDecision::Skip),
        Offer::new("decline", "Decline", RejectAlways, PlanDecision::Decline),
    ];
    let about = ToolCallUpdate::new(proposed.call_id.to_string(), about);
    Ok(Answer::Plan(plan, PlanAnswer::new(revision, editor.choose(about, offers).await?)))
}
