//! Brings the log up to date with all that the model should see: prompt, tools, instructions,
//! environment and waiting input. Whatever changes is appended, so earlier requests stay a prefix.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::mem::replace;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rutter_core::event::{ContextInjected, ContextSource, PrefixStarted};
use rutter_core::id::Digest;
use rutter_core::model::ApiMode;
use rutter_core::permission::{Policy, SandboxMode};
use rutter_core::session::{Report, Session};
use rutter_core::text::estimate_tokens;
use rutter_core::tool::Effect;
use rutter_eventstore::{Error, Store};
use rutter_resources::instructions::{self, Instructions};
use rutter_tools::Offer;
use std::sync::LazyLock;

use super::menu::Menu;
use super::offer::Situation;
use super::{Driver, Halt, Toolbox, proof, sandbox};
use crate::services::blocking;
use crate::world::World;

pub const SYSTEM_PROMPT: &str = include_str!("system_prompt.md");

/// The folders that the run has worked in, whose instructions the model should know.
pub struct Folders {
    visited: BTreeSet<PathBuf>,
    /// Whether their files need reading before the next request.
    stale: bool,
    /// The size of those files when they were last read.
    pub instruction_tokens: u64,
}

/// The tools on offer, rendered once.
pub struct OfferedTools {
    basis: Basis,
    /// Kept so that its address in `basis` is not used again.
    _toolbox: Arc<Toolbox>,
    menu: Menu,
    json: Arc<[u8]>,
    hash: Digest,
    /// Whether this run has made sure that the store holds them, and the system prompt.
    is_stored: bool,
}

/// What the menu was made from.
#[derive(PartialEq)]
struct Basis {
    offer: Offer,
    api: ApiMode,
    sandbox: SandboxMode,
    withheld: Vec<&'static str>,
    toolbox: *const Toolbox,
    loaded: Arc<BTreeSet<String>>,
}

impl Folders {
    pub fn starting_in(cwd: &Path) -> Self {
        Self { visited: [cwd.to_owned()].into(), stale: true, instruction_tokens: 0 }
    }

    pub fn visit(&mut self, folder: PathBuf) {
        self.stale |= self.visited.insert(folder);
    }

    /// A folder that was visited before has gained instructions.
    pub fn reread(&mut self) {
        self.stale = true;
    }
}

impl Driver {
    pub(super) async fn prepare_context(&mut self) -> Result<(), Halt> {
        self.refresh_proof().await?;
        let (session, policy) = (self.session.current(), self.policy());
        self.sandbox(&policy).await?;
        self.refresh_toolbox();
        let left_out = self.menu().warnings.clone();
        self.warn(left_out).await?;
        let prefix = self.new_prefix(&session, &policy).await?;
        let context = self.new_context(&session, &policy).await?;
        let mut reports: Vec<Report> =
            prefix.map(Report::fact).into_iter().chain(context.map(Report::fact)).collect();
        reports.extend(self.recall(&session).await?.map(Report::fact));
        reports.extend(proof::news(&session).map(Report::fact));
        reports.extend(self.hooks_context().into_iter().map(Report::fact));
        // A prompt that has only just come waits for its hooks, and the turn with it.
        let must_wait = self.unscreened_prompt().is_some();
        reports
            .extend(session.deliverable().next().filter(|_| !must_wait).map(|_| Report::Deliver));
        if !reports.is_empty() {
            self.report(reports).await?;
        }
        if must_wait { Err(Halt::Interrupted) } else { Ok(()) }
    }

    /// The size of the system prompt and the tools.
    pub(super) fn prefix_tokens(&mut self) -> u64 {
        estimate_tokens(self.system_prompt().len() + self.offered_tools(&self.policy()).json.len())
    }

    fn offered_tools(&mut self, policy: &Policy) -> &OfferedTools {
        // An agent that lists its tools has made the choice already.
        let has_list = policy.restrictions.iter().any(|restriction| restriction.tools.is_some());
        let offer = match (policy.read_only, self.model.endpoint.is_local() && !has_list) {
            (true, _) => Offer::ReadOnly,
            (false, true) => Offer::Few,
            (false, false) => Offer::All,
        };
        let session = self.session.current();
        let situation =
            Situation { session: &session, world: &self.world, policy, toolbox: &self.toolbox };
        let basis = Basis {
            offer,
            api: self.model.endpoint.address().api_mode,
            sandbox: policy.sandbox,
            withheld: situation.withheld(),
            toolbox: Arc::as_ptr(&self.toolbox),
            loaded: session.conversation.loaded_tools().clone(),
        };
        self.tools.take_if(|tools| tools.basis != basis);
        self.tools.get_or_insert_with(|| {
            let menu = situation.menu(offer, basis.api);
            let json = serde_json::to_vec(&menu.offered).unwrap_or_default();
            OfferedTools {
                basis,
                _toolbox: self.toolbox.clone(),
                menu,
                hash: Digest::of(&json),
                json: json.into(),
                is_stored: false,
            }
        })
    }

    pub(super) fn menu(&mut self) -> &Menu {
        &self.offered_tools(&self.policy()).menu
    }

    async fn new_prefix(
        &mut self,
        session: &Session,
        policy: &Policy,
    ) -> Result<Option<PrefixStarted>, Halt> {
        let params = self.params(session.overview.session.id.as_str());
        let system = self.system_prompt();
        let OfferedTools { json, hash, .. } = self.offered_tools(policy);
        let (json, prefix) = (
            json.clone(),
            PrefixStarted { params, system: Digest::of(&*system), tools: hash.clone() },
        );
        let journal = &self.services.journal;
        let was_stored =
            self.tools.as_mut().is_some_and(|tools| replace(&mut tools.is_stored, true));
        if session.prefix.as_deref() == Some(&prefix) {
            if !was_stored {
                journal.with(move |store| restore(store, &[system.as_bytes(), &json])).await?;
            }
            return Ok(None);
        }
        tokio::try_join!(journal.put_blob(system.into_owned()), journal.put_blob(json))?;
        Ok(Some(prefix))
    }

    async fn new_context(
        &mut self,
        session: &Session,
        policy: &Policy,
    ) -> Result<Option<ContextInjected>, Halt> {
        let is_news = |source: &ContextSource| {
            session.conversation.source(&source.name) != Some(&source.sha256)
        };
        let mut files = self.read_instructions().await?;
        files.retain(|file| is_news(&source_of(file)));
        let mut sources: Vec<_> = files.iter().map(source_of).collect();
        let mut text = instructions::render(&files, self.world.config.context.max_bytes);

        let menu = &self.offered_tools(policy).menu;
        let offers = |name| menu.offered.iter().any(|spec| spec.name == name);
        let (offers_task, offers_skills, tools) =
            (offers("task"), offers("skill_load"), menu.announcement.clone());
        let environment = describe_environment(&self.world, policy)
            + &self.describe_delegation(offers_task).await?;
        let skills = if offers_skills { self.toolbox.skill_catalog() } else { String::new() }
            + &self.agents_skills().await?;
        for (name, part) in [
            (ContextSource::TOOLS, tools),
            (ContextSource::SKILLS, skills),
            (ContextSource::ENVIRONMENT, environment),
        ] {
            let source = ContextSource { name: name.to_owned(), sha256: Digest::of(&part) };
            if !part.is_empty() && is_news(&source) {
                text = format!("{}\n{text}", part.trim()).trim_end().to_owned();
                sources.insert(0, source);
            }
        }
        Ok((!sources.is_empty()).then(|| ContextInjected {
            tokens: estimate_tokens(text.len()),
            sources,
            text,
        }))
    }

    /// Those that its agent's file names, which it starts with.
    async fn agents_skills(&self) -> Result<String, Halt> {
        let (agent, toolbox) = (self.world.agent.definition.clone(), self.toolbox.clone());
        if agent.skills.is_empty() {
            return Ok(String::new());
        }
        let load = move || {
            agent
                .skills
                .iter()
                .filter_map(|name| toolbox.any_skill(name))
                .map(|skill| format!("\n{}", skill.instructions()))
                .collect()
        };
        Ok(blocking(load).await?)
    }

    async fn read_instructions(&mut self) -> Result<Vec<Instructions>, Halt> {
        if !std::mem::take(&mut self.folders.stale) {
            return Ok(Vec::new());
        }
        let (world, visited) = (self.world.clone(), self.folders.visited.clone());
        let files = blocking(move || {
            let settings = &world.config.context;
            let mut files = instructions::personal(&world.client.env, settings);
            for file in visited
                .iter()
                .flat_map(|folder| instructions::along(&world.workspace, folder, settings))
            {
                if !files.contains(&file) {
                    files.push(file);
                }
            }
            files
        });
        let files = files.await?;
        let bytes: usize = files.iter().map(|file| file.text.len()).sum();
        self.folders.instruction_tokens =
            estimate_tokens(bytes.min(self.world.config.context.max_bytes));
        Ok(files)
    }
}

/// Stores again whichever of these blobs is missing or altered.
fn restore(store: &Store, contents: &[&[u8]]) -> Result<(), Error> {
    let mut lost =
        contents.iter().filter(|content| store.blob(Digest::of(content).as_str()).is_err());
    lost.try_for_each(|content| store.put_blob(content).map(drop))
}

pub fn source_name(file: &Instructions) -> String {
    file.path.display().to_string()
}

fn source_of(file: &Instructions) -> ContextSource {
    ContextSource { name: source_name(file), sha256: Digest::of(&file.text) }
}

fn describe_environment(world: &World, policy: &Policy) -> String {
    let mut text = format!("<environment>\nWorking folder: {}\n", world.cwd.display());
    for folder in policy.directories.iter().filter(|folder| **folder != world.cwd) {
        let role = if *folder == world.workspace { "Project root" } else { "Also open to you" };
        _ = writeln!(text, "{role}: {}", folder.display());
    }
    let today = world.time_zone.to_datetime(jiff::Timestamp::now()).date();
    _ = writeln!(text, "Platform: {}\nDate: {today}", std::env::consts::OS);
    let otherwise = if policy.client.can_ask() && !policy.read_only {
        "needs the user's approval"
    } else {
        "is denied"
    };
    let runs_commands =
        policy.allowed.contains(&Effect::Process) || policy.sandbox == SandboxMode::On;
    let stance = |is_allowed| if is_allowed { "is allowed" } else { otherwise };
    _ = write!(
        text,
        "Changing files {}. Running commands {}",
        stance(policy.allowed.contains(&Effect::Write)),
        stance(runs_commands)
    );
    if !policy.allow.is_empty() && !policy.read_only && !runs_commands {
        let rules: Vec<String> = policy.allow.iter().map(|rule| format!("`{rule}`")).collect();
        _ = write!(text, ", except those that start with {}", rules.join(", "));
    }
    if policy.sandbox.is_off() {
        _ = writeln!(
            text,
            ". Using a path outside these folders, even for a redirect, {otherwise}."
        );
    } else {
        _ = writeln!(text, ". Using a file tool outside these folders {otherwise}.");
        text += &sandbox::describe(policy);
    }
    for rules in policy.restrictions.iter().filter_map(|limits| limits.commands.as_ref()) {
        let rules: Vec<String> = rules.iter().map(|rule| format!("`{rule}`")).collect();
        _ = writeln!(
            text,
            "Any command is denied unless it starts with one of: {}",
            rules.join(", ")
        );
    }
    if !policy.client.can_ask() {
        text.push_str("Nobody can answer questions in this run: make reasonable assumptions, and say which.\n");
    }
    text + "</environment>"
}

/// The size of the system prompt and the usual tools, for when no run says which are on offer.
pub fn typical_prefix_tokens() -> u64 {
    static TOKENS: LazyLock<u64> = LazyLock::new(|| {
        let mut specs = rutter_tools::specs(Offer::All);
        specs.retain(|spec| spec.name != "exit_plan" && !spec.name.starts_with("skill_"));
        estimate_tokens(SYSTEM_PROMPT.len() + serde_json::to_vec(&specs).unwrap_or_default().len())
    });
    *TOKENS
}
