//! Inspects and queries tables, and makes dashboards of them.

use std::cell::Cell;
use std::time::Duration;

use rutter_core::dataset::Dataset;
use rutter_core::event::DatasetAdded;
use rutter_core::id::Digest;
use rutter_core::protocol::RowQuery;
use rutter_core::text::{count, one_line};
use rutter_core::tool::{Effect, UiBlock};
use rutter_data::{Answer, Dashboard, Database, Format, to_csv};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Selection;
use super::artifacts::{file_name, publish};
use super::{Holdings, sentence};
use crate::arguments::{given, given_number};
use crate::files::content;
use crate::job::{CANCELLED, PAGE_BYTES, unblock};
use crate::paths::Target;
use crate::registry::Tool;
use crate::{Action, Context, Output, Prepared};

pub const USUAL_ROWS: usize = 200;
pub const MOST_ROWS: usize = 1_000;
pub const QUERY_PATIENCE: Duration = Duration::from_secs(5);
const MOST_ROWS_SAVED: usize = 1_000_000;
const CELL_CHARS: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DataInspect {
    /// A CSV, TSV, JSON, JSONL or XLSX file
    path: Option<String>,
    /// Or a dataset's or an artifact's id
    dataset_id: Option<String>,
    sheet: Option<String>,
    sample_rows: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DataQuery {
    dataset_id: String,
    /// One SELECT or WITH, in SQLite's dialect
    sql: String,
    /// Default 200, at most 1000
    max_rows: Option<usize>,
    /// Publish the whole result under this name, ending in .csv
    save_as: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DashboardGenerate {
    dataset_id: String,
    sheet: Option<String>,
    title: Option<String>,
    /// The column of numbers that matters most
    measure: Option<String>,
}

/// Where a table's bytes are.
enum Origin {
    File(Target),
    Stored { name: String, sha256: Digest },
}

impl Tool for DataInspect {
    const NAME: &str = "data_inspect";
    const DESCRIPTION: &str = "Read a table into a dataset for data_query, and describe its columns and first rows. Pass its notes on to the user.";
    const EFFECT: Effect = Effect::Read;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let origin = match (given(self.path), given(self.dataset_id)) {
            (_, Some(id)) => Origin::of(&id, &context.bench()?.holdings)?,
            (Some(path), _) => Origin::File(Target::existing(&path, context)?),
            (None, None) => return Err("Give a path or a datasetId.".to_owned()),
        };
        origin.prepare(Self::EFFECT, context, move |database, _, _| {
            let (sheet, limit) = (given(self.sheet), self.sample_rows.unwrap_or(5).min(20));
            let sample = database
                .rows(&RowQuery { sheet: sheet.clone(), ..RowQuery::default() }, limit)?
                .rows;
            let sheet = database.dataset.sheet(sheet.as_deref())?;
            let rows = sheet
                .columns
                .iter()
                .map(|column| vec![column.name.clone(), column.kind.name(), column.facts()])
                .collect();
            let ui = UiBlock::Table {
                columns: ["Column", "Type", "Values"].map(str::to_owned).into(),
                rows,
                caption: Some(database.dataset.describe()),
            };
            Ok(Output {
                ui: Some(ui),
                data: Some(serde_json::json!(database.dataset)),
                ..Output::text(database.dataset.summary(sheet, &sample))
            })
        })
    }
}

impl Tool for DataQuery {
    const NAME: &str = "data_query";
    const DESCRIPTION: &str = "Run read-only SQL on a dataset. Dates are ISO text.";
    const EFFECT: Effect = Effect::Read;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let file = given(self.save_as)
            .map(|name| file_name(&format!("{}.csv", name.trim_end_matches(".csv"))))
            .transpose()?;
        let (label, most) = (
            self.sql.split_whitespace().collect::<Vec<_>>().join(" "),
            given_number(self.max_rows).unwrap_or(USUAL_ROWS).min(MOST_ROWS),
        );
        let prepared = Origin::of(&self.dataset_id, &context.bench()?.holdings)?.prepare(
            Self::EFFECT,
            context,
            move |database, holdings, context| {
                let mut answer = database
                    .within(QUERY_PATIENCE)
                    .query(&self.sql, if file.is_some() { MOST_ROWS_SAVED } else { most })?;
                if answer.is_cut && file.is_some() {
                    return Err("the result is too large to save; narrow it".to_owned());
                }
                let facts = file
                    .map(|name| {
                        publish(holdings, &name, None, &context.masker.mask(&to_csv(&answer)))
                    })
                    .into_iter()
                    .collect::<Result<_, _>>()?;
                answer.is_cut |= answer.rows.len() > most;
                answer.rows.truncate(most);
                Ok(Output { facts, ..present(answer, context) })
            },
        );
        Ok(Prepared { label, ..prepared? })
    }
}

impl Tool for DashboardGenerate {
    const NAME: &str = "dashboard_generate";
    const DESCRIPTION: &str = "Publish a dashboard of a dataset, with charts picked by rule. For one of your own design, use python_run.";
    const EFFECT: Effect = Effect::Internal;
    const IS_DEFERRED: bool = true;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        Origin::of(&self.dataset_id, &context.bench()?.holdings)?.prepare(
            Self::EFFECT,
            context,
            move |database, holdings, context| {
                let mut dashboard = Dashboard::of(&database, given(self.sheet).as_deref())?;
                let (measure, options) = (given(self.measure), dashboard.measures());
                let advisor = context
                    .bench()?
                    .advisor
                    .clone()
                    .filter(|_| measure.is_none() && options.len() > 1);
                let selection = Selection {
                    consumer: Self::NAME,
                    id: "measure",
                    question: "Which column of numbers should the charts be about?",
                    state: serde_json::json!({"dataset": database.dataset.name}),
                    options: options.into_iter().map(str::to_owned).collect(),
                };
                let (advised, decision) = advisor.map(|advise| advise(selection)).unzip();
                measure
                    .or(advised.flatten())
                    .iter()
                    .try_for_each(|measure| dashboard.lead_with(measure))?;
                let name = &database.dataset.name;
                let stem = name.rsplit_once('.').map_or(&**name, |(stem, _)| stem);
                let title = given(self.title).unwrap_or_else(|| stem.to_owned());
                let (page, contents) = dashboard.render(&title)?;
                let file = file_name(&format!("{stem}-dashboard.html"))
                    .unwrap_or_else(|_| "dashboard.html".to_owned());
                let published = publish(holdings, &file, Some(title), &context.masker.mask(&page))?;
                let facts = decision.into_iter().chain([published]).collect();
                Ok(Output { facts, ..Output::text(format!("It shows: {}.", contents.join(", "))) })
            },
        )
    }
}

impl Origin {
    fn of(id: &str, holdings: &Holdings) -> Result<Self, String> {
        if let Ok(info) = holdings.session.artifact(id) {
            let artifact = holdings.ready(info.artifact.id.as_str()).map_err(sentence)?.artifact;
            let file = artifact.only_file().ok_or("That artifact is a folder, not a table.")?;
            return Ok(Self::Stored { name: file.path.clone(), sha256: file.sha256.clone() });
        }
        let Dataset { name, sha256, .. } = holdings.session.dataset(id).map_err(sentence)?.clone();
        Ok(Self::Stored { name, sha256 })
    }

    /// A dataset that is new to the session joins it with the result.
    fn prepare(
        self,
        effect: Effect,
        context: &Context,
        work: impl FnOnce(Database, &Holdings, &Context) -> Result<Output, String> + Send + 'static,
    ) -> Result<Prepared, String> {
        let (label, access) = match &self {
            Self::File(target) => (target.shown.clone(), Some(target.read_access())),
            Self::Stored { name, .. } => (name.clone(), None),
        };
        let bench = context.bench()?;
        let action = Action::run(context, |context, progress, cancel| async move {
            let (stop, holdings) = (cancel.clone(), bench.holdings.clone());
            let read = move || {
                let tenths = Cell::new(0);
                let database = self.open(&holdings, &|share| {
                    let now = (share * 10.0) as u8;
                    if tenths.replace(now) < now {
                        progress(&format!("{now}0% read\n"));
                    }
                    !stop.is_cancelled()
                })?;
                let added = Some(database.dataset.clone())
                    .filter(|dataset| !holdings.session.datasets().contains(dataset));
                let mut output = work(database, &holdings, &context)?;
                output.facts.splice(..0, added.map(|dataset| DatasetAdded(dataset).into()));
                Ok(output)
            };
            cancel.run_until_cancelled(unblock(read)).await.ok_or(CANCELLED)?.map_err(sentence)
        });
        let plain = Prepared::plain(effect, label, action);
        Ok(Prepared { access: access.unwrap_or(plain.access), ..plain })
    }

    fn open(
        self,
        holdings: &Holdings,
        progress: rutter_data::Progress,
    ) -> Result<Database, String> {
        let (name, sha256) = match self {
            Self::Stored { name, sha256 } => (name, sha256),
            Self::File(target) => {
                let name =
                    target.real.file_name().unwrap_or_default().to_string_lossy().into_owned();
                Format::of(&name)?;
                (name, holdings.put_file(open_input(&target)?)?)
            }
        };
        holdings.database(&name, &sha256, progress)
    }
}

pub fn open_input(target: &Target) -> Result<std::fs::File, String> {
    target.recheck()?;
    let unread = |error| format!("cannot read {}: {error}", target.shown);
    let file = content::open(&target.real).map_err(unread)?;
    let found = file.metadata().map_err(unread)?;
    if !found.is_file() {
        return Err(format!("{} is not a file", target.shown));
    }
    Format::check_size(found.len()).map(|()| file)
}

fn present(mut answer: Answer, context: &Context) -> Output {
    let texts = answer
        .rows
        .iter_mut()
        .flatten()
        .filter_map(|cell| if let Value::String(text) = cell { Some(text) } else { None });
    texts.for_each(|text| *text = context.masker.mask(text).into_owned());
    let record = |row: &Vec<Value>| {
        answer.columns.iter().cloned().zip(row.iter().cloned()).collect::<Map<_, _>>()
    };
    let data = answer.rows.iter().map(record).collect();
    let brief = |cell: &Value| {
        cell.as_str().map_or_else(
            || cell.clone(),
            |text| {
                if text.len() > CELL_CHARS { one_line(text, CELL_CHARS) } else { text.to_owned() }
                    .into()
            },
        )
    };
    let (mut text, mut rows) = (Value::from(answer.columns.clone()).to_string(), Vec::new());
    for row in answer.rows.iter().map(|row| row.iter().map(brief).collect::<Vec<_>>()) {
        let line = format!("\n{}", Value::from(row.clone()));
        if text.len() + line.len() > PAGE_BYTES {
            break;
        }
        text += &line;
        rows.push(
            row.iter()
                .map(|cell| {
                    if cell.is_null() {
                        String::new()
                    } else {
                        cell.as_str().map_or_else(|| cell.to_string(), str::to_owned)
                    }
                })
                .collect(),
        );
    }
    let more =
        if answer.is_cut || rows.len() < answer.rows.len() { ", and there are more" } else { "" };
    let caption = count(rows.len(), "row") + more;
    Output {
        data: Some(data),
        text: format!("{text}\n[{caption}]"),
        ui: Some(UiBlock::Table { columns: answer.columns, rows, caption: Some(caption) }),
        ..Output::default()
    }
}
