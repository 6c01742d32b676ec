//! `skills list` and `skills validate`.

use rutter_client::Connection;
use rutter_core::protocol::ValidateSkills;
use rutter_core::text::{count, one_line};

use crate::args::SkillsCommand;
use crate::exit::Exit;
use crate::flags::Flags;
use crate::output;

const DESCRIPTION_CHARS: usize = 60;

pub async fn dispatch(
    host: &Connection,
    command: Option<SkillsCommand>,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    let Some(SkillsCommand::Validate { path }) = command else { return list(host, flags).await };
    let report = host
        .validate_skills(&ValidateSkills { path: path.map(std::path::absolute).transpose()? })
        .await?;
    let problems: String = report.problems.iter().map(|problem| format!("{problem}\n")).collect();
    flags.report(
        &report,
        &format!(
            "{problems}{} checked, with {}",
            count(report.checked, "skill"),
            count(report.problems.len(), "problem")
        ),
    )?;
    Ok(if report.problems.is_empty() { Exit::Done } else { Exit::Failed })
}

async fn list(host: &Connection, flags: &Flags) -> anyhow::Result<Exit> {
    let skills = host.skills(None).await?;
    flags.list(&skills.items, |skill| {
        [
            skill.name.clone(),
            skill.status().to_owned(),
            one_line(&skill.description, DESCRIPTION_CHARS),
            skill.path.display().to_string(),
        ]
    })?;
    skills.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    if !skills.untrusted.is_empty() {
        output::note(&format!(
            "warning: this project has {} that will load once you run `rutter trust`",
            count(skills.untrusted.len(), "skill or template file")
        ));
    } else if skills.items.is_empty() && !flags.json {
        output::note("There are no skills. Each is a folder with a SKILL.md, in .agents/skills.");
    }
    Ok(Exit::Done)
}
