//! The Skill Builder's side of files: reading a model's draft, checking one, and laying it out.

use std::path::{Component, Path, PathBuf};

use rutter_core::protocol::SkillDraft;
use rutter_core::refusal::Refusal;
use serde_json::json;

use super::skills::{SKILL_FILE, check_description, check_name};
use crate::agents::{MAX_FILE_BYTES, id_of};

const FOLDERS: [&str; 3] = ["scripts", "references", "assets"];
const MAX_FILES: usize = 20;
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// The JSON object in a reply, whatever stands around it.
pub fn read_draft(reply: &str) -> Option<SkillDraft> {
    let object = reply.get(reply.find('{')?..=reply.rfind('}')?)?;
    let mut fields: serde_json::Map<_, _> = serde_json::from_str(object).ok()?;
    fields
        .retain(|key, _| ["name", "description", "instructions", "files"].contains(&key.as_str()));
    let draft: SkillDraft = serde_json::from_value(fields.into()).ok()?;
    Some(SkillDraft { name: id_of(&draft.name), ..draft })
}

pub fn check_draft(draft: &SkillDraft) -> Result<(), Refusal> {
    let refuse = |field: &str, problem: String| {
        Refusal::invalid(format!("{problem}; correct it")).about(format!("draft.{field}"))
    };
    check_name(&draft.name).map_err(|problem| refuse("name", problem))?;
    check_description(&draft.description).map_err(|problem| refuse("description", problem))?;
    let most = MAX_FILE_BYTES / 2;
    if !(1..=most).contains(&(draft.instructions.trim().len() as u64)) {
        return Err(refuse(
            "instructions",
            format!("the instructions are empty, or over {} KiB", most >> 10),
        ));
    }
    let bytes: usize = draft.files.iter().map(|file| file.content.len()).sum();
    if draft.files.len() > MAX_FILES || bytes > MAX_TOTAL_BYTES {
        return Err(refuse(
            "files",
            format!("a skill has at most {MAX_FILES} more files, of 1 MiB together"),
        ));
    }
    for (index, file) in draft.files.iter().enumerate() {
        let path = Path::new(&file.path);
        let is_placed = FOLDERS.iter().any(|folder| path.starts_with(folder))
            && path.components().count() > 1
            && path.components().all(|part| matches!(part, Component::Normal(_)));
        if !is_placed {
            return Err(refuse(
                "files",
                format!("{:?} is not a file under {}", file.path, FOLDERS.join(", ")),
            ));
        }
        let overlaps = |other: &Path| path.starts_with(other) || other.starts_with(path);
        if draft.files[..index].iter().any(|other| overlaps(Path::new(&other.path))) {
            return Err(refuse("files", format!("{:?} is there twice", file.path)));
        }
    }
    Ok(())
}

/// Relative to the skill's folder. `SKILL.md` comes last, so that no half of a skill is ever found.
pub fn files_of(draft: &SkillDraft) -> Vec<(PathBuf, String)> {
    // A JSON string is a YAML one.
    let (name, description) = (json!(draft.name), json!(draft.description.trim()));
    let text = format!(
        "---\nname: {name}\ndescription: {description}\n---\n\n{}\n",
        draft.instructions.trim()
    );
    let others = draft.files.iter().map(|file| (PathBuf::from(&file.path), file.content.clone()));
    others.chain([(SKILL_FILE.into(), text)]).collect()
}
