//! Listing, switching, checking, drafting and saving skills.

use std::path::Path;
use std::sync::Arc;

use rutter_core::event::Purpose;
use rutter_core::message::answer_in;
use rutter_core::permission::Intent;
use rutter_core::protocol::{
    AgentScope, CatalogScope, DraftSkill, SaveSkill, SkillDraft, SkillList, SkillReport,
    SkillSaved, ValidateSkills,
};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_core::text::one_line;
use rutter_resources::config::Edit;
use rutter_resources::library::{self, SHARED_SKILLS, Shelves};
use rutter_resources::locations;
use rutter_tools::real_path;
use serde_json::json;

use super::drafts::check_request;
use super::{Runtime, Scope};
use crate::client::Client;
use crate::own_files;
use crate::place;
use crate::services::blocking;
use crate::settings::Settings;
use crate::world::shelves;

const GUIDANCE: &str = "You write a skill: instructions that a coding agent loads when a task calls for them. \
    The agent can already read, edit and run code, so write only what it would not know: the steps in order, \
    the rules, the checks and the form of the result. Be concrete, stay under 500 words, invent no facts about \
    the project, and use the language of the request. The description is all that the agent sees beforehand: \
    in one or two sentences, say what the skill does and when to use it. Add a file only if the skill needs \
    it, under scripts/, references/ or assets/. When you are given a current skill, make the change that is \
    asked for and keep the rest word for word.\n\n\
    Reply with one JSON object alone: {\"name\": \"lowercase-with-hyphens\", \"description\": \"…\", \
    \"instructions\": \"Markdown\", \"files\": [{\"path\": \"…\", \"content\": \"…\"}]}";

impl Runtime {
    pub async fn skills(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<SkillList, Refusal> {
        let (shelves, _) = self.skill_shelves(client, scope).await?;
        blocking(move || {
            let library = shelves.load();
            let items = library.skills.into_iter().map(|skill| skill.info).collect();
            SkillList {
                items,
                warnings: library.warnings,
                untrusted: shelves.untrusted().collect(),
            }
        })
        .await
    }

    /// The switch goes into the user's own configuration, and holds for that name in every project.
    pub async fn switch_skill(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        name: &str,
        enabled: bool,
    ) -> Result<SkillList, Refusal> {
        client.authorise(Intent::Manage)?;
        let find = |list: &SkillList| {
            list.items.iter().find(|skill| skill.name.eq_ignore_ascii_case(name)).cloned()
        };
        let skill = find(&self.skills(client, scope).await?).ok_or_else(|| no_such_skill(name))?;
        let (owner, edit) = (
            client.clone(),
            Edit::new(
                ["skillOverrides", &skill.name],
                (!enabled).then(|| json!({"enabled": false})),
            ),
        );
        blocking(move || own_files::edit_config(&owner, &[edit])).await??;
        self.outdate_skills();
        let list = self.skills(client, scope).await?;
        if find(&list).is_some_and(|skill| skill.enabled != enabled) {
            return Err(Refusal::invalid(
                "the project's configuration or a flag overrides this; change skillOverrides there",
            ));
        }
        Ok(list)
    }

    pub async fn validate_skills(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        ValidateSkills { path }: ValidateSkills,
    ) -> Result<SkillReport, Refusal> {
        let (path, (shelves, _)) =
            (path.map(|path| client.cwd.join(path)), self.skill_shelves(client, scope).await?);
        blocking(move || {
            let Some(path) = path else {
                // Checking a file obeys nothing in it, so it needs no trust.
                let untrusted = shelves.untrusted().filter(|file| {
                    file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("skill"))
                });
                return Ok(library::validate(
                    &[shelves.skill_files(), untrusted.collect()].concat(),
                ));
            };
            let report = library::validate(&Vec::from_iter(path.canonicalize()));
            let missing = || {
                Refusal::new(
                    ErrorCode::NotFound,
                    format!("there is no SKILL.md at or below {}; check the path", path.display()),
                )
            };
            Some(report).filter(|report| report.checked > 0).ok_or_else(missing)
        })
        .await?
    }

    /// Dropping the future ends the call.
    pub async fn draft_skill(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        DraftSkill { idea, current }: DraftSkill,
    ) -> Result<SkillDraft, Refusal> {
        let idea = check_request(&idea, "idea")?;
        let task = match current {
            Some(current) => format!(
                "<current>\n{}\n</current>\n\nChange it as follows:\n\n{idea}",
                json!(current)
            ),
            None => format!("Write a skill for this:\n\n{idea}"),
        };
        let reply = self.draft(client, scope, Purpose::SkillDraft, GUIDANCE, task).await?;
        let unusable = || {
            Refusal::new(
                ErrorCode::ProviderUnavailable,
                "the model did not write a whole skill; try again",
            )
        };
        library::read_draft(&answer_in(&reply.blocks)).ok_or_else(unusable)
    }

    pub async fn save_skill(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        request: SaveSkill,
    ) -> Result<SkillSaved, Refusal> {
        client.authorise(Intent::Manage)?;
        library::check_draft(&request.draft)?;
        let (client, workspace) = (client.clone(), self.situation(client, scope).await?.0);
        let saved = blocking(move || {
            let (project, _) = place::read(&client, &workspace);
            let home = locations::absolute_path_in(&client.env, "HOME");
            let is_projects =
                request.scope == AgentScope::Project && home.as_ref() != Some(&project.project);
            let root = if is_projects { Some(project.project.clone()) } else { home };
            let root = root.ok_or_else(|| {
                Refusal::invalid("there is no home folder; set HOME").about("scope")
            })?;
            let folder = root.join(SHARED_SKILLS).join(&request.draft.name);
            write(&folder, &request, is_projects.then_some(&root), client.umask)?;
            Ok(SkillSaved { path: folder, needs_trust: is_projects && !project.is_trusted() })
        });
        let saved = saved.await?;
        self.outdate_skills();
        saved
    }

    /// With whatever of the configuration is sound.
    pub(super) async fn skill_shelves(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
    ) -> Result<(Shelves, Settings), Refusal> {
        let (client, workspace) = (client.clone(), self.situation(client, scope).await?.0);
        blocking(move || {
            let (project, settings) = place::read(&client, &workspace);
            (shelves(&client, &project, &settings.config), settings)
        })
        .await
    }

    fn outdate_skills(&self) {
        self.journal().lists.outdate(&[
            CatalogScope::Skills,
            CatalogScope::Commands,
            CatalogScope::Settings,
        ]);
    }
}

pub fn no_such_skill(name: &str) -> Refusal {
    Refusal::new(
        ErrorCode::NotFound,
        format!("there is no skill named {:?}; /skills lists them", one_line(name, 80)),
    )
}

/// No link may lead a file out of `project`. Blocks.
fn write(
    folder: &Path,
    request: &SaveSkill,
    project: Option<&Path>,
    umask: u32,
) -> Result<(), Refusal> {
    if !request.overwrite && folder.symlink_metadata().is_ok() {
        let message =
            format!("{} is there already; choose another name, or overwrite it", folder.display());
        return Err(Refusal::new(ErrorCode::AlreadyExists, message).about("draft.name"));
    }
    let files: Vec<_> = library::files_of(&request.draft)
        .into_iter()
        .map(|(path, text)| (folder.join(path), text))
        .collect();
    if project.is_some_and(|project| {
        !files.iter().all(|(path, _)| real_path(path).is_ok_and(|real| real.starts_with(project)))
    }) {
        return Err(Refusal::new(
            ErrorCode::PathOutsideWorkspace,
            format!("{SHARED_SKILLS} leads out of the project; save the skill as a global one"),
        ));
    }
    files.iter().try_for_each(|(path, text)| {
        own_files::write(path, text, umask).map_err(|error| own_files::unwritable(path, &error))
    })
}
