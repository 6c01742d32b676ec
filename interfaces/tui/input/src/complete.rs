//! What the text before the cursor asks to complete, and the ranking of the candidates.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

/// The matcher's score overflows on a query of a few thousand.
const MAX_QUERY_CHARACTERS: usize = 256;

/// Each holds the query, without its `/` or `@`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Trigger {
    Command(String),
    /// A command's name, a space, and what follows so far.
    Arguments(String),
    Path(String),
}

pub fn trigger(before_cursor: &str) -> Option<Trigger> {
    // A second slash makes it an absolute path that happens to open the message.
    if let Some(query) = before_cursor.strip_prefix('/')
        && !query.contains(|character: char| character.is_whitespace() || character == '/')
    {
        return Some(Trigger::Command(query.to_owned()));
    }
    let word = before_cursor.rsplit(char::is_whitespace).next()?;
    if let Some(query) = word.strip_prefix('@') {
        return Some(Trigger::Path(query.to_owned()));
    }
    let typed =
        before_cursor.strip_prefix('/').filter(|typed| typed.len() < MAX_QUERY_CHARACTERS)?;
    let is_name = typed.split_once(' ')?.0.chars().all(char::is_alphabetic);
    (is_name && !typed.contains('\n')).then(|| Trigger::Arguments(typed.to_owned()))
}

/// The items that match: an exact match, then those that start with the query, then the rest by
/// score. Equals keep their order.
pub fn fuzzy<T>(
    query: &str,
    items: impl IntoIterator<Item = T>,
    text: impl Fn(&T) -> String,
) -> Vec<T> {
    let query = query.trim().chars().take(MAX_QUERY_CHARACTERS).collect::<String>().to_lowercase();
    if query.is_empty() {
        return items.into_iter().collect();
    }
    let pattern = Pattern::new(&query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let mut matcher = Matcher::new(Config::DEFAULT);
    let mut characters = Vec::new();
    let mut ranked: Vec<_> = items
        .into_iter()
        .filter_map(|item| {
            let text = text(&item);
            let score = pattern.score(Utf32Str::new(&text, &mut characters), &mut matcher)?;
            let text = text.to_lowercase();
            Some(((text == query, text.starts_with(&query), score), item))
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| Reverse(*rank));
    ranked.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranked<'a>(query: &str, items: &[&'a str]) -> Vec<&'a str> {
        fuzzy(query, items.iter().copied(), |item| (*item).to_owned())
    }

    #[test]
    fn exact_then_prefix_then_scattered() {
        let items = ["my-old-deal", "a/model", "models", "modeling", "exit", "model"];
        assert_eq!(
            ranked("Model", &items),
            ["model", "models", "modeling", "a/model", "my-old-deal"]
        );
        assert_eq!(ranked("", &items), items);
        assert_eq!(ranked("!a$", &["b", "x!a$"]), ["x!a$"]);
    }

    #[test]
    fn t2_any_text_can_be_ranked() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = [
            "a",
            "A",
            "é",
            "É",
            "e\u{301}",
            "İ",
            "ß",
            "ẞ",
            "Σ",
            "ς",
            "ſ",
            "日",
            "👩‍💻",
            " ",
            "\\",
            "/",
            "\r\n",
        ];
        let mut text = |most| -> String {
            (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for _ in 0..5000 {
            assert!(ranked(&text(4), &[&text(12)]).len() <= 1);
        }
        let long = "ab".repeat(5000);
        assert_eq!(ranked(&long, &[&long, "ab"]).len(), 1);
        assert_eq!(ranked("日本", &["a", "docs/日本語.md"]), ["docs/日本語.md"]);
    }

    #[test]
    fn triggers() {
        assert_eq!(trigger("/"), Some(Trigger::Command(String::new())));
        assert_eq!(trigger("/que"), Some(Trigger::Command("que".into())));
        assert_eq!(trigger("@a/b"), Some(Trigger::Path("a/b".into())));
        assert_eq!(trigger("/ask see\n@sr"), Some(Trigger::Path("sr".into())));
        assert_eq!(trigger("/goal pa"), Some(Trigger::Arguments("goal pa".into())));
        for text in ["", " /que", "/usr/bin is", "/usr/bin", "me@example", "@done "] {
            assert_eq!(trigger(text), None, "{text:?}");
        }
    }
}
