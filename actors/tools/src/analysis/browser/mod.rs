//! `browser_check`: opens a page in the user's Chromium, clicks, and says what is wrong with it.

mod devtools;
mod problems;
mod site;
mod visit;

use std::path::PathBuf;
use std::time::Duration;

use rutter_core::permission::{Access, BROWSER_CHECK, Confinement, Remote};
use rutter_core::tool::Effect;
use rutter_resources::config::ForgeSettings;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::job::CANCELLED;
use crate::process::environment::find_system_program;
use crate::registry::Tool;
use crate::{Action, Context, Prepared};
use site::Site;
use visit::Visit;

const NAMES: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "brave-browser",
];
const ON_MACOS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const MAX_CHECKS: usize = 20;
const USUAL_SETTLE_MS: u64 = 1_000;
const LONGEST_SETTLE_MS: u64 = 15_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct BrowserCheck {
    /// An HTML file, an artifact's id, or an address on localhost
    target: String,
    /// Done in order
    checks: Option<Vec<Check>>,
    /// How long the page gets after it loads. Default 1000
    settle_ms: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// CSS, for what to click
    selector: String,
    /// Text to type there
    fill: Option<String>,
    /// Text that the page must show afterwards
    expect: Option<String>,
    name: Option<String>,
}

impl Tool for BrowserCheck {
    const NAME: &str = BROWSER_CHECK;
    const DESCRIPTION: &str = "Open a page that you built in a real browser, click through it, and get `works` or its problems, with a screenshot.";
    const EFFECT: Effect = Effect::Process;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (bench, checks) = (context.bench()?, self.checks.unwrap_or_default());
        if checks.len() > MAX_CHECKS {
            return Err(format!("Give at most {MAX_CHECKS} checks."));
        }
        let site = Site::of(self.target.trim(), context)?;
        let access = Access {
            reads: site.reads(),
            remote: Some(Remote::Interpreter(Self::NAME)),
            confinement: context.sandbox.as_ref().map(|_| Confinement::Outside),
            ..Access::new(Self::EFFECT)
        };
        let settle =
            Duration::from_millis(self.settle_ms.unwrap_or(USUAL_SETTLE_MS).min(LONGEST_SETTLE_MS));
        let visit = Visit {
            program: locate(&bench.forge, context)?,
            site,
            checks,
            settle,
            may_use_network: bench.may_use_network,
        };
        let action = Action::run(&context.outside_sandbox(), |context, _, cancel| async move {
            cancel.run_until_cancelled(visit.make(&context)).await.ok_or(CANCELLED)?
        });
        Ok(Prepared { access, label: self.target, preview: None, action })
    }
}

pub fn locate(settings: &ForgeSettings, context: &Context) -> Result<PathBuf, String> {
    let in_path = || NAMES.iter().find_map(|name| find_system_program(name, context));
    let installed = || {
        ON_MACOS
            .iter()
            .map(|name| PathBuf::from(format!("/Applications/{name}.app/Contents/MacOS/{name}")))
            .find(|path| path.is_file())
    };
    let found = settings.browser.program.clone().or_else(in_path).or_else(installed);
    found.ok_or_else(|| "There is no Chromium, Chrome or Edge. The user can install one, or set forge.browser.program.".to_owned())
}
