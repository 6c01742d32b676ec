//! The rows of the settings page. Each key is one of the configuration's.

use rutter_core::protocol::SettingChoice;
use serde_json::{Value, json};

use Values::{Counts, Millis, Shares, Switch, Words};

pub struct Row {
    pub key: &'static str,
    pub label: &'static str,
    pub category: &'static str,
    pub description: &'static str,
    values: Values,
    /// What it means to have no value, for a key that may have none.
    unset: Option<&'static str>,
}

/// Those on offer. The configuration may hold others.
enum Values {
    Switch,
    Words(&'static [&'static str]),
    Counts(&'static [u64]),
    Shares(&'static [f64]),
    Millis(&'static [u64]),
}

pub const ROWS: &[Row] = &[
    Row {
        key: "agents.effort",
        label: "Effort",
        category: "Model",
        description: "How hard the model thinks in sessions that choose no effort of their own.",
        values: Words(&["low", "medium", "high"]),
        unset: Some("provider's default"),
    },
    Row {
        key: "agents.active",
        label: "Default agent",
        category: "Model",
        description: "The agent that new sessions start with.",
        values: Words(&["plan"]),
        unset: Some("build"),
    },
    Row {
        key: "titles.auto",
        label: "Session titles",
        category: "Model",
        description: "Ask the model to title each session, instead of using the start of its prompt.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "compaction.auto",
        label: "Automatic compaction",
        category: "Context",
        description: "Summarise the history when it fills the window up to the threshold.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "compaction.threshold",
        label: "Compaction threshold",
        category: "Context",
        description: "How full the window may get before the history is summarised.",
        values: Shares(&[0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]),
        unset: None,
    },
    Row {
        key: "compaction.keepTurns",
        label: "Turns kept whole",
        category: "Context",
        description: "The latest turns that a compaction leaves as they are, if they fit.",
        values: Counts(&[0, 1, 2, 4, 8]),
        unset: None,
    },
    Row {
        key: "compaction.maxOutputTokens",
        label: "Summary size",
        category: "Context",
        description: "The most tokens in a compaction's summary.",
        values: Counts(&[4_000, 8_000, 16_000, 32_000]),
        unset: None,
    },
    Row {
        key: "context.claudeMdFallback",
        label: "Read CLAUDE.md",
        category: "Context",
        description: "Use CLAUDE.md in folders that have no AGENTS.md.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "context.maxBytes",
        label: "Instruction size",
        category: "Context",
        description: "The most bytes of AGENTS.md files that are added at once.",
        values: Counts(&[8_192, 16_384, 32_768, 65_536, 131_072]),
        unset: None,
    },
    Row {
        key: "context.governor",
        label: "Context Governor",
        category: "Context",
        description: "Turn outdated results into stubs, and keep your instructions through compaction. Shadow only measures.",
        values: Words(&["off", "shadow", "on"]),
        unset: None,
    },
    Row {
        key: "builtinPlugins.memory.enabled",
        label: "Memory",
        category: "Context",
        description: "Save memories, and recall them in later sessions.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "builtinPlugins.memory.injectBudgetTokens",
        label: "Memory at the start",
        category: "Context",
        description: "The most tokens of memories that a session starts with.",
        values: Counts(&[0, 500, 1_500, 3_000, 6_000]),
        unset: None,
    },
    Row {
        key: "websearch.provider",
        label: "Web search",
        category: "Context",
        description: "Who answers the model's searches. Tavily, Brave and SerpApi need a key, and SearXNG an address.",
        values: Words(&[
            "duckduckgo-html",
            "duckduckgo-instant",
            "searxng",
            "tavily",
            "brave",
            "serpapi",
        ]),
        unset: Some("automatic"),
    },
    Row {
        key: "limits.maxTurns",
        label: "Turns in a run",
        category: "Limits",
        description: "Stop a run after this many requests to the model.",
        values: Counts(&[10, 25, 50, 100, 250]),
        unset: Some("no limit"),
    },
    Row {
        key: "limits.timeoutMs",
        label: "Time for a run",
        category: "Limits",
        description: "Stop a run that has worked this long. Waiting for you does not count.",
        values: Millis(&[60_000, 300_000, 900_000, 1_800_000, 3_600_000]),
        unset: Some("no limit"),
    },
    Row {
        key: "limits.maxOutputTokens",
        label: "Reply size",
        category: "Limits",
        description: "The most tokens in one reply.",
        values: Counts(&[4_096, 8_192, 16_384, 32_768, 65_536, 128_000]),
        unset: Some("model's own"),
    },
    Row {
        key: "limits.maxContextChars",
        label: "Context size",
        category: "Limits",
        description: "Cap the context at this many characters, counting four to a token.",
        values: Counts(&[100_000, 200_000, 400_000, 800_000, 1_600_000]),
        unset: Some("model's window"),
    },
    Row {
        key: "pluginHooks.timeoutMs",
        label: "Time for a hook",
        category: "Limits",
        description: "How long a hook may take, unless it has a timeout of its own.",
        values: Millis(&[5_000, 15_000, 30_000, 60_000, 120_000]),
        unset: None,
    },
    Row {
        key: "permissions.approvalTimeoutMs",
        label: "Approval expiry",
        category: "Permissions",
        description: "Deny a request for approval that nobody has answered in this time.",
        values: Millis(&[30_000, 120_000, 600_000, 3_600_000]),
        unset: Some("never"),
    },
    Row {
        key: "snapshots.enabled",
        label: "Snapshots",
        category: "Files",
        description: "Record what each call changes in the workspace, for Changes and rewinding.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "snapshots.retentionDays",
        label: "Days of changes kept",
        category: "Files",
        description: "Cleaning up erases older changes' content, so they can no longer be rewound.",
        values: Counts(&[1, 7, 30, 90, 365]),
        unset: None,
    },
    Row {
        key: "analysis.enabled",
        label: "Python",
        category: "Analysis",
        description: "Let the model run Python for an analysis, with your approval.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "analysis.isolation",
        label: "Python in a sandbox",
        category: "Analysis",
        description: "Where there is no sandbox, required refuses to run it, and preferred says so.",
        values: Words(&["preferred", "required"]),
        unset: None,
    },
    Row {
        key: "analysis.timeoutMs",
        label: "Time for a script",
        category: "Analysis",
        description: "How long Python may run, unless the call asks for longer.",
        values: Millis(&[30_000, 120_000, 300_000, 900_000]),
        unset: None,
    },
    Row {
        key: "forge.javascript.enabled",
        label: "Code mode",
        category: "Analysis",
        description: "Let the model chain its calls in JavaScript.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "forge.guides.enabled",
        label: "Guides",
        category: "Analysis",
        description: "Let the model read short guides to these tools.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "forge.browser.enabled",
        label: "Browser check",
        category: "Analysis",
        description: "Let the model open its pages in your Chromium, with your approval.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "analysis.retentionDays",
        label: "Days of artifacts kept",
        category: "Analysis",
        description: "After these, the bytes of artifacts and attached tables are erased.",
        values: Counts(&[7, 30, 90, 365, 3_650]),
        unset: None,
    },
    Row {
        key: "tui.theme",
        label: "Theme",
        category: "Terminal",
        description: "Colours for a dark or a light background. Auto follows the terminal.",
        values: Words(&["auto", "dark", "light"]),
        unset: None,
    },
    Row {
        key: "tui.mouse",
        label: "Mouse",
        category: "Terminal",
        description: "Scroll, fold and copy with the mouse. Off leaves it to the terminal.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "tui.notify",
        label: "Notifications",
        category: "Terminal",
        description: "How to call you when a run ends or needs you.",
        values: Words(&["off", "bell", "desktop"]),
        unset: None,
    },
    Row {
        key: "tui.paddingX",
        label: "Editor padding",
        category: "Terminal",
        description: "Blank columns on each side of the editor.",
        values: Counts(&[0, 1, 2, 3, 4]),
        unset: None,
    },
    Row {
        key: "tui.skillSlashCommands",
        label: "Skills as commands",
        category: "Terminal",
        description: "Offer each skill among the slash commands.",
        values: Switch,
        unset: None,
    },
    Row {
        key: "tui.contentPaddingX",
        label: "Conversation padding",
        category: "Terminal",
        description: "Blank columns on each side of the conversation.",
        values: Counts(&[0, 1, 2, 3, 4, 6, 8]),
        unset: None,
    },
];

impl Row {
    pub fn choices(&self) -> Vec<SettingChoice> {
        let values: Vec<Value> = match self.values {
            Switch => vec![json!(true), json!(false)],
            Words(words) => words.iter().map(|word| json!(word)).collect(),
            Counts(numbers) | Millis(numbers) => {
                numbers.iter().map(|number| json!(number)).collect()
            }
            Shares(shares) => shares.iter().map(|share| json!(share)).collect(),
        };
        let unset = self.unset.map(|_| Value::Null);
        unset.into_iter().chain(values).map(|value| self.choice(value)).collect()
    }

    pub fn choice(&self, value: Value) -> SettingChoice {
        let number = value.as_f64().unwrap_or_default();
        let label = match (&value, &self.values) {
            (Value::Null, _) => self.unset.unwrap_or_default().to_owned(),
            (Value::Bool(is_on), _) => if *is_on { "on" } else { "off" }.to_owned(),
            (Value::String(word), _) => word.clone(),
            (_, Shares(_)) => format!("{:.0}%", number * 100.0),
            (_, Millis(_)) if number % 60_000.0 == 0.0 => format!("{} min", number / 60_000.0),
            (_, Millis(_)) => format!("{} s", number / 1_000.0),
            _ => value.to_string(),
        };
        SettingChoice { value, label }
    }
}
