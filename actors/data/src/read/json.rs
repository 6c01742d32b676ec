//! JSON: a list of records, one record a line, or an object that holds such lists.

use std::collections::HashMap;
use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::text::Text;
use super::{MAX_COLUMNS, Row, Source, Visit, describe, too_wide};

/// An object that holds lists is read whole, so a larger one is not looked into.
const MAX_WRAPPER_BYTES: u64 = 32 << 20;
const ROWS_PER_REPORT: usize = 1_024;

pub struct Json {
    text: Text,
    lists: Vec<(String, Vec<Value>)>,
    places: HashMap<String, usize>,
    sheet: usize,
}

impl Json {
    pub fn open(text: Text) -> Result<Self, String> {
        let mut lists = Vec::new();
        if text.start()?.trim_start().starts_with('{') {
            let whole = serde_json::from_reader::<_, Map<_, _>>(BufReader::new(
                text.reader()?.take(MAX_WRAPPER_BYTES),
            ));
            if whole.as_ref().is_err_and(serde_json::Error::is_eof) && text.share_read() < 1.0 {
                return Err(format!(
                    "it is one object of over {} MiB; save its list by itself",
                    MAX_WRAPPER_BYTES >> 20
                ));
            }
            lists.extend(whole.into_iter().flatten().filter_map(|(name, value)| match value {
                Value::Array(items) if items.first().is_some_and(Value::is_object) => {
                    Some((name, items))
                }
                _ => None,
            }));
        }
        Ok(Self { text, lists, places: HashMap::new(), sheet: 0 })
    }
}

impl Source for Json {
    fn sheets(&self) -> Vec<String> {
        match self.lists.len() {
            0 | 1 => vec![String::new()],
            _ => self.lists.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    fn read(&mut self, sheet: usize, visit: Visit) -> Result<(), String> {
        if std::mem::replace(&mut self.sheet, sheet) != sheet {
            self.places.clear();
        }
        let (mut row, mut count, mut share) = (Row::default(), 0, 0.0);
        let (text, places) = (&self.text, &mut self.places);
        let mut take = |record: &Value| {
            count += 1;
            if count % ROWS_PER_REPORT == 0 {
                share = text.share_read();
            }
            lay_out(record, places, &mut row)?;
            visit(&row, share)
        };
        if let Some((_, records)) = self.lists.get(sheet) {
            return records.iter().try_for_each(take);
        }
        let is_list = text.start()?.trim_start().starts_with('[');
        let mut json = serde_json::Deserializer::from_reader(BufReader::new(text.reader()?));
        match is_list {
            true => {
                json.deserialize_seq(Each(&mut take)).and_then(|()| json.end()).map_err(describe)
            }
            false => json.into_iter().try_for_each(|record| take(&record.map_err(describe)?)),
        }
    }

    fn names(&self) -> Option<Vec<String>> {
        let mut names: Vec<_> = self.places.keys().cloned().collect();
        names.sort_by_key(|name| self.places[name]);
        Some(names)
    }

    fn notes(&self) -> Vec<String> {
        self.text.notes()
    }
}

/// What is nested stays JSON, which SQL's functions can look into.
fn lay_out(
    record: &Value,
    places: &mut HashMap<String, usize>,
    row: &mut Row,
) -> Result<(), String> {
    let fields: Vec<(String, &Value)> = match record {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(items) => (1..).map(|number| format!("column_{number}")).zip(items).collect(),
        single => vec![("value".to_owned(), single)],
    };
    let mut cells = vec![&Value::Null; places.len() + fields.len()];
    for (name, value) in fields {
        let next = places.len();
        cells[*places.entry(name).or_insert(next)] = value;
    }
    if places.len() > MAX_COLUMNS {
        return Err(too_wide());
    }
    row.clear();
    for cell in &cells[..places.len()] {
        match cell {
            Value::Null => row.push("", false),
            Value::String(text) => row.push(text, false),
            other => row.push(&other.to_string(), other.is_number()),
        }
    }
    Ok(())
}

struct Each<'a>(&'a mut dyn FnMut(&Value) -> Result<(), String>);

impl<'de> Visitor<'de> for Each<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element()? {
            (self.0)(&record).map_err(A::Error::custom)?;
        }
        Ok(())
    }
}
