//! Puts what the user typed after a command into a template's or a skill's text.

const ALL: &str = "ARGUMENTS";

/// `None` if the text has no placeholder. What is put in is never read as one itself.
pub fn fill(text: &str, arguments: &str) -> Option<String> {
    let words = words(arguments);
    let text = without_commands(text);
    let (start, rest) = text.split_once('$')?;
    // Claude Code now counts from zero, and other tools from one.
    let first = usize::from(!rest.split('$').any(|piece| matches!(digit(piece), Some((0, _)))));
    // One that has no word stays, since it may be a script's `$1`.
    let word = |index: usize| words.get(index).map(String::as_str);
    let (mut filled, mut has_placeholder) = (start.to_owned(), false);
    for piece in rest.split('$') {
        let indexed = || {
            let (index, after) = piece.strip_prefix(ALL)?.strip_prefix('[')?.split_once(']')?;
            Some((word(index.parse().ok()?).unwrap_or_default(), after))
        };
        let found =
            indexed().or_else(|| Some((arguments, piece.strip_prefix(ALL)?))).or_else(|| {
                let (number, after) = digit(piece)?;
                Some((word(number.checked_sub(first)?)?, after))
            });
        let is_escaped = found.is_some() && filled.ends_with('\\');
        if is_escaped {
            filled.pop();
        }
        let found = found.filter(|_| !is_escaped);
        has_placeholder |= found.is_some();
        filled.extend(<[&str; 2]>::from(found.unwrap_or(("$", piece))));
    }
    has_placeholder.then_some(filled)
}

/// Divided at spaces, except within double quotes. An apostrophe, a `#` or a `\` is only text.
pub fn words(arguments: &str) -> Vec<String> {
    let stretches = arguments.split('"').zip([false, true].into_iter().cycle());
    let words = stretches.flat_map(|(stretch, is_quoted)| {
        if is_quoted { vec![stretch] } else { stretch.split_whitespace().collect() }
    });
    words.map(str::to_owned).collect()
}

/// `$100` and `$0.50` are amounts.
fn digit(piece: &str) -> Option<(usize, &str)> {
    let (digit, after) = piece.split_at_checked(1)?;
    let goes_on =
        after.trim_start_matches(['.', ',']).starts_with(|next: char| next.is_ascii_digit());
    Some((digit.parse().ok().filter(|_| !goes_on)?, after))
}

/// Claude Code runs ``!`command` ``, and a block fenced with `!`, as it expands a file. Here the
/// model does, so permissions apply.
pub fn without_commands(text: &str) -> String {
    let text = text.replace("```!\n", "[run this first, and use its output here]\n```\n");
    let mut pieces = text.split("!`");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let starts_word = plain.chars().next_back().is_none_or(char::is_whitespace);
        match piece
            .split_once('`')
            .filter(|(command, _)| starts_word && !command.is_empty() && !command.contains('\n'))
        {
            Some((command, after)) => {
                plain.extend(["[run `", command, "` first, and use its output here]", after])
            }
            None => plain.extend(["!`", piece]),
        }
    }
    plain
}
