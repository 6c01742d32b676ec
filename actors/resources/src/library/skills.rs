//! Reads skills in the Agent Skills layout: a folder with a `SKILL.md`.
//!
//! Loading takes whatever other tools take. [`validate`] holds a skill to the specification.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use rutter_core::permission::is_secret_file;
use rutter_core::protocol::{ResourceScope, ResourceWarning, SkillInfo, SkillReport};
use rutter_core::text::{estimate_tokens, head};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{arguments, read_markdown};
use crate::agents::{id_of, read_text};
use crate::config::Switch;
use crate::front_matter::Document;
use crate::plugin::Plugin;

pub const SKILL_FILE: &str = "SKILL.md";
pub const MAX_DESCRIPTION_CHARS: usize = 1_024;
const MAX_DEPTH: usize = 5;
const MAX_FOLDERS: usize = 2_000;
const MOST_FILES_LISTED: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    pub info: SkillInfo,
    pub argument_hint: Option<String>,
    /// Whether the user is offered it as a command.
    pub is_command: bool,
    pub(super) body: String,
}

pub(super) fn load(
    folders: &[(ResourceScope, PathBuf)],
    switches: &BTreeMap<String, Switch>,
    warnings: &mut Vec<ResourceWarning>,
) -> Vec<Skill> {
    let (mut skills, mut names, mut real_files) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (scope, folder) in folders {
        // People link one skill into the folder of each tool that they use.
        for path in files_in(folder)
            .filter(|path| real_files.insert(path.canonicalize().unwrap_or_else(|_| path.clone())))
        {
            match read_markdown(&path).and_then(|document| Skill::of(document, &path, *scope)) {
                Ok(mut skill) => {
                    skill.info.shadowed = !names.insert(skill.info.name.clone());
                    skill.info.enabled =
                        switches.get(&skill.info.name).is_none_or(|switch| switch.enabled);
                    skills.push(skill);
                }
                Err(problem) => {
                    warnings.push(ResourceWarning { name: folder_name(&path), path, problem })
                }
            }
        }
    }
    skills.sort_by(|one, other| one.info.name.cmp(&other.info.name));
    skills
}

pub(super) fn of_plugin(
    plugin: &Plugin,
    switches: &BTreeMap<String, Switch>,
    warnings: &mut Vec<ResourceWarning>,
) -> Vec<Skill> {
    warnings.extend_from_slice(&plugin.offer().skill_warnings);
    let mut skills = plugin.offer().skills.clone();
    for Skill { info, .. } in &mut skills {
        info.enabled = switches.get(&info.name).is_none_or(|switch| switch.enabled);
    }
    skills
}

/// Each goes by `PLUGIN:SKILL`.
pub fn read_skills_of(plugin: &Plugin, warnings: &mut Vec<ResourceWarning>) -> Vec<Skill> {
    let folders: Vec<_> =
        plugin.skills.iter().map(|folder| (ResourceScope::Plugin, folder.clone())).collect();
    let mut skills = load(&folders, &BTreeMap::new(), warnings);
    for Skill { info, body, .. } in &mut skills {
        info.name = format!("{}:{}", plugin.name(), info.name);
        *body = plugin.filled(body);
    }
    skills
}

/// Each `SKILL.md` in or below a folder. A skill's own folders hold no further skills.
pub(super) fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
    let mut folders = walk.into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir()
            && (entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules"))
    });
    let mut allowance = 0..MAX_FOLDERS;
    std::iter::from_fn(move || {
        loop {
            let (_, Ok(folder)) = (allowance.next()?, folders.next()?) else { continue };
            let mut files = [SKILL_FILE, "skill.md", "Skill.md"]
                .into_iter()
                .map(|name| folder.path().join(name));
            if let Some(file) = files.find(|file| file.is_file()) {
                folders.skip_current_dir();
                return Some(file);
            }
        }
    })
}

impl Skill {
    fn of(document: Document, path: &Path, scope: ResourceScope) -> Result<Self, String> {
        let names = document.text("name").into_iter().chain([folder_name(path)]);
        let name = names.map(|name| id_of(&name)).find(|name| !name.is_empty());
        let name = name.ok_or("it has no name; give it one of letters, digits and hyphens")?;
        let description = document.text("description").ok_or(
            "it has no description; add `description:` between two lines of `---` at its top",
        )?;
        let info = SkillInfo {
            name,
            description: head(&description, MAX_DESCRIPTION_CHARS).to_owned(),
            scope,
            path: path.to_owned(),
            tokens: estimate_tokens(document.body.len()),
            enabled: true,
            shadowed: false,
            manual: document.flag("disablemodelinvocation") == Some(true),
        };
        let is_command = document.flag("userinvocable") != Some(false);
        Ok(Self {
            info,
            argument_hint: document.text("argumenthint"),
            is_command,
            body: document.body,
        })
    }

    pub fn folder(&self) -> &Path {
        self.info.path.parent().unwrap_or(&self.info.path)
    }

    /// As the model reads it.
    pub fn instructions(&self) -> String {
        self.wrap(&arguments::without_commands(&self.body))
    }

    /// The prompt for `/skill:name request`.
    pub fn prompt(&self, request: &str) -> String {
        let filled = arguments::fill(&self.body, request);
        let request = if request.is_empty() { "Use this skill now." } else { request };
        format!(
            "{}\n\n{request}",
            filled.map_or_else(|| self.instructions(), |body| self.wrap(&body))
        )
    }

    /// A file of its own, which may be far from the workspace.
    pub fn resource(&self, path: &str) -> Result<String, String> {
        let folder = self.folder().canonicalize().map_err(|error| error.to_string())?;
        let real = folder.join(path).canonicalize().ok();
        let own = real.filter(|real| real.starts_with(&folder) && !is_secret_file(real));
        let missing = || {
            format!("The skill has no file {path:?}. Its files are: {}.", self.files().join(", "))
        };
        let text = read_text(&own.ok_or_else(missing)?)
            .map_err(|problem| format!("{path}: {problem}."))?;
        if text.contains('\0') { Err(format!("{path} is not text.")) } else { Ok(text) }
    }

    fn wrap(&self, body: &str) -> String {
        let (name, folder) = (&self.info.name, self.folder().display().to_string());
        let body = body.replace("${CLAUDE_SKILL_DIR}", &folder).replace("{baseDir}", &folder);
        let mut text = format!("<skill name=\"{name}\" folder={folder:?}>\n{body}\n");
        let files = self.files();
        if !files.is_empty() {
            _ = writeln!(
                text,
                "\nIts files, to read with skill_resource or run from its folder: {}",
                files.join(", ")
            );
        }
        text + "</skill>"
    }

    fn files(&self) -> Vec<String> {
        let walk = WalkDir::new(self.folder())
            .min_depth(1)
            .max_depth(MAX_DEPTH)
            .sort_by_file_name()
            .into_iter();
        let shown = walk.filter_entry(|entry| {
            !entry.file_name().to_string_lossy().starts_with('.')
                && entry.file_name() != "node_modules"
        });
        let files = shown
            .flatten()
            .filter(|entry| !entry.file_type().is_dir() && entry.path() != self.info.path);
        let names = files.filter_map(|entry| {
            Some(entry.path().strip_prefix(self.folder()).ok()?.display().to_string())
        });
        names.take(MOST_FILES_LISTED).collect()
    }
}

/// Each path is a `SKILL.md`, or a folder with skills in it.
pub fn validate(paths: &[PathBuf]) -> SkillReport {
    let files: BTreeSet<PathBuf> = paths
        .iter()
        .flat_map(|path| if path.is_file() { vec![path.clone()] } else { files_in(path).collect() })
        .collect();
    let problems = files.iter().flat_map(|path| {
        let problems = read_markdown(path)
            .map_or_else(|problem| vec![problem], |document| departures(&document, path));
        problems.into_iter().map(|problem| ResourceWarning {
            name: folder_name(path),
            path: path.clone(),
            problem,
        })
    });
    SkillReport { checked: files.len(), problems: problems.collect() }
}

fn departures(document: &Document, path: &Path) -> Vec<String> {
    let name = match document.text("name") {
        None => Err("it has no `name`".to_owned()),
        Some(name) if name != folder_name(path) => {
            Err(format!("its name, {name:?}, is not its folder's"))
        }
        Some(name) => check_name(&name),
    };
    let yaml = document.not_yaml().map(|key| {
        format!("`{key}` is not valid YAML, which other tools may refuse; put its value in quotes")
    });
    let description = check_description(&document.text("description").unwrap_or_default());
    let file = (!path.ends_with(SKILL_FILE)).then(|| format!("its file is not named {SKILL_FILE}"));
    let body = document.body.is_empty().then(|| "it has no instructions".to_owned());
    [name.err(), description.err(), yaml, file, body].into_iter().flatten().collect()
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    let is_plain = !name.is_empty() && name.is_ascii() && id_of(name) == name;
    is_plain.then_some(()).ok_or_else(|| {
        "a name is 1 to 64 lowercase letters and digits, with single hyphens between".to_owned()
    })
}

pub(super) fn check_description(description: &str) -> Result<(), String> {
    let fits = (1..=MAX_DESCRIPTION_CHARS).contains(&description.trim().chars().count());
    fits.then_some(())
        .ok_or_else(|| format!("a description has 1 to {MAX_DESCRIPTION_CHARS} characters"))
}

fn folder_name(file: &Path) -> String {
    file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
}
