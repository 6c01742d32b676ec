//! A workspace's own timeline: that it exists, how it is listed, whether it is trusted, and the
//! model calls that were made in it outside any session.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::{Event, RequestFailed, RequestStarted, SideCallCompleted, events};
use crate::id::{Digest, WorkspaceId};
use crate::protocol::WorkspacePatch;
use crate::refusal::Refusal;
use crate::time::Timestamp;
use crate::view::Stats;

const MAX_LABEL_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub id: WorkspaceId,
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// The hash of the project configuration that the user trusts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted_config: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<WorkspaceColor>,
    #[serde(default)]
    #[schema(required = true)]
    pub pinned: bool,
    #[serde(default)]
    #[schema(required = true)]
    pub archived: bool,
    /// When it was last opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened_at: Option<Timestamp>,
    /// What model calls outside any session have used, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side_calls: Option<Stats>,
    /// For a worktree that Rutter made, the checkout that it was made from. It is looked up, and
    /// is no part of the timeline.
    #[serde(skip)]
    pub checkout: Option<Box<Workspace>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkspaceColor {
    Red,
    Orange,
    Yellow,
    Green,
    Teal,
    Blue,
    Purple,
    Pink,
}

#[derive(Clone, Debug)]
pub enum WorkspaceCommand {
    /// The user opened its folder, which takes it out of the archive.
    Open {
        path: PathBuf,
    },
    /// The same, unless it is open already.
    Use {
        path: PathBuf,
    },
    Update(WorkspacePatch),
    Trust {
        config: Digest,
    },
    RevokeTrust,
    /// The start or the end of a model call that belongs to no session.
    SideCall(Box<Event>),
}

events! {
    /// The `type` and `data` of an event on a workspace's timeline.
    WorkspaceEvent {
        "workspace_opened" => WorkspaceOpened,
        "workspace_updated" => WorkspaceUpdated,
        "workspace_trusted" => WorkspaceTrusted,
        "workspace_trust_revoked" => WorkspaceTrustRevoked,
        "request_started" => RequestStarted,
        "request_failed" => RequestFailed,
        "side_call_completed" => SideCallCompleted,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceOpened {
    #[schema(value_type = String)]
    pub path: PathBuf,
}

/// How it is listed, replacing all that went before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceUpdated {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<WorkspaceColor>,
    pub pinned: bool,
    pub archived: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceTrusted {
    pub config_hash: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceTrustRevoked {}

impl WorkspaceEvent {
    /// The blob without which this event is incomplete.
    pub fn blob(&self) -> Option<&Digest> {
        match self {
            Self::RequestStarted(request) => Some(&request.body_hash),
            _ => None,
        }
    }
}

impl WorkspaceId {
    /// Derived from the real path, so finding a folder's workspace needs no lookup.
    pub fn of(path: &Path) -> Self {
        Digest::of(path.as_os_str().as_encoded_bytes()).short().into()
    }
}

impl Workspace {
    /// The one whose configuration, agents, skills, memories and trust it has.
    pub fn project(&self) -> &Self {
        self.checkout.as_deref().unwrap_or(self)
    }

    pub fn exists(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    pub fn name(&self) -> String {
        let folder = self.path.file_name().unwrap_or(self.path.as_os_str());
        self.label.clone().unwrap_or_else(|| folder.display().to_string())
    }

    /// `None` when the command would change nothing.
    pub fn decide(&self, command: WorkspaceCommand) -> Result<Option<WorkspaceEvent>, Refusal> {
        Ok(match command {
            WorkspaceCommand::Use { .. } if self.exists() && !self.archived => None,
            WorkspaceCommand::Open { path } | WorkspaceCommand::Use { path } => {
                Some(WorkspaceOpened { path }.into())
            }
            WorkspaceCommand::Update(patch) => {
                let updated = self.patched(patch)?;
                (updated != self.patched(WorkspacePatch::default())?).then(|| updated.into())
            }
            WorkspaceCommand::Trust { config } => (self.trusted_config.as_ref() != Some(&config))
                .then(|| WorkspaceTrusted { config_hash: config }.into()),
            WorkspaceCommand::RevokeTrust => {
                self.trusted_config.is_some().then(|| WorkspaceTrustRevoked {}.into())
            }
            WorkspaceCommand::SideCall(event) => match *event {
                Event::RequestStarted(started) => Some(started.into()),
                Event::RequestFailed(failed) => Some(failed.into()),
                Event::SideCallCompleted(completed) => Some(completed.into()),
                _ => None,
            },
        })
    }

    pub fn apply(&mut self, event: &WorkspaceEvent, at: Timestamp) {
        match event {
            WorkspaceEvent::WorkspaceOpened(opened) => {
                self.id = WorkspaceId::of(&opened.path);
                self.path.clone_from(&opened.path);
                (self.opened_at, self.archived) = (Some(at), false);
            }
            WorkspaceEvent::WorkspaceUpdated(updated) => {
                self.label.clone_from(&updated.label);
                self.color = updated.color;
                (self.pinned, self.archived) = (updated.pinned, updated.archived);
            }
            WorkspaceEvent::WorkspaceTrusted(trusted) => {
                self.trusted_config = Some(trusted.config_hash.clone());
            }
            WorkspaceEvent::WorkspaceTrustRevoked(_) => self.trusted_config = None,
            WorkspaceEvent::SideCallCompleted(call) => {
                self.side_calls.get_or_insert_default().count(&call.metering)
            }
            WorkspaceEvent::RequestStarted(_) | WorkspaceEvent::RequestFailed(_) => {}
        }
    }

    fn patched(&self, patch: WorkspacePatch) -> Result<WorkspaceUpdated, Refusal> {
        let label = patch.label.map(|label| label.split_whitespace().collect::<Vec<_>>().join(" "));
        if label.as_ref().is_some_and(|label| label.chars().count() > MAX_LABEL_CHARS) {
            let message = format!("a label holds at most {MAX_LABEL_CHARS} characters; shorten it");
            return Err(Refusal::invalid(message).about("label"));
        }
        Ok(WorkspaceUpdated {
            label: label.or_else(|| self.label.clone()).filter(|label| !label.is_empty()),
            color: patch.color.unwrap_or(self.color),
            pinned: patch.pinned.unwrap_or(self.pinned),
            archived: patch.archived.unwrap_or(self.archived),
        })
    }
}
