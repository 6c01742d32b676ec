//! Editors want old and new text, and the log has a patch. Each hunk gives one such pair, so a
//! change looks the same live and in history, whatever has since become of the file.

#[derive(Debug, PartialEq)]
pub struct Hunk {
    /// Where it starts in the new file, from 1.
    pub line: Option<u32>,
    /// `None` if the file was empty or absent.
    pub old: Option<String>,
    pub new: String,
}

pub fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    let mut lines = patch.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if let Some(ranges) = line.strip_prefix("@@ -") {
            let start = ranges.split_once('+').and_then(|(_, new)| new.split([',', ' ']).next());
            let line = start.and_then(|start| start.parse().ok()).filter(|line| *line > 0);
            hunks.push(Hunk { line, old: None, new: String::new() });
            continue;
        }
        let (Some(hunk), Some((sign, mut text))) = (hunks.last_mut(), line.split_at_checked(1))
        else {
            continue;
        };
        // `\ No newline at end of file`
        if lines.next_if(|next| next.starts_with('\\')).is_some() {
            text = text.strip_suffix('\n').unwrap_or(text);
        }
        if matches!(sign, " " | "-") {
            hunk.old.get_or_insert_default().push_str(text);
        }
        if matches!(sign, " " | "+") {
            hunk.new.push_str(text);
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hunk(line: Option<u32>, old: Option<&str>, new: &str) -> Hunk {
        Hunk { line, old: old.map(str::to_owned), new: new.to_owned() }
    }

    #[test]
    fn each_hunk_gives_its_old_and_new_text() {
        let patch = "--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\r\n--- b\r\n+++ c\r\n\
                     @@ -9 +9 @@\n-é\n\\ No newline at end of file\n+é\n";
        assert_eq!(
            hunks(patch),
            [
                hunk(Some(1), Some("a\r\n-- b\r\n"), "a\r\n++ c\r\n"),
                hunk(Some(9), Some("é"), "é\n")
            ]
        );
    }

    #[test]
    fn a_new_file_has_no_old_text_and_an_emptied_one_no_line() {
        assert_eq!(hunks("@@ -0,0 +1 @@\n+a\n"), [hunk(Some(1), None, "a\n")]);
        assert_eq!(hunks("@@ -1 +0,0 @@\n-a\n"), [hunk(None, Some("a\n"), "")]);
        assert_eq!(hunks("é is no patch"), []);
    }
}
