//! Lists and searches memories.

use std::path::PathBuf;

use rusqlite::{Params, params};
use rutter_core::id::MemoryId;
use rutter_core::memory::Memory;
use rutter_core::protocol::MemoryFilter;

use crate::{Index, Outcome, place_of, tag, words};

/// Ranking costs time for each match, so only this many of the newest are ranked.
const MOST_RANKED: usize = 500;
/// What being the newest of those, or pinned, adds to a score of 1.
const RECENCY_WEIGHT: f64 = 0.2;
const PIN_WEIGHT: f64 = 0.3;
/// Fewer begin too many words.
const LEAST_PREFIX_CHARS: usize = 3;
const NEIGHBOURS: i64 = 5;

#[derive(Clone)]
pub enum Reach {
    /// With the user's personal memories.
    Project(PathBuf),
    Everywhere,
}

#[derive(Clone)]
pub struct Query {
    pub reach: Reach,
    pub filter: MemoryFilter,
    /// Otherwise, those with only some of the words follow.
    pub needs_all_words: bool,
}

impl Index {
    pub fn find(&self, query: &Query) -> Outcome<Vec<Memory>> {
        let Query { filter, .. } = query;
        if filter.words.trim().is_empty() {
            return self.list(query);
        }
        let (phrases, wanted) = (words::phrases(&filter.words), filter.offset + filter.limit);
        let mut rows = self.ranked(query, &phrases.join(" AND "))?;
        if rows.len() < wanted && phrases.len() > 1 && !query.needs_all_words {
            let mut partial = self.ranked(query, &phrases.join(" OR "))?;
            partial.retain(|row| !rows.contains(row));
            rows.extend(partial);
        }
        // It may be a word that is still being typed.
        if let [word] = &phrases[..]
            && rows.is_empty()
            && filter.words.trim().chars().count() >= LEAST_PREFIX_CHARS
        {
            rows = self.ranked(query, &format!("{word} *"))?;
        }
        let page = rows.into_iter().skip(filter.offset).take(filter.limit);
        Ok(page
            .map(|row| self.select("SELECT json FROM memories WHERE row = ?", [row]))
            .collect::<Outcome<Vec<_>>>()?
            .concat())
    }

    /// The memory, among those that were saved in its place just before and after it.
    pub fn around(&self, id: &MemoryId) -> Outcome<Vec<Memory>> {
        let sql = "WITH own AS (SELECT row, place FROM memories WHERE id = ?1)
            SELECT json FROM (
                SELECT * FROM (SELECT m.row, json FROM memories m, own WHERE m.place = own.place AND m.row <= own.row ORDER BY m.row DESC LIMIT ?2 + 1)
                UNION SELECT * FROM (SELECT m.row, json FROM memories m, own WHERE m.place = own.place AND m.row > own.row ORDER BY m.row LIMIT ?2)
            ) ORDER BY row";
        self.select(sql, params![id.as_str(), NEIGHBOURS])
    }

    fn list(&self, Query { reach, filter, .. }: &Query) -> Outcome<Vec<Memory>> {
        let (kind, session) =
            (filter.kind.map(|kind| kind.name()), filter.saved_in.as_ref().map(|id| id.as_str()));
        let project = match reach {
            Reach::Project(project) => Some(place_of(Some(project))),
            Reach::Everywhere => None,
        };
        // Each arm walks one index in order, and stops at the page's end.
        let arm = |condition: &str| {
            format!(
                "SELECT * FROM (SELECT json, pinned, row FROM memories WHERE {condition} AND (?1 IS NULL OR kind = ?1) ORDER BY pinned DESC, row DESC LIMIT ?5 + ?6)"
            )
        };
        let arms = match (session, &project) {
            (Some(_), _) => arm("session = ?2"),
            (None, Some(_)) => format!("{} UNION ALL {}", arm("place = ?3"), arm("place = ?4")),
            (None, None) => arm("true"),
        };
        let sql =
            format!("SELECT json FROM ({arms}) ORDER BY pinned DESC, row DESC LIMIT ?5 OFFSET ?6");
        self.select(
            &sql,
            params![
                kind,
                session,
                project,
                place_of(None),
                i64::try_from(filter.limit)?,
                i64::try_from(filter.offset)?
            ],
        )
    }

    /// The rows that match, the best first.
    fn ranked(&self, Query { reach, filter, .. }: &Query, words: &str) -> Outcome<Vec<i64>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let place = match reach {
            Reach::Project(project) => {
                Some(format!("({} OR {})", place_of(Some(project)), place_of(None)))
            }
            Reach::Everywhere => None,
        };
        let tags = [
            place,
            filter.kind.map(|kind| tag(kind.name())),
            filter.saved_in.as_ref().map(|id| tag(id.as_str())),
        ];
        let wanted = tags
            .into_iter()
            .flatten()
            .fold(format!("({words})"), |wanted, tag| format!("{wanted} AND {tag}"));
        let mut select = self.0.prepare_cached(
            "SELECT rowid, -bm25(words, 3, 1, 0), rowid IN (SELECT row FROM memories WHERE pinned)
             FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
        )?;
        let found = select.query_map(params![wanted, MOST_RANKED as i64], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?))
        })?;
        let score = |(age, found): (usize, rusqlite::Result<(i64, f64, bool)>)| {
            let (row, relevance, pinned) = found?;
            let recency = RECENCY_WEIGHT * (1.0 - age as f64 / MOST_RANKED as f64);
            Ok((row, relevance * (1.0 + recency + f64::from(pinned) * PIN_WEIGHT)))
        };
        let mut scored = found.enumerate().map(score).collect::<Outcome<Vec<_>>>()?;
        scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        Ok(scored.into_iter().map(|(row, _)| row).collect())
    }

    fn select(&self, sql: &str, values: impl Params) -> Outcome<Vec<Memory>> {
        let mut select = self.0.prepare_cached(sql)?;
        let texts = select.query_map(values, |row| row.get::<_, String>(0))?;
        texts.map(|text| Ok(serde_json::from_str(&text?)?)).collect()
    }
}
