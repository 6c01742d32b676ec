//! Agents as an editor sees them.

use std::path::{Path, PathBuf};

use rutter_core::protocol::{AgentDefinition, AgentScope, AgentState, AgentValues};

use super::definition::{self, Broken, id_of};
use super::discovery::{files_in, read_text};
use super::{Agent, Catalog, Sources, front_matter};

/// The files of one scope's folder, trusted or not, with what becomes of each.
pub fn saved_in(
    folder: &Path,
    scope: AgentScope,
    sources: &Sources,
    catalog: &Catalog,
) -> Vec<AgentDefinition> {
    let mut files = match scope {
        AgentScope::Project => sources.project_files(),
        AgentScope::Global => files_in(folder),
    };
    files.retain(|path| path.starts_with(folder));
    files.into_iter().filter_map(|path| describe(path, scope, catalog)).collect()
}

fn describe(path: PathBuf, scope: AgentScope, catalog: &Catalog) -> Option<AgentDefinition> {
    let stem = path.file_stem()?.to_string_lossy();
    let text = read_text(&path).map_err(|problem| Broken { id: id_of(&stem), problem });
    let agent = match text.and_then(|text| definition::from_markdown(&stem, &text)) {
        Ok(agent) => agent?,
        Err(Broken { id, problem }) => {
            let (state, detail) = (AgentState::Broken, Some(problem));
            return Some(AgentDefinition { id, scope, path, values: None, state, detail });
        }
    };
    let (state, detail) = match catalog.get(&agent.id) {
        _ if catalog.untrusted.contains(&path) => (AgentState::Untrusted, None),
        Ok(winner) if winner.path.as_ref() == Some(&path) => (AgentState::Live, None),
        Ok(winner) => {
            (AgentState::Overridden, winner.path.as_ref().map(|path| path.display().to_string()))
        }
        Err(problem) => (AgentState::Overridden, Some(problem)),
    };
    let values = Some(AgentValues { scope: Some(scope), ..values_of(&agent) });
    Some(AgentDefinition { id: agent.id, scope, path, values, state, detail })
}

pub fn values_of(agent: &Agent) -> AgentValues {
    let tools = agent.listed_tools.as_ref().map(|tools| match tools.as_slice() {
        [] => "none".to_owned(),
        tools => tools.join(", "),
    });
    AgentValues {
        name: agent.name.clone(),
        description: agent.description.clone(),
        instructions: agent.instructions.clone(),
        model: agent.model.clone(),
        reasoning: agent.reasoning.clone(),
        text: agent.text.clone(),
        mode: agent.mode,
        read_only: Some(agent.is_read_only()),
        tools: Some(tools.unwrap_or_default()),
        ..AgentValues::default()
    }
}

/// `current` with the words of a model's reply. Any limit or setting in the reply is ignored.
pub fn read_draft(reply: &str, mut current: AgentValues) -> AgentValues {
    let reply = front_matter::with_line_feeds(reply);
    let fenced = reply.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let reply = fenced.and_then(|inner| inner.split_once('\n')).map_or(&*reply, |(_, text)| text);
    let (head, body) = front_matter::split(reply).unwrap_or(("", reply));
    for field in front_matter::fields(head) {
        match (field.key.as_str(), field.value.as_str().map(str::trim)) {
            ("name", Some(name)) if current.name.trim().is_empty() => {
                name.clone_into(&mut current.name)
            }
            ("description", Some(text)) => text.clone_into(&mut current.description),
            _ => {}
        }
    }
    AgentValues { instructions: body.trim().to_owned(), ..current }
}
