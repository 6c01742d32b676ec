//! `js_run`, which is only validated here, and the reading of any script's source.

use std::time::Duration;

use rutter_core::permission::Access;
use rutter_core::tool::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Scratch;
use crate::arguments::{given, given_number};
use crate::files::content;
use crate::paths::Target;
use crate::registry::Tool;
use crate::{Action, Context, Prepared};

/// An approval shows all of it.
const MAX_CODE_BYTES: usize = 60_000;
const LONGEST_MS: u64 = 600_000;

pub struct Script {
    pub code: String,
    pub time: Duration,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct JsRun {
    /// The body of an async function
    code: Option<String>,
    /// Or a file in the scratchpad or the workspace
    code_path: Option<String>,
    title: Option<String>,
    timeout_ms: Option<u64>,
}

impl Tool for JsRun {
    const NAME: &str = "js_run";
    const DESCRIPTION: &str = "Chain and filter tool calls in one step, in JavaScript with no files, network or timers. \
        `await tools.call(name, args)` gives a result's text, and `tools.json` its data. You see only what it logs and \
        returns. `state` lasts for the session. A call that would need approval throws. forge_guide has more.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (code, access) = source(self.code, self.code_path, Self::EFFECT, context)?;
        let time = given_number(self.timeout_ms)
            .unwrap_or(context.bench()?.forge.javascript.timeout_ms)
            .min(LONGEST_MS);
        let label = given(self.title)
            .unwrap_or_else(|| code.split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(Prepared {
            access,
            label,
            preview: None,
            action: Action::Script(Script { code, time: Duration::from_millis(time) }),
        })
    }
}

/// The code as it is now, which is what runs however long an approval takes.
pub fn source(
    code: Option<String>,
    path: Option<String>,
    effect: Effect,
    context: &Context,
) -> Result<(String, Access), String> {
    let scratch = Scratch::in_folder(&context.spill_folder);
    let (bytes, reads) = match (given(code), given(path)) {
        (Some(code), None) => (code.into_bytes(), Vec::new()),
        (None, Some(name)) if scratch.list().iter().any(|file| file.name == name) => {
            (scratch.read(&name)?, Vec::new())
        }
        (None, Some(path)) => {
            let target = Target::existing(&path, context)?;
            (content::load(&target)?.unwrap_or_default(), target.read_access().reads)
        }
        _ => return Err("Give either code or codePath.".to_owned()),
    };
    if bytes.len() > MAX_CODE_BYTES || bytes.contains(&0) {
        return Err(format!(
            "A script is text of at most {MAX_CODE_BYTES} bytes. Pass data to it instead."
        ));
    }
    Ok((String::from_utf8_lossy(&bytes).into_owned(), Access { reads, ..Access::new(effect) }))
}
