//! What a manifest or a catalog's entry says of a plugin, cut to size and made safe to show.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rutter_core::protocol::PluginAbout;
use rutter_core::text::{one_line, printable};
use serde_json::Value;

const MAX_ICON_BYTES: u64 = 64 << 10;
const MOST_TAGS: usize = 12;

pub fn about(fields: &Value) -> Result<PluginAbout, String> {
    let text = |value: &Value, most| {
        value.as_str().map(|text| printable(&one_line(text, most))).filter(|text| !text.is_empty())
    };
    let name = fields["name"].as_str().unwrap_or_default().to_lowercase();
    check_name(&name)?;
    let tags = ["keywords", "tags"].iter().filter_map(|key| fields[key].as_array()).flatten();
    let pages =
        [&fields["homepage"], &fields["repository"]].into_iter().filter_map(|page| text(page, 500));
    Ok(PluginAbout {
        name,
        description: text(&fields["description"], 1_000).unwrap_or_default(),
        version: text(&fields["version"], 60),
        author: text(fields["author"].get("name").unwrap_or(&fields["author"]), 100),
        license: text(&fields["license"], 60),
        homepage: pages.into_iter().find(|page| page.starts_with("https://")),
        category: text(&fields["category"], 40),
        tags: tags.filter_map(|tag| text(tag, 40)).take(MOST_TAGS).collect(),
        icon: None,
    })
}

/// A name is also a folder's, and part of a command.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.".contains(&byte)
        });
    is_plain.then_some(()).ok_or_else(|| {
        format!(
            "{:?} is no usable name; give 1 to 64 lowercase letters, digits and hyphens",
            one_line(name, 70)
        )
    })
}

pub fn icon(root: &Path) -> Option<String> {
    [("icon.svg", "svg+xml"), ("icon.png", "png")].iter().find_map(|(name, kind)| {
        let path = root.join(".claude-plugin").join(name);
        path.symlink_metadata()
            .ok()
            .filter(|file| file.is_file() && file.len() <= MAX_ICON_BYTES)?;
        Some(format!(
            "data:image/{kind};base64,{}",
            BASE64_STANDARD.encode(std::fs::read(path).ok()?)
        ))
    })
}
