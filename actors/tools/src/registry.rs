//! The list of tools, and the one way in to all of them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rutter_core::permission::Confinement;
use rutter_core::text::{clip_middle, one_line};
use rutter_core::tool::{Effect, ToolSpec};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::job::{fit_text, fit_ui};
use crate::{Context, Prepared, Sandbox, analysis, arguments, tools};

/// Sorted by name, since their order is part of the prompt that providers cache.
const TOOLS: &[Entry] = &[
    entry::<analysis::artifacts::ArtifactCreate>(),
    entry::<analysis::artifacts::ArtifactExport>(),
    entry::<analysis::artifacts::ArtifactList>(),
    entry::<analysis::artifacts::ArtifactRead>(),
    entry::<tools::ask_user_question::AskUserQuestion>(),
    entry::<tools::background::BgList>(),
    entry::<tools::background::BgOutput>(),
    entry::<tools::background::BgRun>(),
    entry::<tools::background::BgStop>(),
    entry::<analysis::browser::BrowserCheck>(),
    entry::<analysis::data::DashboardGenerate>(),
    entry::<analysis::data::DataInspect>(),
    entry::<analysis::data::DataQuery>(),
    entry::<tools::edit_file::EditFile>(),
    entry::<tools::exit_plan::ExitPlan>(),
    entry::<analysis::guides::ForgeGuide>(),
    entry::<tools::goal::GetGoal>(),
    entry::<tools::git_diff::GitDiff>(),
    entry::<tools::git_status::GitStatus>(),
    entry::<analysis::script::JsRun>(),
    entry::<tools::list_files::ListFiles>(),
    entry::<tools::hosted::ListMcpResources>(),
    entry::<tools::memory::MemoryContext>(),
    entry::<tools::memory::MemoryForget>(),
    entry::<tools::memory::MemoryGet>(),
    entry::<tools::memory::MemoryPin>(),
    entry::<tools::memory::MemorySave>(),
    entry::<tools::memory::MemorySearch>(),
    entry::<tools::memory::MemoryTimeline>(),
    entry::<analysis::packages::PythonInstall>(),
    entry::<analysis::python::PythonRun>(),
    entry::<tools::read_file::ReadFile>(),
    entry::<tools::hosted::ReadMcpResource>(),
    entry::<tools::run_process::RunProcess>(),
    entry::<tools::search_text::SearchText>(),
    entry::<tools::subagents::SendMessage>(),
    entry::<tools::shell::Shell>(),
    entry::<tools::hosted::SkillLoad>(),
    entry::<tools::hosted::SkillResource>(),
    entry::<tools::hosted::SkillSearch>(),
    entry::<tools::subagents::Task>(),
    entry::<tools::subagents::TaskMerge>(),
    entry::<tools::subagents::TaskStatus>(),
    entry::<tools::subagents::TaskStop>(),
    entry::<tools::subagents::TaskWait>(),
    entry::<tools::todo_write::TodoWrite>(),
    entry::<tools::hosted::ToolSearch>(),
    entry::<tools::goal::UpdateGoal>(),
    entry::<tools::web::WebFetch>(),
    entry::<tools::web::WebSearch>(),
    entry::<tools::write_file::WriteFile>(),
];

const LABEL_CHARACTERS: usize = 300;
/// The parameter that a model is told of only while the sandbox is on.
const OUTSIDE_SANDBOX: &str = "outsideSandbox";

/// Which tools a model is told about. Every tool stays callable by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    All,
    /// For small models: read, write, edit, search and the shell.
    Few,
    /// Nothing that writes or starts a process.
    ReadOnly,
}

pub fn specs(offer: Offer) -> Vec<ToolSpec> {
    let plain = |spec: ToolSpec| ToolSpec { parameters: without_sandbox(spec.parameters), ..spec };
    sandboxed_specs(offer).into_iter().map(plain).collect()
}

pub fn sandboxed_specs(offer: Offer) -> Vec<ToolSpec> {
    let offered = TOOLS.iter().filter(|tool| !tool.is_deferred).filter(|tool| match offer {
        Offer::All => true,
        Offer::Few => tool.is_essential,
        Offer::ReadOnly => matches!(tool.effect, Effect::Read | Effect::Internal),
    });
    offered.map(Entry::spec).collect()
}

/// The tools that are only named, until a search finds them.
pub fn deferred_specs() -> Vec<ToolSpec> {
    TOOLS.iter().filter(|tool| tool.is_deferred).map(Entry::spec).collect()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    TOOLS.iter().map(|tool| tool.name)
}

pub fn effect_of(name: &str) -> Option<Effect> {
    find(name).map(|tool| tool.effect)
}

/// Validates a call and works out what it would touch. It blocks, and changes nothing.
///
/// The error is the result to give the model.
pub fn prepare(name: &str, arguments: &str, context: &Context) -> Result<Prepared, String> {
    let tool = find(name).ok_or_else(|| unknown_tool(&context.masker.mask(name)));
    screen(tool.and_then(|tool| (tool.prepare)(arguments, context)), context)
}

/// What [`prepare`] does to any call once it is validated, for a tool of the caller's own.
pub fn screen(prepared: Result<Prepared, String>, context: &Context) -> Result<Prepared, String> {
    let masker = &context.masker;
    let mut prepared = prepared.map_err(|problem| fit_text(&problem, masker))?;
    let access = &mut prepared.access;
    let is_guarded = |sandbox: &Sandbox| access.command.is_none() && sandbox.guards(access);
    if context.sandbox.as_deref().is_some_and(is_guarded) {
        access.confinement = Some(Confinement::Outside);
    }
    let label = one_line(&masker.mask(&prepared.label), LABEL_CHARACTERS);
    Ok(Prepared {
        label: label.replace(char::is_control, " "),
        preview: prepared.preview.map(|block| fit_ui(block, masker)),
        ..prepared
    })
}

/// A tool is the type of its arguments. The model reads their fields' doc comments.
pub(crate) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;
    /// Whether [`Offer::Few`] includes it.
    const IS_ESSENTIAL: bool = false;
    /// Whether a model is told only its name, until it searches for it.
    const IS_DEFERRED: bool = false;

    fn prepare(self, context: &Context) -> Result<Prepared, String>;
}

struct Entry {
    name: &'static str,
    description: &'static str,
    effect: Effect,
    is_essential: bool,
    is_deferred: bool,
    schema: fn() -> Value,
    prepare: fn(&str, &Context) -> Result<Prepared, String>,
}

impl Entry {
    fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.to_owned(),
            description: self.description.to_owned(),
            parameters: self.parameters(),
        }
    }

    /// Every run asks, and deriving a schema takes several times as long as copying it.
    fn parameters(&self) -> Value {
        static DERIVED: Mutex<BTreeMap<&str, Value>> = Mutex::new(BTreeMap::new());
        let mut derived = DERIVED.lock().unwrap_or_else(PoisonError::into_inner);
        derived.entry(self.name).or_insert_with(self.schema).clone()
    }
}

const fn entry<T: Tool>() -> Entry {
    Entry {
        name: T::NAME,
        description: T::DESCRIPTION,
        effect: T::EFFECT,
        is_essential: T::IS_ESSENTIAL,
        is_deferred: T::IS_DEFERRED,
        schema: arguments::schema::<T>,
        prepare: |text, context| match arguments::parse::<T>(text) {
            Ok(call) => call.prepare(context),
            Err(problem) => {
                // The parser quotes a misplaced value whole.
                let problem = clip_middle(&context.masker.mask(&problem), 600);
                let signature = arguments::signature(&without_sandbox(arguments::schema::<T>()));
                Err(format!("{problem} Nothing was run. Call it as {}({signature}).", T::NAME))
            }
        },
    }
}

fn without_sandbox(mut schema: Value) -> Value {
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.shift_remove(OUTSIDE_SANDBOX);
    }
    schema
}

fn find(name: &str) -> Option<&'static Entry> {
    TOOLS.iter().find(|tool| tool.name == name)
}

fn unknown_tool(name: &str) -> String {
    let names: Vec<_> =
        TOOLS.iter().filter(|tool| !tool.is_deferred).map(|tool| tool.name).collect();
    format!("There is no tool named {:?}. Use one of: {}.", one_line(name, 80), names.join(", "))
}
