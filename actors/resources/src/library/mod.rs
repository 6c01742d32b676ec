//! Skills and prompt templates: Markdown that a model loads, or that a user sends as a command.
//!
//! The first of a name wins: the project's, the configured, the user's, then the built-in. One that is
//! at fault gives one warning, and costs no other.

mod arguments;
mod builder;
mod skills;
mod templates;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arguments::words;
pub use builder::{check_draft, files_of, read_draft};
use rutter_core::protocol::{ResourceScope, ResourceWarning};
pub(crate) use skills::read_skills_of;
pub use skills::{Skill, validate};
pub use templates::Template;
use variables::Variables;

use crate::config::{Config, Switch};
use crate::locations;
use crate::plugin::Plugin;

/// Where Rutter saves skills, under a project or a home. Other tools read it too.
pub const SHARED_SKILLS: &str = ".agents/skills";
const PROJECT_SKILLS: [&str; 4] =
    [SHARED_SKILLS, ".rutter/skills", ".alisio/skills", ".claude/skills"];
const PROJECT_TEMPLATES: [&str; 4] =
    [".rutter/prompts", ".agents/prompts", ".alisio/prompts", ".claude/commands"];

type Folders = Vec<(ResourceScope, PathBuf)>;

/// Where one client's skills and templates come from in one project. Making it reads nothing.
#[derive(Clone, Debug, Default)]
pub struct Shelves {
    skills: Folders,
    templates: Folders,
    switches: BTreeMap<String, Switch>,
    plugins: Vec<Arc<Plugin>>,
    variables: Variables,
    /// The project, if it is left unread for want of trust.
    untrusted: Option<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct Library {
    /// By name, and within a name the one that is used first.
    pub skills: Vec<Skill>,
    pub templates: Vec<Template>,
    pub warnings: Vec<ResourceWarning>,
}

impl Shelves {
    pub fn new(
        project: &Path,
        cwd: &Path,
        is_trusted: bool,
        config: &Config,
        env: &BTreeMap<String, String>,
    ) -> Self {
        let (home, own) = (locations::absolute_path_in(env, "HOME"), locations::config_home(env));
        let (alisio, claude) = (
            locations::shared_config_home(env).map(|all| all.join("alisio")),
            locations::claude_home(env),
        );
        let personal = |places: &[(&Option<PathBuf>, &str)]| -> Folders {
            places
                .iter()
                .filter_map(|(root, rest)| Some((ResourceScope::User, root.as_ref()?.join(rest))))
                .collect()
        };
        // In a home folder, the user's own are no project's.
        let mut roots: Vec<_> =
            cwd.ancestors().take_while(|folder| folder.starts_with(project)).collect();
        roots.extend(roots.is_empty().then_some(project));
        roots.retain(|root| is_trusted && home.as_deref() != Some(root));
        let in_project = |places: &[&str]| -> Folders {
            roots
                .iter()
                .flat_map(|root| {
                    places.iter().map(|place| (ResourceScope::Project, root.join(place)))
                })
                .collect()
        };
        let configured =
            config.skills.iter().map(|folder| (ResourceScope::Config, folder.clone())).collect();
        Self {
            skills: [
                in_project(&PROJECT_SKILLS),
                configured,
                personal(&[
                    (&home, SHARED_SKILLS),
                    (&own, "skills"),
                    (&home, ".rutter/skills"),
                    (&alisio, "skills"),
                    (&claude, "skills"),
                ]),
            ]
            .concat(),
            templates: [
                in_project(&PROJECT_TEMPLATES),
                personal(&[
                    (&own, "prompts"),
                    (&home, ".agents/prompts"),
                    (&alisio, "prompts"),
                    (&claude, "commands"),
                ]),
            ]
            .concat(),
            switches: config.skill_overrides.clone(),
            plugins: Vec::new(),
            variables: Variables::new(project, &config.plugins, env),
            untrusted: (!is_trusted && home.as_deref() != Some(project))
                .then(|| project.to_owned()),
        }
    }

    pub fn with_plugins(self, plugins: &[Arc<Plugin>]) -> Self {
        Self { plugins: plugins.to_vec(), ..self }
    }

    pub fn load(&self) -> Library {
        let mut library = self.load_skills();
        for plugin in self.origins() {
            let mut templates = match plugin {
                None => templates::load(&self.templates, &mut library.warnings),
                Some(plugin) => templates::of_plugin(plugin, &mut library.warnings),
            };
            templates.iter_mut().for_each(|one| self.variables.fill(&mut one.body, plugin));
            library.templates.extend(templates);
        }
        library
    }

    /// All that a run needs.
    pub fn load_skills(&self) -> Library {
        let mut library = Library::default();
        for plugin in self.origins() {
            let mut skills = match plugin {
                None => skills::load(&self.skills, &self.switches, &mut library.warnings),
                Some(plugin) => skills::of_plugin(plugin, &self.switches, &mut library.warnings),
            };
            skills.iter_mut().for_each(|one| self.variables.fill(&mut one.body, plugin));
            library.skills.extend(skills);
        }
        library
    }

    /// `None` stands for the folders that are no plugin's.
    fn origins(&self) -> impl Iterator<Item = Option<&Plugin>> {
        std::iter::once(None).chain(self.plugins.iter().map(|plugin| Some(&**plugin)))
    }

    pub fn skill_files(&self) -> Vec<PathBuf> {
        self.skills.iter().flat_map(|(_, folder)| skills::files_in(folder)).collect()
    }

    /// The project's files that wait for trust, found one by one. It opens none of them.
    pub fn untrusted(&self) -> impl Iterator<Item = PathBuf> {
        self.untrusted.iter().flat_map(|project| project_files(project))
    }
}

impl Library {
    /// Those that are neither shadowed nor switched off.
    pub fn usable_skills(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(|skill| skill.info.enabled && !skill.info.shadowed)
    }
}

pub(crate) fn of_plugin(plugin: &Plugin) -> Library {
    let mut warnings = Vec::new();
    let skills = skills::of_plugin(plugin, &BTreeMap::new(), &mut warnings);
    Library { skills, templates: templates::of_plugin(plugin, &mut warnings), warnings }
}

/// The skills and templates at a project's root.
pub fn project_files(project: &Path) -> impl Iterator<Item = PathBuf> {
    let skills = PROJECT_SKILLS.iter().flat_map(|place| skills::files_in(&project.join(place)));
    skills.chain(
        PROJECT_TEMPLATES.iter().flat_map(|place| crate::agents::files_in(&project.join(place))),
    )
}

/// A project must not be able to pass one of the user's other files off as its own text.
fn read_markdown(path: &Path) -> Result<crate::front_matter::Document, String> {
    let real = path.canonicalize().map_err(|error| error.to_string())?;
    if !real.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
        return Err("it is a link to a file that is not Markdown".to_owned());
    }
    let document = crate::front_matter::Document::parse(&crate::agents::read_text(&real)?)?;
    if document.body.contains('\0') {
        return Err("it is not text".to_owned());
    }
    Ok(document)
}
