//! Hides known secrets. Text is masked before it is cut anywhere, so no piece of a secret is left.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

pub(crate) const MASK: &str = "[redacted]";
/// Shorter values are placeholders such as `ollama`, which also occur in ordinary text.
const SHORTEST_SECRET: usize = 8;
const SCAN_BYTES: u64 = 1 << 20;

#[derive(Clone, Default, PartialEq)]
pub struct Masker {
    secrets: Arc<BTreeSet<String>>,
}

impl Masker {
    /// Values under 8 characters are ignored.
    pub fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        // Tools number and cut text by lines, so each line of a value is a secret of its own.
        let mut lines = BTreeSet::new();
        for secret in secrets {
            lines.extend(secret.lines().map(|line| line.trim().to_owned()));
        }
        lines.retain(|line| line.chars().count() >= SHORTEST_SECRET);
        Self { secrets: Arc::new(lines) }
    }

    pub fn with(&self, more: &[String]) -> Self {
        Self::new(self.secrets.iter().chain(more).cloned())
    }

    pub fn mask<'text>(&self, text: &'text str) -> Cow<'text, str> {
        let found = self.find(text);
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        Cow::Owned(hide(text, &found, 0..text.len()).0)
    }

    /// Whether any secret is among these bytes. With no secrets, it reads none of them.
    pub fn occurs_in(&self, mut source: impl Read) -> io::Result<bool> {
        let Some(longest) = self.secrets.iter().map(String::len).max() else { return Ok(false) };
        let mut window = Vec::new();
        while source.by_ref().take(SCAN_BYTES).read_to_end(&mut window)? > 0 {
            let is_here = |secret: &String| memchr::memmem::find(&window, secret.as_bytes());
            if self.secrets.iter().find_map(is_here).is_some() {
                return Ok(true);
            }
            window.drain(..window.len().saturating_sub(longest));
        }
        Ok(false)
    }

    /// Where secrets occur, by their starts. They may overlap.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self.secrets.iter().flat_map(|secret| text.match_indices(secret.as_str()));
        let mut found: Vec<_> = matches.map(|(at, secret)| at..at + secret.len()).collect();
        found.sort_by_key(|range| range.start);
        found
    }

    /// Where the longest ending of `text` starts that more text could turn into a secret.
    fn unfinished_start(&self, text: &str) -> usize {
        let starts = self.secrets.iter().filter_map(|secret| {
            let earliest = (text.len() + 1).saturating_sub(secret.len());
            (earliest..text.len())
                .find(|&at| text.get(at..).is_some_and(|ending| secret.starts_with(ending)))
        });
        starts.min().unwrap_or(text.len())
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Masker").finish_non_exhaustive()
    }
}

/// Masks text that arrives in pieces, holding back only what may be the start of a secret.
pub(crate) struct MaskedStream {
    masker: Masker,
    held: String,
    /// How much of `held` belongs to a secret whose mask has already gone out.
    hidden: usize,
}

impl MaskedStream {
    pub fn new(masker: Masker) -> Self {
        Self { masker, held: String::new(), hidden: 0 }
    }

    pub fn push(&mut self, piece: &str) -> String {
        self.held.push_str(piece);
        let cut = self.masker.unfinished_start(&self.held);
        let (masked, reached) = hide(&self.held, &self.masker.find(&self.held), self.hidden..cut);
        self.held.drain(..cut);
        self.hidden = reached - cut;
        masked
    }

    /// What was held back. A secret that the stream's end cut short is masked too.
    pub fn finish(&mut self) -> String {
        let held = std::mem::take(&mut self.held);
        let rest = &held[std::mem::take(&mut self.hidden)..];
        if rest.len() >= SHORTEST_SECRET { MASK } else { rest }.to_owned()
    }
}

/// Copies a span with its secrets masked. Also says where it stopped, which is beyond the span
/// when a secret lies across its end.
fn hide(text: &str, secrets: &[Range<usize>], span: Range<usize>) -> (String, usize) {
    let mut masked = String::new();
    let mut reached = span.start;
    for secret in secrets.iter().take_while(|secret| secret.start < span.end) {
        if secret.start >= reached {
            masked.extend([&text[reached..secret.start], MASK]);
        }
        reached = reached.max(secret.end);
    }
    masked.push_str(text.get(reached..span.end).unwrap_or_default());
    (masked, reached.max(span.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masker(secrets: &[&str]) -> Masker {
        Masker::new(secrets.iter().map(|secret| secret.to_string()))
    }

    #[test]
    fn overlapping_secrets_vanish_whole_and_short_values_stay() {
        let masker = masker(&["sk-12345678", "5678-abcdef\n", "ollama"]);
        assert_eq!(masker.mask("ollama sk-12345678-abcdef!"), "ollama [redacted]!");
    }

    #[test]
    fn any_chunking_masks_like_the_whole() {
        let masker = masker(&["sk-🦀2345678", "sk-🦀2345678-long", "5678-abcdef"]);
        let words = ["sk-🦀2345678", "-long", "-abcdef", "sk-", "5678", "é", " "];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let text: String = (0..8).filter_map(|_| random.choice(words)).chain(["."]).collect();
            let mut stream = MaskedStream::new(masker.clone());
            let (mut rest, mut masked) = (text.as_str(), String::new());
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.ceil_char_boundary(random.usize(1..12)));
                masked += &stream.push(piece);
            }
            assert_eq!(masked + &stream.finish(), masker.mask(&text), "{text}");
        }
    }

    #[test]
    fn a_secret_cut_short_by_the_end_is_masked() {
        for (text, expected) in [("key sk-12345678", "key [redacted]"), ("tasks", "tasks")] {
            let mut stream = MaskedStream::new(masker(&["sk-1234567890abcdef"]));
            assert_eq!(stream.push(text) + &stream.finish(), expected);
        }
    }
}
