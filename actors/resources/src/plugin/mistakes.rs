//! Slips that leave a plugin readable, but not doing what its author meant.

use std::collections::BTreeSet;
use std::path::Path;

use super::{HOOKS, MANIFEST, Plugin, ROOT_VARIABLE, SERVERS};
use crate::mcp::{Transport, check_definition};

impl Plugin {
    pub(super) fn likely_mistakes(&self) -> BTreeSet<String> {
        self.misplaced_parts().chain(self.missing_programs()).collect()
    }

    /// Only where the plugin has no part of that kind: another tool's files may lie there.
    fn misplaced_parts(&self) -> impl Iterator<Item = String> {
        let parts: [(bool, &str, &[&str]); 6] = [
            (!self.root.join(MANIFEST).exists(), MANIFEST, &["plugin.json"]),
            (self.commands.is_empty(), "commands", &[".claude-plugin/commands", "Commands"]),
            (self.agents.is_empty(), "agents", &[".claude-plugin/agents", "Agents"]),
            (self.skills.is_empty(), "skills", &[".claude-plugin/skills", "Skills"]),
            (
                self.hook_sections.is_empty(),
                HOOKS,
                &[
                    "hooks.json",
                    ".claude-plugin/hooks.json",
                    ".claude-plugin/hooks",
                    "Hooks/hooks.json",
                ],
            ),
            (self.servers.is_empty(), SERVERS, &["mcp.json", ".claude-plugin/.mcp.json"]),
        ];
        let absent = parts
            .into_iter()
            .filter(|(is_absent, right, _)| *is_absent && !self.root.join(right).exists());
        absent.filter_map(|(_, right, wrong)| {
            let found = wrong.iter().find(|path| self.root.join(path).exists())?;
            Some(format!("{found} is not read; move it to {right}"))
        })
    }

    /// A guard that is not there can exit with 2, which denies every call.
    fn missing_programs(&self) -> impl Iterator<Item = String> {
        let of_hooks = self.hooks.iter().filter_map(|hook| match &hook.args {
            Some(args) => Some([std::slice::from_ref(&hook.command), args].concat()),
            // A longer script may check for the file, or make it.
            None if hook.command.contains([';', '&', '|', '\n']) => None,
            None => shlex::split(&hook.command),
        });
        let servers = self.servers.values().chain(&self.contributions.server);
        let of_servers = servers.filter_map(|server| match check_definition(server) {
            Ok(Transport::Stdio { program, args, .. }) => Some([vec![program], args].concat()),
            _ => None,
        });
        let prefix = format!("${{{ROOT_VARIABLE}}}/");
        of_hooks.chain(of_servers).filter_map(move |words| {
            let path = words.iter().take(2).find_map(|word| word.strip_prefix(&prefix))?;
            // Node finds a script without its extension.
            let is_missing = Path::new(path).extension().is_some()
                && !path.contains('$')
                && !self.root.join(path).exists();
            is_missing.then(|| format!("it runs {path:?}, which is not there"))
        })
    }
}
