//! Forks. One shares its parent's events and folds none of its conversation, so it costs the same
//! at any length.

use std::sync::Arc;

use rutter_core::event::{FilesChanged, ForkOrigin, SessionForked, SessionImported};
use rutter_core::id::SessionId;
use rutter_core::permission::{ClientKind, Intent};
use rutter_core::protocol::{Fork, Relative, SessionDetail, SessionPatch};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::session::{Command, Session};
use rutter_core::text::one_line;
use rutter_core::view::{Overview, SessionSummary};
use rutter_core::workspace::Workspace;
use rutter_replay::{cut, family};

use super::Runtime;
use crate::catalog;
use crate::client::Client;
use crate::folds::overview_at;
use crate::journal::session_stream;
use crate::rewinding::Cut;
use crate::services::{blocking, new_id, now};
use crate::timeline::Timeline;

const TITLE_CHARS: usize = 180;
const TITLE_MARK: &str = " (fork)";

/// What a fork starts from.
struct Inheritance {
    overview: Overview,
    changes: Vec<FilesChanged>,
}

impl Runtime {
    pub async fn fork(
        &self,
        client: &Arc<Client>,
        id: &str,
        request: Fork,
    ) -> Result<SessionDetail, Refusal> {
        client.authorise(Intent::Start)?;
        let (parent, id) = (self.find(id).await?, self.session_id_from(new_id()).await?);
        let mut inheritance = self.inheritance(&parent.id, &request).await?;
        let (home, warnings) = self.home_for_fork(client, &parent).await?;
        if !(request.worktree || client.flags.worktree) {
            let fork = self.branch(client, &parent, id, home, inheritance, request).await?;
            return Ok(SessionDetail { warnings, ..fork });
        }
        let worktree = self.add_worktree(client, &home.id, &id).await?;
        let forked = async {
            let seq = inheritance.overview.seq;
            let uncovered = self.furnish(client, &worktree, &parent, seq).await?;
            let warnings = [warnings, uncovered.clone()].concat();
            let notice = FilesChanged { as_of_seq: seq, uncovered, ..FilesChanged::default() };
            inheritance.changes.extend(Some(notice).filter(|notice| !notice.uncovered.is_empty()));
            let workspace = worktree.workspace.clone();
            let fork = self.branch(client, &parent, id, workspace, inheritance, request).await?;
            Ok(SessionDetail { warnings, ..fork })
        };
        let forked = forked.await;
        self.keep_if_used(worktree, forked).await
    }

    pub async fn family(&self, id: &str) -> Result<Vec<Relative>, Refusal> {
        let root = self.find(id).await?.root_id();
        Ok(family::tree(self.journal().with(move |store| catalog::family(store, &root)).await?))
    }

    /// Its parent's workspace or, if that is gone as a merged worktree is, the client's own.
    async fn home_for_fork(
        &self,
        client: &Arc<Client>,
        parent: &SessionSummary,
    ) -> Result<(Workspace, Vec<String>), Refusal> {
        let (id, path) = (parent.workspace_id.clone(), parent.workspace.clone());
        let (folder, gone) = (path.clone(), format!("{} no longer exists", path.display()));
        if blocking(move || folder.is_dir()).await? {
            return Ok((Workspace { id, path, ..Workspace::default() }, Vec::new()));
        }
        // A browser is in no folder that its user chose for this.
        if client.kind == ClientKind::Gateway {
            let message =
                format!("{gone}; run `rutter fork {}` in the folder to go on in", parent.id);
            return Err(Refusal::new(ErrorCode::WorkspaceMissing, message));
        }
        let own = self.workspace_for_session(client, &client.cwd.to_string_lossy()).await?;
        let warning = format!("{gone}, so the fork goes on from {}", own.path.display());
        Ok((own, vec![warning]))
    }

    async fn inheritance(
        &self,
        parent: &SessionId,
        request: &Fork,
    ) -> Result<Inheritance, Refusal> {
        let (parent, at, before) = (parent.clone(), request.at, request.before);
        let read = self.journal().with(move |store| {
            let stream = session_stream(&parent);
            let last_seq = store.head(&stream)?;
            let found = Timeline::read(store, &stream, |timeline| {
                let Cut { seq, .. } = match (at, before) {
                    (Some(_), Some(_)) => {
                        Err(Refusal::invalid("a fork takes `at` or `before`, not both"))
                    }
                    (_, Some(seq)) => Cut::before(timeline, seq),
                    (at, None) => Cut::at(timeline, at.unwrap_or(last_seq), last_seq),
                }?;
                Ok((seq, cut::late_changes(seq, timeline.after(seq))))
            })?;
            Ok(match found {
                Ok((seq, changes)) => {
                    Ok(Inheritance { overview: overview_at(store, &parent, seq)?, changes })
                }
                Err(refusal) => Err(refusal),
            })
        });
        read.await?
    }

    async fn branch(
        &self,
        client: &Arc<Client>,
        parent: &SessionSummary,
        id: SessionId,
        workspace: Workspace,
        Inheritance { overview, changes }: Inheritance,
        Fork { model, prompt, .. }: Fork,
    ) -> Result<SessionDetail, Refusal> {
        let Workspace { id: workspace_id, path: workspace, .. } = workspace;
        let imported = parent.imported.then(|| SessionImported {
            workspace_id: workspace_id.clone(),
            workspace: workspace.clone(),
            redacted: parent.redacted,
        });
        let from = ForkOrigin {
            session_id: parent.id.clone(),
            seq: overview.seq,
            root_id: parent.root_id(),
        };
        // One that is cut before the first prompt takes its title from its own.
        let title = overview.session.title.as_ref().and(parent.title.as_deref());
        let title = title
            .map(|title| one_line(title.trim_end_matches(TITLE_MARK), TITLE_CHARS) + TITLE_MARK);
        let commands = [
            Command::Fork(
                SessionForked { session_id: id, from, workspace_id, workspace },
                imported,
            ),
            Command::Update(SessionPatch { title, model, ..SessionPatch::default() }),
        ];
        let commands = commands.into_iter().chain(changes.into_iter().map(Command::RecordFiles));
        let draft = Session::outline(overview).decide(commands, now())?;
        self.journal().append_fork(&parent.id, &draft).await?;

        let fork = draft.session.overview;
        let Some(prompt) = prompt else { return Ok(fork.into()) };
        let id = fork.session.id.as_str();
        match self.prompt(client, id, prompt).await {
            Ok(receipt) => Ok(SessionDetail { receipt: Some(receipt), ..self.session(id).await? }),
            Err(refusal) => {
                self.execute(&fork.session, vec![Command::Delete]).await.and(Err(refusal))
            }
        }
    }
}
