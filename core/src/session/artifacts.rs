//! A session's artifacts and datasets. A rewind takes none of them back.

use std::sync::Arc;

use super::{Draft, Session};
use crate::artifact::{Artifact, ArtifactFile, ArtifactInfo, ArtifactStatus};
use crate::dataset::Dataset;
use crate::event::{ArtifactDeleted, ArtifactPublished, DatasetAdded, Entry, Event, ToolsLoaded};
use crate::id::{ArtifactId, Digest};
use crate::refusal::{ErrorCode, Refusal};
use crate::text::one_line;

/// Whoever attaches a table wants these used, so they need no search.
const DATA_TOOLS: [&str; 3] = ["dashboard_generate", "data_inspect", "data_query"];

impl Session {
    /// Oldest first. Whether one has expired is for the store to say.
    pub fn artifacts(&self) -> &[ArtifactInfo] {
        &self.artifacts
    }

    pub fn artifact(&self, id: &str) -> Result<&ArtifactInfo, Refusal> {
        self.artifacts.iter().find(|one| one.artifact.id.as_str() == id.trim()).ok_or_else(|| {
            let message = format!("the session has no artifact {:?}; list them", one_line(id, 40));
            Refusal::new(ErrorCode::NotFound, message)
        })
    }

    /// The bytes of a plan's artifact, which are in its event and in no blob.
    pub fn plan_document(&self, hash: &Digest) -> Option<&str> {
        self.plans.iter().find(|plan| plan.proposed.hash == *hash).map(|plan| &*plan.document)
    }

    pub fn datasets(&self) -> &[Dataset] {
        &self.datasets
    }

    /// By its id, or by its file's name.
    pub fn dataset(&self, id: &str) -> Result<&Dataset, String> {
        let found =
            self.datasets.iter().rfind(|one| one.id.as_str() == id.trim() || one.name == id);
        found.ok_or_else(|| {
            format!(
                "the session has no dataset {:?}; data_inspect makes one from a file",
                one_line(id, 40)
            )
        })
    }

    pub(super) fn keep_artifacts(&mut self, entry: &Entry) {
        let (artifact, recipe) = match &entry.event {
            Event::ArtifactPublished(ArtifactPublished { artifact, recipe }) => {
                (artifact.clone(), recipe.clone())
            }
            Event::PlanProposed(plan) => {
                let bytes = plan.content.document().len() as u64;
                let artifact = Artifact {
                    id: format!("art_{}-{}", plan.plan_id, plan.revision).into(),
                    title: plan.content.title.clone(),
                    call_id: plan.call_id.clone(),
                    tool: "exit_plan".to_owned(),
                    ..Artifact::of_file(ArtifactFile {
                        path: "plan.md".to_owned(),
                        sha256: plan.hash.clone(),
                        bytes,
                    })
                };
                (artifact, None)
            }
            Event::ArtifactDeleted(ArtifactDeleted { id }) => {
                let named = Arc::make_mut(&mut self.artifacts)
                    .iter_mut()
                    .filter(|one| one.artifact.id == *id);
                return named.for_each(|one| one.status = ArtifactStatus::Deleted);
            }
            Event::DatasetAdded(DatasetAdded(dataset)) => {
                let datasets = Arc::make_mut(&mut self.datasets);
                datasets.retain(|earlier| earlier.id != dataset.id);
                return datasets.push(dataset.clone());
            }
            _ => return,
        };
        Arc::make_mut(&mut self.artifacts).push(ArtifactInfo {
            artifact,
            status: ArtifactStatus::Ready,
            created_at: entry.at,
            recipe,
        });
    }
}

impl Draft {
    pub(super) fn attach(&mut self, dataset: Dataset) {
        self.emit(DatasetAdded(dataset));
        let names = DATA_TOOLS.map(str::to_owned);
        if !names.iter().all(|name| self.session.conversation.loaded_tools().contains(name)) {
            self.emit(ToolsLoaded { names: names.into() });
        }
    }

    pub(super) fn delete_artifact(&mut self, id: ArtifactId) -> Result<(), Refusal> {
        if self.session.artifact(id.as_str())?.status != ArtifactStatus::Deleted {
            self.emit(ArtifactDeleted { id });
        }
        Ok(())
    }
}
