//! Picks a sheet's charts by rule, and puts them on a page that needs no network.

use rutter_core::dataset::{Column, ColumnKind, Sheet};
use serde_json::{Value, json};

use crate::{Database, quoted};

/// The page, with `/*script*/` and then `/*layout*/` to fill in. Python's helper uses both too.
pub const CHARTS_PAGE: &str = include_str!("page.html");
pub const CHARTS_SCRIPT: &str = include_str!("charts.js");

const MAX_WIDGETS: usize = 12;
const MOST_BARS: usize = 10;
const MOST_SLICES: u64 = 4;
const BINS: u32 = 16;
/// Adding these up means nothing.
const LEVELS: [&str; 18] = [
    "age",
    "average",
    "avg",
    "edad",
    "latency",
    "mean",
    "pct",
    "percent",
    "precio",
    "price",
    "rate",
    "rating",
    "ratio",
    "score",
    "share",
    "temp",
    "temperature",
    "margin",
];
const LABELS: [&str; 16] = [
    "code",
    "day",
    "id",
    "index",
    "key",
    "lat",
    "latitude",
    "lon",
    "longitude",
    "month",
    "no",
    "phone",
    "sku",
    "year",
    "zip",
    "año",
];
const AMOUNTS: [&str; 10] = [
    "amount", "importe", "income", "ingresos", "profit", "revenue", "sales", "total", "value",
    "ventas",
];

pub struct Dashboard<'a> {
    database: &'a Database,
    sheet: &'a Sheet,
    /// The most telling first.
    measures: Vec<&'a Column>,
}

impl<'a> Dashboard<'a> {
    pub fn of(database: &'a Database, sheet: Option<&str>) -> Result<Self, String> {
        let sheet = database.dataset.sheet(sheet)?;
        let is_measure = |column: &&Column| {
            column.kind.is_numeric()
                && !is_called(column, &LABELS)
                && !column.name.starts_with("column_")
                || column.kind == ColumnKind::Number && column.name.starts_with("column_")
        };
        let mut measures: Vec<_> = sheet.columns.iter().filter(is_measure).collect();
        measures.sort_by_key(|column| {
            (
                is_level(column),
                !is_called(column, &AMOUNTS),
                column.unit.is_none(),
                column.kind != ColumnKind::Number,
            )
        });
        Ok(Self { database, sheet, measures })
    }

    pub fn measures(&self) -> Vec<&'a str> {
        self.measures.iter().map(|column| &*column.name).collect()
    }

    /// Makes the charts be about this column.
    pub fn lead_with(&mut self, name: &str) -> Result<(), String> {
        let found = self
            .sheet
            .columns
            .iter()
            .find(|column| column.kind.is_numeric() && column.name.eq_ignore_ascii_case(name));
        let lead = found.ok_or_else(|| {
            format!("the measure must be a column of numbers: {}", self.measures().join(", "))
        })?;
        self.measures.retain(|column| column.name != lead.name);
        self.measures.insert(0, lead);
        Ok(())
    }

    /// The page, and what is on it.
    pub fn render(&self, title: &str) -> Result<(String, Vec<String>), String> {
        let mut widgets = vec![json!({"type": "kpi", "title": "Rows", "value": self.sheet.rows})];
        for measure in self.measures.iter().take(3) {
            let (name, sql) = aggregate(Some(measure));
            widgets.push(json!({"type": "kpi", "title": name, "value": self.select(&sql, "")?.concat().first(), "unit": measure.unit}));
        }
        widgets.extend(self.trend()?);
        let is_category = |column: &&Column| {
            column.kind == ColumnKind::Text
                && column.distinct.is_some_and(|count| count > 1 && count < self.sheet.rows)
        };
        let mut categories: Vec<_> =
            self.sheet.columns.iter().filter(is_category).take(4).collect();
        if categories.is_empty() && !self.measures.is_empty() {
            categories
                .extend(self.sheet.columns.iter().find(|column| column.kind == ColumnKind::Text));
        }
        for category in categories {
            widgets.push(self.breakdown(category)?);
        }
        for measure in self.measures.iter().take(2) {
            widgets.extend(self.histogram(measure)?);
        }
        if widgets.len() == 1 {
            let first = self
                .database
                .query(&format!("SELECT * FROM {}", quoted(&self.sheet.table)), MOST_BARS)?;
            widgets.push(json!({"type": "table", "title": "First rows", "columns": first.columns, "rows": first.rows}));
        }
        widgets.truncate(MAX_WIDGETS);
        let contents = widgets
            .iter()
            .map(|widget| {
                format!("{} {}", widget["type"].as_str().unwrap_or_default(), widget["title"])
            })
            .collect();
        let dataset = &self.database.dataset;
        let layout = json!({"title": title, "subtitle": dataset.name, "notes": dataset.notes, "widgets": widgets});
        let page = CHARTS_PAGE
            .replace("/*script*/", CHARTS_SCRIPT)
            .replace("/*layout*/", &layout.to_string().replace('<', "\\u003c"));
        Ok((page, contents))
    }

    fn trend(&self) -> Result<Option<Value>, String> {
        let is_time = |column: &&Column| {
            column.kind == ColumnKind::Date
                || (column.kind == ColumnKind::Integer && is_called(column, &["year", "año"]))
        };
        let Some(time) = self
            .sheet
            .columns
            .iter()
            .filter(is_time)
            .find(|column| column.range.first() != column.range.last())
        else {
            return Ok(None);
        };
        let day = |text: Option<&String>| text?.parse::<jiff::civil::Date>().ok();
        let days = day(time.range.first())
            .zip(day(time.range.last()))
            .map(|(first, last)| last.duration_since(first).as_hours() / 24);
        let (period, length) = match days {
            Some(..=92) => ("day", 10),
            Some(..=3_660) => ("month", 7),
            _ => ("year", 4),
        };
        let ((name, sql), column) = (aggregate(self.lead()), quoted(&time.name));
        let points = self.select(
            &format!("substr({column}, 1, {length}), {sql}"),
            &format!("WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 1"),
        )?;
        Ok(Some(self.chart("line", format!("{name} by {period}"), &name, &points)))
    }

    fn breakdown(&self, category: &Column) -> Result<Value, String> {
        let (name, sql) = aggregate(self.lead());
        let mut groups = self.select(
            &format!("coalesce({}, '(empty)'), {sql}", quoted(&category.name)),
            &format!("GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {}", MOST_BARS + 1),
        )?;
        let top =
            if groups.len() > MOST_BARS { format!(", top {MOST_BARS}") } else { String::new() };
        groups.truncate(MOST_BARS);
        // Slices must be parts of a whole.
        let are_parts =
            groups.iter().all(|group| group[1].as_f64().is_some_and(|value| value > 0.0))
                && !self.lead().is_some_and(is_level);
        let kind = if are_parts && category.distinct.is_some_and(|count| count <= MOST_SLICES) {
            "donut"
        } else {
            "bar"
        };
        Ok(self.chart(kind, format!("{name} by {}{top}", category.name), &name, &groups))
    }

    fn histogram(&self, measure: &Column) -> Result<Option<Value>, String> {
        let bounds: Vec<f64> =
            measure.range.iter().filter_map(|bound| bound.parse().ok()).collect();
        let (&[least, most], true) = (bounds.as_slice(), self.sheet.rows >= 20) else {
            return Ok(None);
        };
        let rough = (most - least) / f64::from(BINS);
        if !rough.is_normal() {
            return Ok(None);
        }
        let scale = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .into_iter()
            .map(|round| round * scale)
            .find(|step| *step >= rough)
            .unwrap_or(rough);
        let step = if measure.kind == ColumnKind::Integer { step.max(1.0) } else { step };
        let (start, column) = ((least / step).floor() * step, quoted(&measure.name));
        let counts = self.select(
            &format!("CAST(({column} - ({start:e})) / {step:e} AS INTEGER), count(*)"),
            &format!("WHERE {column} IS NOT NULL GROUP BY 1"),
        )?;
        let count_in = |bin: u32| {
            counts.iter().find(|found| found[0] == bin).map_or(0.into(), |found| found[1].clone())
        };
        let bins: Vec<_> = (0..=((most - start) / step) as u32)
            .map(|bin| vec![(start + f64::from(bin) * step).into(), count_in(bin)])
            .collect();
        let mut chart = self.chart("column", format!("Rows by {}", measure.name), "Rows", &bins);
        chart["unit"] = Value::Null;
        Ok(Some(chart))
    }

    fn chart(&self, kind: &str, title: String, series: &str, pairs: &[Vec<Value>]) -> Value {
        let side = |index: usize| pairs.iter().map(|pair| pair[index].clone()).collect::<Vec<_>>();
        json!({"type": kind, "title": title, "labels": side(0), "series": [{"name": series, "values": side(1)}], "unit": self.lead().and_then(|lead| lead.unit.as_ref())})
    }

    fn select(&self, what: &str, rest: &str) -> Result<Vec<Vec<Value>>, String> {
        Ok(self
            .database
            .query(&format!("SELECT {what} FROM {} {rest}", quoted(&self.sheet.table)), 1_000)?
            .rows)
    }

    fn lead(&self) -> Option<&'a Column> {
        self.measures.first().copied()
    }
}

/// Its name, and its SQL.
fn aggregate(measure: Option<&Column>) -> (String, String) {
    match measure {
        None => ("Rows".to_owned(), "count(*)".to_owned()),
        Some(column) if is_level(column) => {
            (format!("Average {}", column.name), format!("avg({})", quoted(&column.name)))
        }
        Some(column) => {
            (format!("Total {}", column.name), format!("total({})", quoted(&column.name)))
        }
    }
}

fn is_level(column: &Column) -> bool {
    (is_called(column, &LEVELS) && !is_called(column, &["total"]))
        || column.unit.as_deref() == Some("%")
}

/// Whether a word of its name is one of these, as `id` is of `order_id` and of `orderId`.
fn is_called(column: &Column, words: &[&str]) -> bool {
    let name = column.name.replace("Id", " id").replace("ID", " id").to_lowercase();
    name.split(|letter: char| !letter.is_alphanumeric()).any(|word| words.contains(&word))
}
