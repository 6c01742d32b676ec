//! Turns HTML into Markdown or text, without scripts and navigation.

use htmd::element_handler::Handlers;
use htmd::node::Node;
use htmd::options::{NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown};
use url::Url;

use crate::Format;

const SKIPPED: [&str; 9] =
    ["script", "style", "nav", "noscript", "svg", "iframe", "template", "select", "button"];
/// Converting recurses, and a page can nest without end.
const MAX_DEPTH: usize = 128;

pub fn convert(html: &str, base: &Url, format: Format) -> Result<String, String> {
    let options =
        Options { nesting_depth_limit: NestingDepthLimit::Omit(MAX_DEPTH), ..Options::default() };
    let base = base.clone();
    let link = move |handlers: &dyn Handlers, element: &Element<'_>| {
        let text = handlers
            .walk_children(element.node, element.context)
            .content
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        // The model can follow only a whole address.
        let target = element
            .node
            .attr("href")
            .filter(|href| !href.starts_with('#'))
            .and_then(|href| base.join(&href).ok());
        let target = target.filter(|url| {
            url.scheme().starts_with("http") && format == Format::Markdown && !text.is_empty()
        });
        Some(target.map_or(text.clone(), |url| format!("[{text}]({url})")).into())
    };
    let image = |_: &dyn Handlers, element: &Element<'_>| {
        element.node.attr("alt").map(|alt| alt.to_string().into())
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(SKIPPED.into())
        .add_handler(vec!["a"], link)
        .add_handler(vec!["img"], image)
        .build();
    converter
        .convert(html)
        .map_err(|error| format!("The page cannot be read ({error}). Ask for the format html."))
}

/// Calls `visit` for each element, in the order of the text.
pub fn each_element(html: &str, mut visit: impl FnMut(&Node<'_>)) {
    if let Ok(tree) = HtmlToMarkdown::new().html_to_tree(html) {
        tree.root().find(|node| {
            node.tag_name().into_iter().for_each(|_| visit(node));
            false
        });
    }
}

pub fn text_of(element: &Node<'_>) -> String {
    let mut text = String::new();
    element.find(|node| {
        text.extend(node.text().as_deref());
        false
    });
    text
}
