//! Finds the AGENTS.md files that apply to a folder, and renders them for a model.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use rutter_core::permission::is_secret_file;

use crate::agents::files_in;
use crate::config::ContextSettings;
use crate::{locations, text_file};

/// In each folder, the first of these that holds anything is used.
const NAMES: &[&str] = &["AGENTS.override.md", "AGENTS.md", "Agents.md", "agents.md", "AGENT.md"];
const FALLBACK_NAMES: &[&str] = &["CLAUDE.md", ".claude/CLAUDE.md"];
const LOCAL_NAME: &str = "CLAUDE.local.md";
/// Imports are followed until one folder has given this many.
const MAX_FILES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Instructions {
    pub path: PathBuf,
    pub text: String,
}

/// The user's own, which apply to every project.
pub fn personal(env: &BTreeMap<String, String>, settings: &ContextSettings) -> Vec<Instructions> {
    let reader = Reader { settings, env, accept: &|path| !is_secret_file(path) };
    let own = locations::config_home(env).and_then(|home| reader.first_in(&home, NAMES));
    let homes = [locations::config_home(env), locations::claude_home(env)];
    let claudes = homes.iter().flatten().map(|home| reader.claudes_in(home, "rules"));
    own.map(|own| vec![own])
        .or_else(|| claudes.into_iter().find(|all| !all.is_empty()))
        .unwrap_or_default()
}

/// Those of each folder from `workspace` down to `folder`, the farthest first.
pub fn along(workspace: &Path, folder: &Path, settings: &ContextSettings) -> Vec<Instructions> {
    // A cloned project must not be able to link its instructions to the user's other files.
    let is_own = |path: &Path| {
        path.canonicalize().is_ok_and(|real| real.starts_with(workspace) && !is_secret_file(&real))
    };
    let folders = folder.ancestors().take_while(|candidate| candidate.starts_with(workspace));
    let reader = Reader { settings, env: &BTreeMap::new(), accept: &is_own };
    let of_folder = |folder| match reader.first_in(folder, NAMES) {
        Some(own) => vec![own],
        None => reader.claudes_in(folder, ".claude/rules"),
    };
    Vec::from_iter(folders).into_iter().rev().flat_map(of_folder).collect()
}

/// Where `max_bytes` does not hold them all, nearer files are kept whole first.
pub fn render(files: &[Instructions], max_bytes: usize) -> String {
    let mut room = max_bytes;
    let mut sections = Vec::new();
    for Instructions { path, text } in files.iter().rev() {
        let kept = &text[..text.floor_char_boundary(room)];
        room -= kept.len();
        let mut section = format!("<instructions path=\"{}\">\n{kept}\n", path.display());
        if kept.len() < text.len() {
            _ = writeln!(section, "[Cut to fit context.maxBytes. Read the file for the rest.]");
        }
        sections.push(section + "</instructions>");
    }
    sections.reverse();
    sections.join("\n")
}

struct Reader<'a> {
    settings: &'a ContextSettings,
    /// For an import that starts with `~`.
    env: &'a BTreeMap<String, String>,
    accept: &'a dyn Fn(&Path) -> bool,
}

impl Reader<'_> {
    fn first_in(&self, folder: &Path, names: &[&str]) -> Option<Instructions> {
        names.iter().find_map(|name| self.read(folder.join(name)))
    }

    /// What Claude Code would read there, with the weightiest last.
    fn claudes_in(&self, folder: &Path, rules: &str) -> Vec<Instructions> {
        if !self.settings.claude_md_fallback {
            return Vec::new();
        }
        let rules =
            files_in(&folder.join(rules)).into_iter().rev().filter_map(|path| self.read(path));
        let local = self.read(folder.join(LOCAL_NAME));
        let mut files: Vec<_> =
            local.into_iter().chain(self.first_in(folder, FALLBACK_NAMES)).chain(rules).collect();
        let mut next = 0;
        while let Some(file) = files.get(next).filter(|_| files.len() < MAX_FILES) {
            let base = file.path.parent().unwrap_or(folder);
            let named = imports_in(&file.text).map(|path| locations::resolve(path, base, self.env));
            for path in Vec::from_iter(named.filter_map(|path| path.canonicalize().ok())) {
                if files.iter().all(|known| known.path != path) {
                    files.extend(self.read(path));
                }
            }
            next += 1;
        }
        files.reverse();
        files
    }

    fn read(&self, path: PathBuf) -> Option<Instructions> {
        // Twice the cap, so that a file which is too long is still seen to be.
        let most = (self.settings.max_bytes as u64).saturating_mul(2);
        let text = (self.accept)(&path).then(|| text_file::read(&path, most))?.ok()??;
        let text = text.trim().lines().collect::<Vec<_>>().join("\n");
        (!text.is_empty()).then_some(Instructions { path, text })
    }
}

/// Each `@path` outside code.
fn imports_in(text: &str) -> impl Iterator<Item = &Path> {
    let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
    let named = prose.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('@'));
    named.map(|path| Path::new(path.trim_end_matches(['.', ',', ';', ':', ')']))).take(MAX_FILES)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn project(files: &[(&str, &[u8])]) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("project");
        for (name, content) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), content).unwrap();
        }
        (folder, root)
    }

    fn texts(root: &Path, folder: &str) -> Vec<String> {
        let found = along(root, &root.join(folder), &ContextSettings::default());
        found.into_iter().map(|file| file.text).collect()
    }

    #[test]
    fn each_folder_gives_one_file_and_claude_md_only_fills_a_gap() {
        let (_guard, root) = project(&[
            ("../AGENTS.md", b"above the project"),
            ("AGENTS.md", b"root"),
            ("CLAUDE.md", b"shadowed"),
            ("a/AGENTS.md", b"\n"),
            ("a/CLAUDE.md", b"fallback"),
            ("a/b/AGENTS.md", b"shadowed"),
            ("a/b/AGENTS.override.md", b"override"),
        ]);
        assert_eq!(texts(&root, "a/b"), ["root", "fallback", "override"]);
    }

    #[test]
    fn claude_md_brings_its_rules_its_local_file_and_its_imports_from_within_the_project() {
        let main = "See @docs/style.md, @../private.md and @.env but not `@docs/code.md`.";
        let (_guard, root) = project(&[
            ("CLAUDE.md", main.as_bytes()),
            ("CLAUDE.local.md", b"local"),
            (".claude/rules/tests.md", b"rule"),
            ("docs/style.md", b"style @../CLAUDE.md @deep.md"),
            ("docs/deep.md", b"deep"),
            ("docs/code.md", b"in code"),
            ("../private.md", b"private"),
            (".env", b"secret"),
        ]);
        assert_eq!(
            texts(&root, ""),
            ["deep", "style @../CLAUDE.md @deep.md", "rule", main, "local"]
        );
    }

    #[test]
    fn the_users_claude_md_stands_in_for_their_agents_md() {
        let (_guard, home) = project(&[(".claude/CLAUDE.md", b"@~/more.md"), ("more.md", b"more")]);
        let env = BTreeMap::from([("HOME".to_owned(), home.display().to_string())]);
        let texts = || {
            Vec::from_iter(
                personal(&env, &ContextSettings::default()).into_iter().map(|file| file.text),
            )
        };
        assert_eq!(texts(), ["more", "@~/more.md"]);
        fs::create_dir_all(home.join(".config/rutter")).unwrap();
        fs::write(home.join(".config/rutter/AGENTS.md"), "own").unwrap();
        assert_eq!(texts(), ["own"]);
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_the_clean_one() {
        let (_guard, root) = project(&[
            ("AGENTS.md", b"\xEF\xBB\xBFone\r\ntwo\r\n"),
            ("a/agents.md", b"\xFF\xFEo\0k\0"),
        ]);
        assert_eq!(texts(&root, "a"), ["one\ntwo", "ok"]);
    }

    #[test]
    fn a_link_out_of_the_project_is_not_followed() {
        let (_guard, root) = project(&[("../private.txt", b"private"), ("README.md", b"")]);
        std::os::unix::fs::symlink("../private.txt", root.join("AGENTS.md")).unwrap();
        assert_eq!(texts(&root, ""), [""; 0]);
    }

    #[test]
    fn nearer_files_survive_the_cap() {
        let file =
            |path: &str, text: &str| Instructions { path: path.into(), text: text.to_owned() };
        assert_eq!(
            render(&[file("far", "0123456789"), file("near", "abcdef")], 8),
            "<instructions path=\"far\">\n01\n[Cut to fit context.maxBytes. Read the file for the rest.]\n\
             </instructions>\n<instructions path=\"near\">\nabcdef\n</instructions>"
        );
    }
}
