//! What a model is told of skills, and its calls about them.

use rutter_core::text::one_line;
use rutter_resources::library::Skill;

use super::menu::best_matches;
use super::toolbox::Toolbox;

const MAX_CATALOG_BYTES: usize = 8_000;
/// Descriptions are cut to each of these in turn, until the catalog fits.
const DESCRIPTION_CHARS: [usize; 4] = [1_024, 250, 80, 0];
const MOST_FOUND: usize = 10;

impl Toolbox {
    /// Empty if there are no skills.
    pub fn skill_catalog(&self) -> String {
        let lines_of = |chars: usize| self.skills().map(move |skill| line(skill, chars));
        let fits = |chars: &usize| {
            lines_of(*chars).map(|line| line.len()).sum::<usize>() <= MAX_CATALOG_BYTES
        };
        let chars = DESCRIPTION_CHARS.into_iter().find(fits).unwrap_or(0);
        let mut size = 0;
        let lines: String = lines_of(chars)
            .take_while(|line| {
                size += line.len();
                size <= MAX_CATALOG_BYTES
            })
            .collect();
        let more = if chars < DESCRIPTION_CHARS[0] {
            "This list is shortened. skill_search has the whole of it.\n"
        } else {
            ""
        };
        if lines.is_empty() { lines } else { format!("<skills>\n{lines}{more}</skills>") }
    }

    pub fn search_skills(&self, query: &str) -> String {
        let found =
            best_matches(query, self.skills(), |skill| (&skill.info.name, &skill.info.description));
        let lines: String = found
            .into_iter()
            .take(MOST_FOUND)
            .map(|skill| line(skill, DESCRIPTION_CHARS[0]))
            .collect();
        if lines.is_empty() { "No skill matches.".to_owned() } else { lines }
    }

    /// Blocks.
    pub fn load_skill(&self, name: &str) -> Result<String, String> {
        match self.skill_named(name)? {
            skill if skill.info.manual => {
                Err(format!("Only the user can start this skill, with /skill:{}.", skill.info.name))
            }
            skill => Ok(skill.instructions()),
        }
    }

    pub fn skill_named(&self, name: &str) -> Result<&Skill, String> {
        self.any_skill(name).ok_or_else(|| {
            format!("There is no skill named {:?}. Use skill_search.", one_line(name, 80))
        })
    }
}

fn line(skill: &Skill, description_chars: usize) -> String {
    match description_chars {
        0 => format!("{}\n", skill.info.name),
        chars => format!(
            "{}: {}\n",
            skill.info.name,
            one_line(&skill.info.description, chars).replace("</skills", "<\\/skills")
        ),
    }
}
