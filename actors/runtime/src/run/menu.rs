//! Which tools a model is sent whole, and which it is only told of until it searches for them.

use std::collections::BTreeMap;
use std::fmt::Write;

use rutter_core::event::Notice;
use rutter_core::model::ApiMode;
use rutter_core::text::{count, one_line};
use rutter_core::tool::ToolSpec;
use rutter_tools::Offer;

use super::offer::Situation;
use super::toolbox::Toolbox;

const TOOL_SEARCH: &str = "tool_search";
/// Past this, a server's tools are counted instead of named.
const MAX_NAME_BYTES: usize = 6_000;
const MOST_FOUND: usize = 8;
const DESCRIPTION_CHARS: usize = 200;

#[derive(Default)]
pub struct Menu {
    pub offered: Vec<ToolSpec>,
    /// Those that a search has found stay here too, so that the announcement need not change.
    deferred: Vec<ToolSpec>,
    /// For the model: the deferred tools' names, and what servers say of themselves.
    pub announcement: String,
    pub warnings: Vec<Notice>,
}

impl Situation<'_> {
    pub fn menu(&self, offer: Offer, api: ApiMode) -> Menu {
        let specs = if self.policy.sandbox.is_off() {
            rutter_tools::specs
        } else {
            rutter_tools::sandboxed_specs
        };
        let mut menu = Menu {
            offered: specs(offer),
            deferred: rutter_tools::deferred_specs(),
            ..Menu::default()
        };
        menu.offered.retain(|spec| self.objection_to(&spec.name).is_none());
        // A small model is spared memory altogether.
        menu.deferred.retain(|spec| {
            self.objection_to(&spec.name).is_none()
                && !(offer == Offer::Few && spec.name.starts_with("memory_"))
        });
        let mut lines = Vec::from_iter((!menu.deferred.is_empty()).then(|| names(&menu.deferred)));

        let by_server = self.server_tools(api, &mut menu.warnings);
        let mut sizes: Vec<_> = by_server
            .iter()
            .map(|(server, specs)| (serde_json::to_vec(specs).unwrap_or_default().len(), *server))
            .collect();
        // The smallest first, so that one large server does not push out all others.
        sizes.sort_unstable();
        let (mut room, mut name_room) = (self.world.config.mcp.max_tool_bytes, MAX_NAME_BYTES);
        for (size, server) in sizes {
            let specs = &by_server[server];
            if let Some(left) = room.checked_sub(size) {
                room = left;
                menu.offered.extend_from_slice(specs);
                continue;
            }
            let named = Some(names(specs)).filter(|named| named.len() <= name_room);
            name_room -= named.as_ref().map_or(0, String::len);
            lines.push(named.unwrap_or_else(|| {
                format!("{} of the server {server:?}", count(specs.len(), "tool"))
            }));
            menu.deferred.extend_from_slice(specs);
        }
        let loaded = self.session.conversation.loaded_tools();
        menu.offered
            .extend(menu.deferred.iter().filter(|spec| loaded.contains(&spec.name)).cloned());
        if lines.is_empty() {
            menu.offered.retain(|spec| spec.name != TOOL_SEARCH);
        } else {
            menu.announcement = format!("<more_tools>\n{}\n</more_tools>", lines.join("\n"));
        }
        for (server, offer) in
            self.toolbox.servers.iter().filter(|(server, _)| by_server.contains_key(&*server.name))
        {
            if let Some(advice) = offer.instructions.as_ref().filter(|advice| !advice.is_empty()) {
                let advice = advice.replace("</mcp_server", "<\\/mcp_server");
                _ = write!(
                    menu.announcement,
                    "\n<mcp_server name={:?}>\n{advice}\n</mcp_server>",
                    server.name
                );
            }
        }
        menu
    }

    fn server_tools(
        &self,
        api: ApiMode,
        warnings: &mut Vec<Notice>,
    ) -> BTreeMap<&str, Vec<ToolSpec>> {
        let mut by_server: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        let is_usable = |names: Vec<String>| {
            !self.policy.read_only && self.policy.agent_without_any(&names).is_none()
        };
        for tool in self.toolbox.tools.iter().filter(|tool| is_usable(tool.names())) {
            match tool.spec(api) {
                Ok(spec) => by_server.entry(&tool.server).or_default().push(spec),
                Err(problem) => {
                    let name = one_line(&tool.tool.name, DESCRIPTION_CHARS);
                    warnings.push(Notice::new(
                        "mcp_tool_invalid",
                        format!(
                            "the tool {name} of the MCP server {} is left out: {problem}",
                            tool.server
                        ),
                    ));
                }
            }
        }
        by_server
    }
}

impl Menu {
    pub fn all(&self) -> impl Iterator<Item = &ToolSpec> {
        self.offered.iter().chain(self.deferred.iter().filter(|spec| !self.offered.contains(spec)))
    }

    /// The names of the deferred tools that match, and the result for the model.
    pub fn search(&self, query: &str, toolbox: &Toolbox) -> (Vec<String>, String) {
        let words: Vec<_> = query.split([' ', ',', ':', '\n']).collect();
        let served: Vec<_> = words.iter().filter_map(|word| toolbox.served(word)).collect();
        let is_named = |spec: &&ToolSpec| {
            served.iter().any(|tool| tool.alias == spec.name)
                || words.contains(&&*spec.name) && self.deferred.contains(spec)
        };
        let mut found: Vec<_> = self.all().filter(is_named).collect();
        // A model may also look for a tool that it has.
        for specs in [&self.deferred, &self.offered] {
            if found.is_empty() {
                found = best_matches(query, specs, |spec| (&spec.name, &spec.description));
                found.truncate(MOST_FOUND);
            }
        }
        let lines = found.iter().map(|spec| {
            format!(
                "\n- {}({}): {}",
                spec.name,
                rutter_tools::signature(&spec.parameters),
                one_line(&spec.description, DESCRIPTION_CHARS)
            )
        });
        let text = match lines.collect::<String>() {
            lines if lines.is_empty() => {
                "No tool in <more_tools> matches. Try other words, or an exact name.".to_owned()
            }
            lines => format!("You can call these now:{lines}"),
        };
        found.retain(|spec| self.deferred.contains(spec));
        (found.into_iter().map(|spec| spec.name.clone()).collect(), text)
    }
}

/// Those with any of the words, the best first. A word counts for more in a name than in a description.
pub fn best_matches<'a, T: 'a>(
    query: &str,
    items: impl IntoIterator<Item = &'a T>,
    texts: fn(&T) -> (&String, &String),
) -> Vec<&'a T> {
    let query = query.to_lowercase();
    let words: Vec<_> = query
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| word.len() > 1)
        .collect();
    let hits = |text: &str| {
        let text = text.to_lowercase();
        words.iter().filter(|word| text.contains(**word)).count()
    };
    let scored =
        items.into_iter().map(|item| (3 * hits(texts(item).0) + hits(texts(item).1), item));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, item)| item).collect()
}

fn names(specs: &[ToolSpec]) -> String {
    specs.iter().map(|spec| &*spec.name).collect::<Vec<_>>().join(", ")
}
