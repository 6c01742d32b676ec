//! Judges one call for the gate: it runs, it needs the user's approval, or it is refused.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::event::{ApprovalRequested, Outcome, ToolCompleted};
use rutter_core::id::AskId;
use rutter_core::message::Call;
use rutter_core::permission::{
    Access, ApprovalKind, ClientKind, Concern, Confinement, Grant, Policy, SandboxMode, Verdict,
};
use rutter_core::session::{Session, Stage};
use rutter_core::tool::Effect;
use rutter_resources::instructions;
use rutter_tools::{Context, Prepared};

use super::context::source_name;
use super::hooks::{Clearance, Objection};
use super::offer::Situation;
use super::{Toolbox, mcp};
use crate::services::Services;
use crate::world::World;

const NEW_INSTRUCTIONS: &str = "Not run: this folder has instructions that you have not seen. They follow. \
    Make the call again if it agrees with them.";

/// What the gate makes of one call.
pub enum Ruling {
    Run(Box<Prepared>),
    Ask(Box<ApprovalRequested>),
    Refuse(Box<ToolCompleted>),
}

/// All that a ruling rests on.
pub struct Examiner {
    pub session: Arc<Session>,
    pub world: Arc<World>,
    pub policy: Policy,
    pub context: Context,
    pub services: Arc<Services>,
    pub toolbox: Arc<Toolbox>,
}

impl Examiner {
    /// Blocks. Adds the folders that a permitted call works in to `folders`.
    pub fn rule(
        &self,
        Clearance { call, objection }: &Clearance,
        stage: &Stage,
        folders: &mut Vec<PathBuf>,
    ) -> Ruling {
        #[cfg(test)]
        assert!(!call.arguments.contains(crate::succession::tests::PANICS_WHEN_JUDGED));
        let refuse = |label: &str, outcome, text: &str| {
            Ruling::Refuse(Box::new(ToolCompleted::new(call, label, outcome, text)))
        };
        let situation = Situation {
            session: &self.session,
            world: &self.world,
            policy: &self.policy,
            toolbox: &self.toolbox,
        };
        if let Some(objection) = situation.objection_to(&call.name) {
            return refuse("", Outcome::Denied, &objection);
        }
        let prepared = match self.toolbox.served(&call.name) {
            Some(tool) => rutter_tools::screen(mcp::prepare(tool, &call.arguments), &self.context),
            None => rutter_tools::prepare(&call.name, &call.arguments, &self.context),
        };
        let prepared = match prepared {
            Ok(prepared) => prepared,
            Err(problem) => return refuse("", Outcome::Invalid, &problem),
        };
        let leaves_sandbox = prepared.access.confinement == Some(Confinement::Outside);
        // An approval covers what was shown. If the diff, the folder or the risk has changed, ask again.
        let is_approved = matches!(stage, Stage::Approved(shown) if shown.label == prepared.label && shown.preview == prepared.preview && (shown.kind == ApprovalKind::Sandbox || !leaves_sandbox));
        let client = if is_approved { ClientKind::Interactive } else { self.policy.client };
        let mut policy = Policy { client, ..self.policy.clone() };
        policy.directories.extend(self.lent_folders(&prepared.access));
        let concern = match policy.judge(&prepared.access, Path::is_dir) {
            Verdict::Deny(denial) => return refuse(&prepared.label, Outcome::Denied, &denial),
            Verdict::Ask(concern) if !is_approved => Some(concern),
            Verdict::Ask(_) | Verdict::Allow => None,
        };
        let concern = match objection {
            Some(Objection::Ask(_)) if is_approved => concern,
            Some(Objection::Ask(why)) if client.can_ask() => concern.or(Some(Concern {
                kind: ApprovalKind::Effect,
                reason: why.trim_end_matches('.').to_owned(),
                remedy: String::new(),
                grant: None,
                prefix_grants: Vec::new(),
            })),
            Some(Objection::Ask(why) | Objection::Deny(why)) => {
                return refuse(&prepared.label, Outcome::Denied, &format!("Denied, because {why}"));
            }
            None => concern,
        };
        let folder_of = |path: &PathBuf| {
            if path.is_dir() { path.clone() } else { path.parent().unwrap_or(path).to_owned() }
        };
        let touched: Vec<PathBuf> = prepared.access.paths().map(folder_of).collect();
        let is_uninformed = prepared.access.effect == Effect::Write
            && touched.iter().any(|folder| self.has_unseen_instructions(folder));
        folders.extend(touched);
        match concern {
            _ if is_uninformed => refuse(&prepared.label, Outcome::Skipped, NEW_INSTRUCTIONS),
            Some(concern) => Ruling::Ask(Box::new(self.approval(call, prepared, concern))),
            None => Ruling::Run(Box::new(prepared)),
        }
    }

    /// Skills and plugins send the model to their own files, which it may read and no more.
    fn lent_folders(&self, access: &Access) -> Vec<PathBuf> {
        let is_inside = |path: &PathBuf| path.starts_with(&self.world.workspace);
        if access.effect != Effect::Read || access.paths().all(is_inside) {
            return Vec::new();
        }
        let plugins = self.world.agents.plugins.iter().map(|plugin| plugin.root.as_path());
        let folders = plugins.chain(self.toolbox.skill_folders());
        folders.filter_map(|folder| folder.canonicalize().ok()).collect()
    }

    fn has_unseen_instructions(&self, folder: &Path) -> bool {
        let files = instructions::along(&self.world.workspace, folder, &self.world.config.context);
        files.iter().any(|file| self.session.conversation.source(&source_name(file)).is_none())
    }

    /// Whether turning the sandbox on is allowed, possible, and would let this command run.
    fn offers_sandbox(&self, access: &Access) -> bool {
        if access.command.is_none()
            || self.policy.sandbox == SandboxMode::On
            || !self.world.policy.may_start_sandbox()
        {
            return false;
        }
        let request = self.services.hidden_from(self.world.sandbox.clone());
        request.probe(&self.world.client.env).is_ok_and(|mechanism| {
            let confinement = access.confinement.or(Some(mechanism.confinement()));
            let policy = Policy { sandbox: SandboxMode::On, ..self.policy.clone() };
            policy.judge(&Access { confinement, ..access.clone() }, Path::is_dir) == Verdict::Allow
        })
    }

    fn approval(&self, call: &Call, prepared: Prepared, concern: Concern) -> ApprovalRequested {
        // Offering more would promise what a ceiling takes back.
        let is_honoured = |grant: &Grant| self.world.policy.honours(grant);
        ApprovalRequested {
            offers_sandbox: self.offers_sandbox(&prepared.access),
            id: call.id.clone(),
            approval_id: AskId::new(&self.session.overview.session.id, &call.id),
            name: call.name.clone(),
            effect: prepared.access.effect,
            kind: concern.kind,
            label: prepared.label,
            reason: concern.reason,
            input: call.arguments.clone(),
            directory: match &concern.grant {
                Some(Grant::Directory { path }) => Some(path.clone()),
                _ => None,
            },
            preview: prepared.preview,
            session_grant: concern.grant.filter(is_honoured),
            prefix_grants: concern.prefix_grants.into_iter().filter(is_honoured).collect(),
        }
    }
}
