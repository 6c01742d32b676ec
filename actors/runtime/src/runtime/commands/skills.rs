//! `/skills`, for front-ends that have no view of their own for it.

use std::sync::Arc;

use rutter_core::protocol::SkillList;
use rutter_core::refusal::Refusal;
use rutter_core::text::{count, one_line};

use super::markdown::escape;
use super::verb_of;
use crate::client::Client;
use crate::runtime::{Runtime, Scope};

const DESCRIPTION_CHARS: usize = 100;

impl Runtime {
    pub(super) async fn skills_command(
        &self,
        client: &Arc<Client>,
        scope: Scope<'_>,
        args: &str,
    ) -> Result<String, Refusal> {
        let (verb, name) = verb_of(args);
        match verb.as_str() {
            "" | "list" => Ok(table(&self.skills(client, scope).await?)),
            "on" | "off" => {
                self.switch_skill(client, scope, name, verb == "on").await?;
                Ok(format!("The skill {} is {verb} from the next prompt on.", escape(name)))
            }
            "new" => Err(Refusal::invalid(
                "the Skill Builder is in the terminal UI and the browser; use /skills new there",
            )),
            _ => Err(Refusal::invalid("/skills takes new, on NAME or off NAME")),
        }
    }
}

fn table(list: &SkillList) -> String {
    let rows = list.items.iter().map(|skill| {
        let description = escape(one_line(&skill.description, DESCRIPTION_CHARS));
        format!(
            "| {} | {} | {} | {description} |\n",
            escape(&skill.name),
            skill.scope.name(),
            skill.status()
        )
    });
    let mut text = match rows.collect::<String>() {
        rows if rows.is_empty() => {
            "There are no skills. Each is a folder with a `SKILL.md`, in `.agents/skills`.\n"
                .to_owned()
        }
        rows => format!("| Skill | From | State | Description |\n|---|---|---|---|\n{rows}"),
    };
    text.extend(list.warnings.iter().map(|warning| format!("\nLeft out: {}\n", escape(warning))));
    if !list.untrusted.is_empty() {
        text += &format!(
            "\nThis project has {} that will load once you run `rutter trust`.",
            count(list.untrusted.len(), "file")
        );
    }
    text
}
