//! Starts a new plugin from the parts of the manual's example.

use std::path::Path;

use rutter_core::protocol::{NewPlugin, PluginPartKind};
use rutter_core::refusal::{ErrorCode, Refusal};
use rutter_resources::plugin::{MANIFEST, check_name};
use serde_json::Value;

macro_rules! example {
    ($path:literal) => {
        ($path, include_str!(concat!("../../../docs/harbour/", $path)))
    };
}

const EXAMPLE_NAME: &str = "harbour";
const SECTIONS: [(PluginPartKind, &str); 5] = [
    (PluginPartKind::View, "views"),
    (PluginPartKind::Verifier, "verifiers"),
    (PluginPartKind::Provider, "providers"),
    (PluginPartKind::Decider, "deciders"),
    (PluginPartKind::App, "apps"),
];

/// Its files, by their paths. `folder` is where they will go.
pub fn scaffold(
    NewPlugin { name, description, parts }: &NewPlugin,
    folder: &Path,
) -> Result<Vec<(&'static str, String)>, Refusal> {
    check_name(name).map_err(|problem| Refusal::invalid(problem).about("name"))?;
    if folder.symlink_metadata().is_ok() {
        return Err(Refusal::new(
            ErrorCode::AlreadyExists,
            format!("{} is there already; choose another name", folder.display()),
        )
        .about("name"));
    }
    let has = |kind| parts.contains(&kind);
    let contributes = SECTIONS.iter().any(|(kind, _)| has(*kind));
    let files = [
        (has(PluginPartKind::Command) || parts.is_empty(), example!("commands/tide.md")),
        (has(PluginPartKind::Agent), example!("agents/pilot.md")),
        (has(PluginPartKind::Skill), example!("skills/logbook/SKILL.md")),
        (has(PluginPartKind::Hook), example!("hooks/hooks.json")),
        (has(PluginPartKind::Hook), example!("hooks/guard.py")),
        (has(PluginPartKind::Server), example!(".mcp.json")),
        (has(PluginPartKind::Server) || contributes, example!("server.py")),
        (has(PluginPartKind::App), example!("app/index.html")),
    ];
    let renamed = |text: &str| text.replace(EXAMPLE_NAME, name);
    let mut manifest: Value =
        serde_json::from_str(&renamed(example!(".claude-plugin/plugin.json").1))
            .unwrap_or_default();
    manifest["description"] = description.as_str().into();
    if let Some(rutter) = manifest["rutter"].as_object_mut() {
        rutter.retain(|key, _| {
            contributes && SECTIONS.iter().all(|(kind, section)| key != section || has(*kind))
        });
    }
    let wanted = files
        .into_iter()
        .filter(|(is_wanted, _)| *is_wanted)
        .map(|(_, (path, text))| (path, renamed(text)));
    Ok(wanted.chain([(MANIFEST, format!("{manifest:#}\n"))]).collect())
}
