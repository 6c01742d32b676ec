//! A file of tables, as it was read.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{DatasetId, Digest};
use crate::text::{count, one_line};

pub const MAX_DATASET_BYTES: u64 = 200 << 20;
const MAX_SUMMARY_BYTES: usize = 4_000;
const VALUE_CHARS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dataset {
    pub id: DatasetId,
    /// Its file's.
    pub name: String,
    pub sha256: Digest,
    pub sheets: Vec<Sheet>,
    /// What was skipped, and what could be read in more than one way.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Sheet {
    pub name: String,
    /// In SQL.
    pub table: String,
    pub rows: u64,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnKind,
    /// A currency sign or `%` that its numbers had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    pub empty: u64,
    /// Absent if there are many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distinct: Option<u64>,
    /// The least and the greatest of numbers or dates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub range: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    Integer,
    Number,
    /// As text: `2024-03-01`, perhaps with a time after it.
    Date,
    #[default]
    #[serde(other)]
    Text,
}

impl DatasetId {
    pub fn of(content: &Digest) -> Self {
        format!("ds_{}", crate::text::head(content.as_str(), 8)).into()
    }
}

impl ColumnKind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Number)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Column {
    pub fn facts(&self) -> String {
        let facts = [
            self.unit.as_ref().map(|unit| format!("in {unit}")),
            (!self.range.is_empty()).then(|| self.range.join(" to ")),
            self.distinct.map(|distinct| format!("{distinct} distinct")),
            (self.empty > 0).then(|| format!("{} empty", self.empty)),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Dataset {
    /// By its name or its table's. With none, the first.
    pub fn sheet(&self, name: Option<&str>) -> Result<&Sheet, String> {
        let is_it = |sheet: &&Sheet| {
            name.is_none_or(|name| sheet.name.eq_ignore_ascii_case(name) || sheet.table == name)
        };
        self.sheets.iter().find(is_it).ok_or_else(|| {
            let names: Vec<_> = self.sheets.iter().map(|sheet| &*sheet.name).collect();
            format!("there is no such sheet; choose from {}", names.join(", "))
        })
    }

    /// Such as `sales.csv (300 rows)`.
    pub fn describe(&self) -> String {
        format!(
            "{} ({})",
            self.name,
            count(self.sheets.iter().map(|sheet| sheet.rows as usize).sum(), "row")
        )
    }

    /// For a model: the notes, then as much of `sheet`'s columns and `sample` as fits.
    pub fn summary(&self, sheet: &Sheet, sample: &[Vec<serde_json::Value>]) -> String {
        let notes = self.notes.iter().map(|note| format!("Note: {note}"));
        let tables = self
            .sheets
            .iter()
            .map(|one| format!("Table {}: {}", one.table, count(one.rows as usize, "row")));
        let columns = sheet.columns.iter().map(|column| {
            format!("- {:?} {}: {}", column.name, column.kind.name(), column.facts())
        });
        let brief = |cell: &serde_json::Value| {
            cell.as_str().map_or_else(
                || cell.to_string(),
                |text| format!("{:?}", one_line(text, VALUE_CHARS)),
            )
        };
        let rows = sample.iter().map(|row| row.iter().map(brief).collect::<Vec<_>>().join(", "));
        let lines = notes
            .chain(tables)
            .chain([format!("Columns of {}:", sheet.table)])
            .chain(columns)
            .chain((!sample.is_empty()).then(|| "First rows:".to_owned()))
            .chain(rows);
        let mut text = format!(
            "<dataset id=\"{}\" name={:?}>\n",
            self.id,
            one_line(&self.name, 100).replace('<', "")
        );
        for line in lines {
            if text.len() + line.len() > MAX_SUMMARY_BYTES - 100 {
                text.push_str("The rest is left out; data_query has it.\n");
                break;
            }
            _ = writeln!(text, "{}", line.replace("</dataset", "<\\/dataset"));
        }
        text + "</dataset>"
    }
}
