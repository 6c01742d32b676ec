//! Cutting and measuring text, always on character boundaries.

/// A rough size in tokens, for when the provider has not reported one.
pub fn estimate_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(4) as u64
}

/// Such as `1 file` or `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `a, b` or, for very many, `a, b and 3 more`.
pub fn list(names: &[String]) -> String {
    const MOST_NAMED: usize = 30;
    match names.split_at_checked(MOST_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// The first `max` characters.
pub fn head(text: &str, max: usize) -> &str {
    text.char_indices().nth(max).map_or(text, |(end, _)| &text[..end])
}

/// The first line that holds anything, ending in `…` if there was more.
pub fn one_line(text: &str, max: usize) -> String {
    let text = text.trim();
    let shown = head(text.lines().next().unwrap_or_default(), max);
    if shown.len() < text.len() { format!("{}…", shown.trim_end()) } else { shown.to_owned() }
}

/// Keeps about `max` bytes, from the start and the end, and says how many are left out.
pub fn clip_middle(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    let head_end = text.floor_char_boundary(max / 2);
    let tail_start = text.ceil_char_boundary(text.len() - max / 2);
    let (head, tail) = (&text[..head_end], &text[tail_start..]);
    format!("{head}\n[… {} bytes left out …]\n{tail}", tail_start - head_end)
}

/// Output as a terminal would be left showing it, where carriage returns redraw a line.
pub fn without_redraws(text: &str) -> String {
    let last_drawing = |line| str::rsplit(line, '\r').find(|drawn| !drawn.is_empty());
    let lines = text.split('\n').map(|line| last_drawing(line).unwrap_or_default());
    lines.collect::<Vec<_>>().join("\n")
}

/// Text that a terminal can only display: no escape codes, and nothing that reorders a line.
pub fn printable(text: &str) -> String {
    let shown = text.chars().filter_map(|character| match character {
        '\n' | '\t' => Some(character),
        '\r' => None,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ if character.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(character),
    });
    shown.collect()
}

/// Markdown that shows as this text, on one line, within a sentence or a table's cell.
pub fn escape_markdown(text: impl ToString) -> String {
    let mut escaped = String::new();
    for character in printable(&text.to_string()).chars() {
        match character {
            '\n' | '\t' => escaped.push(' '),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Markdown code within a line, which nothing in the text can end.
pub fn code_span(text: &str) -> String {
    let (ticks, text) = (more_ticks_than(text, 1), printable(text).replace('\n', "⏎"));
    let gap = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

/// A Markdown code block, which nothing in the text can end.
pub fn fenced(language: &str, text: &str) -> String {
    let ticks = more_ticks_than(text, 3);
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end())
}

fn more_ticks_than(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// Such as `950 B` or `1.2 MB`.
pub fn byte_size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{} KB", bytes / 1_000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn s4_cuts_never_split_a_character() {
        assert_eq!(head("a🦀b", 2), "a🦀");
        assert_eq!(clip_middle("🦀🦀🦀🦀", 10), "🦀\n[… 8 bytes left out …]\n🦀");
    }

    #[test]
    fn printable_text_cannot_drive_a_terminal() {
        assert_eq!(
            printable("a\x1b[2Jb\u{9b}c\r\n\t\u{202e}"),
            "a\u{fffd}[2Jb\u{fffd}c\n\t\u{fffd}"
        );
    }

    #[test]
    fn one_line_marks_what_it_drops() {
        assert_eq!(one_line("\n  fix it\r\nplease", 40), "fix it…");
        assert_eq!(one_line("fix it ", 40), "fix it");
        assert_eq!(one_line("fix it", 3), "fix…");
    }
}
