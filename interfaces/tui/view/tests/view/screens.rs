//! Whole screens.

use std::io::Cursor;

use expect_test::{expect, expect_file};
use rutter_core::event::Outcome::*;
use rutter_core::id::Digest;
use rutter_core::message::{Image, Part};
use rutter_core::view::{Level, NoticeView, ToolResult, TranscriptMessage};
use rutter_tui_view::{Charset, Palette, Theme, plain};

use crate::support::*;

const PATCH: &str = "@@ -8,3 +8,4 @@
 fn split_fields(line: &str) -> Vec<&str> {
-    line.split_terminator(',').collect()
+    // The last field has no comma after it.
+    line.split(',').collect()
 }
@@ -99,1 +100,1 @@
-const LIMIT: usize = 10;
+const LIMIT: usize = 20;
";

fn session() -> Vec<TranscriptMessage> {
    let failure = format!("{}test result: FAILED\n[exit code 101; cwd /p]", numbered("test", 12));
    let answered = "Which format?\nThe user answered: CSV; TSV\n\n\
        Add a flag?\nThe user skipped this question.";
    vec![
        user("The CSV parser loses the last field of a file. Find out why, and fix it."),
        reply("**Finding the parser**\n\nIt is probably in src.", "I'll start with the parser."),
        tool("search_text", "split_fields in .", Succeeded, "src/parser.rs:8:fn split_fields"),
        reply("", ""),
        read("src/parser.rs", &numbered("line", 120)),
        read("tests/parser.rs", "one"),
        tool("todo_write", "0 of 2 done", Succeeded, "Saved."),
        command("cargo test --workspace --all-targets parser", Failed, Some(101), &failure),
        edit("crates/formats/src/delimited/parser.rs", PATCH),
        tool("ask_user_question", "Which format?", Succeeded, answered),
        command("cargo test", Succeeded, Some(0), "a\nb\nc\nd\n\nok\n[exit code 0; cwd /p]"),
        reply("", ANSWER),
        TranscriptMessage::Notice(NoticeView {
            card: None,
            level: Level::Warning,
            text: "the answer was cut off; raise limits.maxOutputTokens for longer ones".into(),
        }),
    ]
}

fn outcomes() -> Vec<TranscriptMessage> {
    let timeout = "[timed out after 2000 ms and was killed; cwd /p]\n[Raise timeoutMs.]";
    vec![
        command("false", Failed, Some(1), "[exit code 1; cwd /p]"),
        command("sleep 9", Failed, None, timeout),
        command("echo [1]", Succeeded, Some(0), "[1]\n[exit code 0; cwd /p]\n[The shell exited.]"),
        command("make", Cancelled, None, "cc a.c\n[cancelled and killed; cwd /p]"),
        tool("shell", "rm -r a", Denied, "The user denied this call. Do not try it another way."),
        tool("shell", "rm -r b", Denied, "The user denied this call, saying: keep it"),
        tool("shell", "deploy", Interrupted, "Interrupted, outcome unknown: the host stopped."),
        tool("edit_file", "", Skipped, "Not run: the run ended before this call began."),
        tool("edit_file", "", Invalid, "oldText is missing."),
        tool("read_file", "gone.rs", Failed, "There is no such file."),
        read("a.rs", "1 a\n2 b\n[Lines 1-2 of 9. Go on with startLine 3.]"),
        tool("mcp_time_http_get", "now", Succeeded, &numbered("line", 9)),
    ]
}

#[test]
fn a_session_at_three_widths() {
    expect_file!["screens/40.txt"].assert_eq(&Screen::new(40, 200).with(session()).text());
    expect_file!["screens/80.txt"].assert_eq(&Screen::new(80, 200).with(session()).text());
    expect_file!["screens/160.txt"].assert_eq(&Screen::new(160, 200).with(session()).text());
}

#[test]
fn each_outcome_has_its_own_look() {
    let mut screen = Screen::new(60, 40).with(outcomes());
    expect![[r#"
        ✗ Run false · exit 1 · 2.3s
        ✗ Run sleep 9 · timed out · 2.3s
        ✓ Run echo [1] · 2.3s
          │ [1]

        ■ Run make · cancelled · 2.3s
          │ cc a.c

        ⊘ Run rm -r a · denied
        ⊘ Run rm -r b · denied
          │ keep it

        ? Run deploy · interrupted, outcome unknown ▸
        ○ Edit · skipped ▸
        ! Edit · invalid call
          │ oldText is missing.

        ✗ Read gone.rs
          │ There is no such file.

        ✓ Read a.rs · 2 lines ▸
        ✓ MCP time_http_get now ▸
          │ line 1
          │ line 2
          │ line 3
          │ … 6 more lines
    "#]]
    .assert_eq(&screen.text());
    let (buffer, red) = (screen.buffer(), screen.theme.error.fg);
    let red_marks = buffer.area.rows().filter(|row| Some(buffer[row.as_position()].fg) == red);
    assert_eq!(red_marks.count(), 3);
}

#[test]
fn ascii_and_plain_draw_no_symbol_and_no_colour() {
    let mut screen = Screen::new(40, 400);
    screen.theme = Theme::new(Palette::Plain, Charset::Ascii);
    let mut screen = screen.with(session()).with(outcomes());
    screen.transcript.mark_compacted(3);
    screen.transcript.set_run(Some(&run(Some("first"), Some("make"))));
    screen.transcript.delta(&reasoning_delta("hmm"));
    for height in [400, 20] {
        screen.size.1 = height;
        screen.buffer();
        screen.transcript.scroll_to_start();
        for cell in screen.buffer().content {
            assert!(cell.symbol().is_ascii(), "{cell:?}");
            assert_eq!((cell.fg, cell.bg), Default::default());
        }
        screen.transcript.toggle_all();
    }
}

#[test]
fn plain_lines_have_no_fold_marks() {
    let lines = session().into_iter().take(8).flat_map(|it| plain(&item(1, it), 60, &dark()));
    expect![[r#"
        › The CSV parser loses the last field of a file. Find out
          why, and fix it.
        ∴ Thought · Finding the parser

          I'll start with the parser.
        ✓ Search split_fields in .
        ✓ Read src/parser.rs · 120 lines
        ✓ Read tests/parser.rs · 1 line
        · Tasks 0 of 2 done
        ✗ Run cargo test --workspace --all-targets parser · exit 101
          · 2.3s
          │ … 7 earlier lines
          │ test 8
          │ test 9
          │ test 10
          │ test 11
          │ test 12
          │ test result: FAILED
    "#]]
    .assert_eq(&lines.map(|line| line + "\n").collect::<String>());
}

#[test]
fn a_prompt_shows_what_was_typed() {
    let (text, display) = ("the expanded template".into(), Some("/init".into()));
    let prompt = TranscriptMessage::User { text, display, attachments: Vec::new() };
    assert_eq!(Screen::new(40, 5).with([prompt]).text(), "› /init\n");
}

#[test]
fn the_compaction_rule_moves_down() {
    let mut screen = Screen::new(44, 9).with(["one", "two", "three"].map(user));
    screen.transcript.mark_compacted(1);
    screen.transcript.mark_compacted(2);
    expect![[r#"
        › one

        › two

        ─ the model sees a summary above here ──────

        › three
    "#]]
    .assert_eq(&screen.text());
}

#[test]
fn only_visible_images_are_fetched_and_drawn() {
    let picture = |name: &str| {
        let (hash, mime_type) = (name.into(), "image/png".into());
        let image = Image { hash, mime_type, bytes: 1, width: 8, height: 4 };
        let content = vec![Part::text("An image."), Part::Image(image)];
        finished(ToolResult { content, ..result("read_file", name, Succeeded, "") })
    };
    let messages = || [picture("old.png"), user("1\n2\n3\n4"), picture("new.png")];
    let mut screen = Screen::new(40, 4).with(messages());
    assert_eq!(screen.transcript.wanted_images(), [Digest::from("new.png")]);
    assert_eq!(screen.transcript.wanted_images(), []);

    screen.transcript.set_image("new.png".into(), b"\x89PNG damaged");
    assert!(screen.text().ends_with("new.png\n  [image: image/png 8x4]\n"));
    let mut png = Cursor::new(Vec::new());
    let pixels = image::RgbImage::from_pixel(8, 4, image::Rgb([255, 0, 0]));
    pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
    screen.transcript.set_image("new.png".into(), png.get_ref());
    expect![[r#"
        ✓ Read new.png
          ▀▀▀▀▀▀▀▀
          ▀▀▀▀▀▀▀▀
          [image: image/png 8x4]
    "#]]
    .assert_eq(&screen.text());
    let pixel = screen.find("▀").unwrap();
    assert_eq!(screen.buffer()[pixel].bg, ratatui::style::Color::Indexed(196));

    let mut screen = Screen::new(40, 4);
    screen.theme = Theme::new(Palette::Plain, Charset::Unicode);
    assert_eq!(screen.with(messages()).transcript.wanted_images(), []);
}
