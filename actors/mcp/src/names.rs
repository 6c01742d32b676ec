//! The names by which a model calls servers' tools: `mcp_<server>_<tool>`.
//!
//! Providers take at most 64 letters, digits, `_` and `-`. A name that has to be changed to fit, or
//! that two tools would share, ends in a hash of the real names, and so is the same in every run.

use std::collections::HashMap;
use std::sync::Arc;

use rutter_core::id::Digest;
use rutter_core::model::ApiMode;
use rutter_core::tool::ToolSpec;

use crate::Tool;

const MAX_CHARS: usize = 64;
const HASH_CHARS: usize = 8;

#[derive(Clone)]
pub struct NamedTool {
    pub alias: String,
    pub server: String,
    pub tool: Arc<Tool>,
}

/// Each tool comes with its server's name.
pub fn name_tools<'a>(tools: impl IntoIterator<Item = (&'a str, &'a Arc<Tool>)>) -> Vec<NamedTool> {
    let tools: Vec<_> = tools
        .into_iter()
        .map(|(server, tool)| (format!("mcp_{server}_{}", tool.name), server, tool))
        .collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    tools.iter().for_each(|(plain, ..)| *uses.entry(plain).or_default() += 1);
    let name = |(plain, server, tool): &(String, &str, &Arc<Tool>)| {
        let mut alias =
            plain.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
        if alias != *plain || alias.len() > MAX_CHARS || uses[plain.as_str()] > 1 {
            alias.truncate(MAX_CHARS - HASH_CHARS - 1);
            alias =
                format!("{alias}_{:.HASH_CHARS$}", Digest::of(format!("{server}\n{}", tool.name)));
        }
        NamedTool { alias, server: (*server).to_owned(), tool: Arc::clone(tool) }
    };
    tools.iter().map(name).collect()
}

/// Published plugins tell the model to call their tools by Claude Code's spelling.
pub fn find_tool<'a>(tools: &'a [NamedTool], name: &str) -> Option<&'a NamedTool> {
    let by_other_spelling = || {
        let path = name.strip_prefix("mcp__")?;
        tools.iter().find(|named| path == format!("{}__{}", named.server, named.tool.name))
    };
    tools.iter().find(|named| named.alias == name).or_else(by_other_spelling)
}

impl NamedTool {
    /// All by which a rule or an agent's file may name it, Claude Code's spellings included.
    pub fn names(&self) -> Vec<String> {
        let (server, tool) = (&self.server, &self.tool.name);
        vec![self.alias.clone(), format!("mcp__{server}__{tool}"), format!("mcp__{server}")]
    }

    /// The error says why it cannot be offered.
    pub fn spec(&self, api: ApiMode) -> Result<ToolSpec, String> {
        let parameters = self.tool.parameters.clone()?;
        // The Messages API would refuse the whole request for it.
        let is_odd = |name: &&String| {
            !(1..=MAX_CHARS).contains(&name.len())
                || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        };
        let mut names = parameters["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys());
        if let Some(name) = names.find(is_odd).filter(|_| api == ApiMode::Messages) {
            return Err(format!("this provider refuses a parameter named {name:.70?}"));
        }
        Ok(ToolSpec {
            name: self.alias.clone(),
            description: self.tool.description.clone(),
            parameters,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn aliases(pairs: &[(&str, &str)]) -> Vec<String> {
        let tools: Vec<_> = pairs
            .iter()
            .map(|(_, name)| Arc::new(Tool::read(&json!({"name": name})).unwrap()))
            .collect();
        name_tools(pairs.iter().map(|(server, _)| *server).zip(&tools))
            .into_iter()
            .map(|tool| tool.alias)
            .collect()
    }

    #[test]
    fn e1_aliases_are_safe_unique_and_independent_of_order() {
        let (long, longer) = ("x".repeat(90), "x".repeat(91));
        let mut pairs = vec![
            ("s", "calendar_list"),
            ("s", "calendar.list"),
            ("s", "calendar/list"),
            ("s", &long),
            ("s", &longer),
            ("a_b", "c"),
            ("a", "b_c"),
            ("ñ 1", "日本"),
        ];
        let mut names = aliases(&pairs);
        assert_eq!(names[0], "mcp_s_calendar_list");
        assert_eq!(names[1], aliases(&pairs[1..2])[0]);
        assert!(names.iter().all(|name| name.len() <= 64
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')));
        pairs.reverse();
        names.reverse();
        assert_eq!(aliases(&pairs), names);
        assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), pairs.len());
    }
}
