//! The one way by which words of the user's, a model's or a tool's get into a span.

use rutter_core::message::Block;
use rutter_core::text::clip_middle;
use serde_json::{Value, json};

/// Collectors refuse a request of more than a few megabytes.
const MAX_TEXT_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Withheld,
    Included,
}

impl Content {
    pub(crate) fn text(self, text: &str) -> Option<String> {
        (self == Self::Included).then(|| clip_middle(text, MAX_TEXT_BYTES))
    }

    /// As `gen_ai.input.messages`. The prompts have been through [`Self::text`].
    pub(crate) fn input(self, prompts: &[String]) -> Option<String> {
        let message = |text| json!({"role": "user", "parts": [{"type": "text", "content": text}]});
        let is_sent = self == Self::Included && !prompts.is_empty();
        is_sent.then(|| Value::from_iter(prompts.iter().map(message)).to_string())
    }

    /// As `gen_ai.output.messages`.
    pub(crate) fn output(self, blocks: &[Block], finish_reason: &str) -> Option<String> {
        let part = |block: &Block| match block {
            Block::Text { text, .. } => json!({"type": "text", "content": self.text(text)}),
            Block::Reasoning { text, .. } => {
                json!({"type": "reasoning", "content": self.text(text)})
            }
            Block::Call(call) => {
                let text = self.text(&call.arguments).unwrap_or_default();
                let arguments = serde_json::from_str(&text).unwrap_or(Value::String(text));
                json!({"type": "tool_call", "id": call.id, "name": call.name, "arguments": arguments})
            }
        };
        (self == Self::Included).then(|| {
            let parts = Value::from_iter(blocks.iter().map(part));
            json!([{"role": "assistant", "parts": parts, "finish_reason": finish_reason}])
                .to_string()
        })
    }
}
