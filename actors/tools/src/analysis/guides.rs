//! `forge_guide`: how to use the other tools here, with the limits that hold now.

use rutter_core::tool::Effect;
use rutter_resources::config::JavaScriptSettings;
use schemars::JsonSchema;
use serde::Deserialize;

use super::data::{MOST_ROWS, QUERY_PATIENCE, USUAL_ROWS};
use super::outputs::{MAX_FILE_BYTES, MAX_FILES};
use super::{Scratch, engines};
use crate::registry::Tool;
use crate::{Action, Context, Output, Prepared};

const TOPICS: [&str; 4] = ["javascript", "python", "charts", "data"];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForgeGuide {
    #[schemars(extend("enum" = TOPICS))]
    topic: String,
}

impl Tool for ForgeGuide {
    const NAME: &str = "forge_guide";
    const DESCRIPTION: &str =
        "A short guide to js_run, python_run, charts or datasets, with the current limits.";
    const EFFECT: Effect = Effect::Read;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let label = self.topic.clone();
        Ok(Prepared::plain(
            Self::EFFECT,
            label,
            Action::read(context, move |context, _| guide(&self.topic, context).map(Output::text)),
        ))
    }
}

fn guide(topic: &str, context: &Context) -> Result<String, String> {
    let bench = context.bench()?;
    Ok(match topic.to_lowercase().as_str() {
        "javascript" => {
            let JavaScriptSettings { timeout_ms, memory_bytes, max_tool_calls, max_concurrency, max_output_chars, .. } = bench.forge.javascript;
            format!(
                "js_run's code is the body of an async function. You get its console.log lines and what it returns.
- await tools.call(name, args): the result's text. await tools.json(name, args): data_query's rows as objects, or the text parsed.
- A failed call throws an Error whose code is FAILED, INVALID, DENIED, APPROVAL_REQUIRED or LIMIT. Make a call that needs approval yourself.
- catalog.list(), catalog.describe(name): the tools that it can call, and one's schema. Questions, subagents and background tasks are not among them.
- await parallel.map(items, async item => ...): {max_concurrency} reads run at once, and any other call alone.
- state: an object that is kept as JSON after a script that succeeds.
- scratch.write(name, text), read(name), list(), remove(name): a flat folder of {} MiB that codePath and Python's WORK share.
Limits: {timeout_ms} ms with its calls, {} MiB, {max_tool_calls} calls, {max_output_chars} characters of output.",
                Scratch::MAX_BYTES >> 20,
                memory_bytes >> 20
            )
        }
        "python" => {
            let found = engines(&bench.analysis, &bench.forge, &bench.sandbox, context);
            format!(
                "from rutter_runtime import INPUT, OUTPUT, WORK, query, Dashboard
- INPUT / name: a copy of each of `inputs`. WORK is the scratchpad and the working folder, and lasts for the session.
- query(sql, parameters=(), file=\"\"): dicts from an input, cleaned as data_inspect does. Prefer it to parsing the file.
- Each file in OUTPUT is published if the script exits with 0. A folder is one artifact, and a page if it has index.html.
- A link or a hidden file there refuses them all, as do more than {MAX_FILES} files or {} MiB in one.
- A page has no network and no storage: embed its data, or put it in a script beside it.
Sandbox: {}. Time: {} ms. Installed on request: {}.",
                MAX_FILE_BYTES >> 20,
                found.sandbox.as_deref().unwrap_or("none"),
                bench.analysis.timeout_ms,
                if found.packages.is_empty() { "nothing".to_owned() } else { found.packages.join(", ") }
            )
        }
        "charts" => "In python_run: Dashboard(title, subtitle=\"\"), then any of these, and .save(\"name.html\").
- .kpi(title, value, unit=\"\"), .text(title, text), .table(title, list_of_dicts)
- .line, .column, .bar, .donut, .scatter(title, labels, values, unit=\"\"). values is a list, or a dict of lists for several series.
Use line for time, bar for ranked categories, and donut for a few parts of a whole. Aggregate first. browser_check shows you the result."
            .to_owned(),
        "data" => format!(
            "data_inspect reads CSV, TSV, JSON, JSONL and XLSX into SQLite. The table is `data`, or `s_<sheet>`. Quote column names.
Titles, empty rows and repeated headers are skipped. Numbers and dates are read in any usual spelling; `007` stays text.
A column that could be read two ways stays text, with a note: ask the user, then convert it in SQL. Nested JSON stays JSON text.
data_query gives {USUAL_ROWS} rows, or up to {MOST_ROWS}, within {} s. saveAs publishes all of them.",
            QUERY_PATIENCE.as_secs()
        ),
        _ => return Err(format!("The topics are {}.", TOPICS.join(", "))),
    })
}
