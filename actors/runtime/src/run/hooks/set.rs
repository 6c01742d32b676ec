//! The hooks of a run's configuration and plugins, and running those that apply.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use futures_util::future::join_all;
use rutter_core::event::{HookRan, Notice, PluginHookFailed};
use rutter_core::text::one_line;
use rutter_resources::plugin::Plugin;
use rutter_resources::plugin::hooks::{self, Hook, Moment};
use rutter_tools::{Context, Ending, Filter};
use serde_json::{Value, json};

use super::dialect::read_answer;
use super::transcript::Transcript;
use crate::run::model::millis;
use crate::services::blocking;
use crate::world::World;

#[derive(Default)]
pub struct HookSet(Vec<Entry>);

struct Entry {
    hook: Hook,
    plugin: Option<Arc<Plugin>>,
    /// It is not waited for again in this run.
    has_hung: AtomicBool,
}

pub struct Occasion<'a> {
    pub moment: Moment,
    /// What a matcher is held against.
    pub names: &'a [String],
    pub subject: &'a str,
    pub input: Value,
    pub transcript: Transcript,
}

impl HookSet {
    /// With a warning for each that cannot be used.
    pub fn of(world: &World) -> (Self, Vec<Notice>) {
        let (own, plugins) = (hooks::read(&json!(world.config.hooks)), &world.agents.plugins);
        let unsupported =
            own.unsupported.into_iter().map(|what| format!("{what} are not supported"));
        let mut problems: Vec<_> = own
            .problems
            .into_iter()
            .chain(unsupported)
            .map(|problem| Notice::new("hook_failed", format!("in the configuration, {problem}")))
            .collect();
        let faults = plugins.iter().filter_map(|plugin| {
            Some(format!(
                "the plugin {} is at fault: {}; see `rutter plugins doctor`",
                plugin.name(),
                plugin.problems.first()?
            ))
        });
        problems.extend(faults.map(|fault| Notice::new("plugin_failed", fault)));
        let theirs = plugins.iter().flat_map(|plugin| {
            plugin.hooks.iter().map(|hook| (hook.clone(), Some(plugin.clone())))
        });
        let all = own.hooks.into_iter().map(|hook| (hook, None)).chain(theirs);
        let mut entries: Vec<_> =
            all.map(|(hook, plugin)| Entry { hook, plugin, has_hung: false.into() }).collect();
        if world.client.flags.read_only && !std::mem::take(&mut entries).is_empty() {
            problems
                .push(Notice::new("hooks_off", "--read-only runs no programs, so hooks are off"));
        }
        (Self(entries), problems)
    }

    pub fn has(&self, moment: Moment) -> bool {
        self.0.iter().any(|entry| entry.hook.moment == moment)
    }

    /// Runs them side by side. Each that has something to say gives that, or its failure.
    pub async fn fire(
        &self,
        occasion: &Occasion<'_>,
        world: &World,
        context: &Context,
    ) -> Vec<Result<HookRan, PluginHookFailed>> {
        let applies = |Entry { hook, has_hung, .. }: &&Entry| {
            hook.moment == occasion.moment
                && !has_hung.load(Ordering::Relaxed)
                && hook.applies(occasion.names, occasion.subject)
        };
        let entries: Vec<_> = self.0.iter().filter(applies).collect();
        let transcript = occasion.transcript.clone();
        if !entries.is_empty()
            && let Ok(Err(error)) = blocking(move || transcript.write()).await
        {
            tracing::warn!(%error, "the hooks' transcript was not written");
        }
        let answers =
            join_all(entries.iter().map(|entry| entry.run(&occasion.input, world, context))).await;
        answers.into_iter().filter_map(Result::transpose).collect()
    }
}

impl Entry {
    async fn run(
        &self,
        input: &Value,
        world: &World,
        context: &Context,
    ) -> Result<Option<HookRan>, PluginHookFailed> {
        let (filter, began) = (self.filter(input, world), Instant::now());
        if self.hook.is_async && self.hook.moment != Moment::SessionEnd {
            let context = context.clone();
            tokio::spawn(async move { filter.run(&context).await });
            return Ok(None);
        }
        let (moment, source) = (
            self.hook.moment.name(),
            self.plugin.as_ref().map_or("config", |plugin| plugin.name()),
        );
        let finished = filter.run(context).await;
        self.has_hung.store(
            finished.as_ref().is_ok_and(|finished| matches!(finished.ending, Ending::TimedOut(_))),
            Ordering::Relaxed,
        );
        match finished.and_then(|finished| read_answer(self.hook.moment, finished)) {
            Ok(answer) if answer == HookRan::default() => Ok(None),
            Ok(answer) => Ok(Some(HookRan {
                moment: moment.to_owned(),
                source: source.to_owned(),
                duration_ms: millis(began.elapsed()),
                ..answer
            })),
            Err(problem) => Err(PluginHookFailed {
                source: source.to_owned(),
                hook: moment.to_owned(),
                error: format!(
                    "{}, from `{}`",
                    one_line(&problem, 300),
                    one_line(&self.hook.line(), 100)
                ),
                continued: true,
            }),
        }
    }

    fn filter(&self, input: &Value, world: &World) -> Filter {
        let mut variables = BTreeMap::from([(
            "CLAUDE_PROJECT_DIR".to_owned(),
            world.workspace.display().to_string(),
        )]);
        if let Some(plugin) = &self.plugin {
            // If it cannot be made, the hook that needs it says so.
            _ = plugin.data_folder(&world.client.env).map(std::fs::create_dir_all);
            variables.extend(plugin.variables(&world.config.plugins, &world.client.env));
        }
        // A shell fills them in by itself, and does not read their values as code.
        let fill = |word: &String| {
            variables.iter().fold(word.clone(), |word, (name, value)| {
                word.replace(&format!("${{{name}}}"), value)
            })
        };
        let Hook { command, args, timeout_ms, .. } = &self.hook;
        Filter {
            command: if args.is_some() { fill(command) } else { command.clone() },
            args: args.as_ref().map(|args| args.iter().map(fill).collect()),
            input: input.to_string(),
            timeout_ms: timeout_ms.unwrap_or(world.config.plugin_hooks.timeout_ms),
            variables,
        }
    }
}
