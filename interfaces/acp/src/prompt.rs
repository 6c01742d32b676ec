//! Turns an editor's content blocks into one text and its images.

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use rutter_client::Host;
use rutter_core::id::RequestId;
use rutter_core::protocol::Prompt;
use rutter_core::text::fenced;

use crate::error::{Result, invalid};

#[derive(Default)]
pub struct Draft {
    /// What the user wrote, with a mention in the place of each resource.
    pub words: String,
    /// The resources' texts, which follow the words for the model alone.
    pub context: String,
    pub images: Vec<Vec<u8>>,
}

impl Draft {
    pub fn of(blocks: Vec<ContentBlock>) -> Result<Self> {
        let mut draft = Self::default();
        for block in blocks {
            match block {
                ContentBlock::Text(text) => draft.write(&text.text),
                ContentBlock::Image(image) => draft.attach(&image.data)?,
                ContentBlock::ResourceLink(link) => draft.write(&mention(&link.uri)),
                ContentBlock::Resource(embedded) => draft.embed(embedded.resource)?,
                _ => return Err(invalid("Rutter reads text, images and files; remove the rest")),
            }
        }
        Ok(draft)
    }

    pub async fn into_prompt(self, host: &Host, request: RequestId) -> Result<Prompt> {
        let mut attachments = Vec::new();
        for image in self.images {
            attachments.push(host.put_image(image).await?.hash);
        }
        let text = format!("{}{}", self.words, self.context);
        Ok(Prompt {
            display: (!self.context.is_empty()).then_some(self.words),
            attachments,
            // An editor cannot say that work goes on after it, and may simply kill this process.
            cancel_on_disconnect: true,
            ..Prompt::new(request, text)
        })
    }

    /// Some editors split one sentence into blocks, and others send a block for each paragraph.
    fn write(&mut self, text: &str) {
        let touches = self.words.ends_with(|last: char| !last.is_whitespace())
            && text.starts_with(|first: char| !first.is_whitespace() && !",.;:!?)".contains(first));
        self.words.extend(touches.then_some(' '));
        self.words.push_str(text);
    }

    fn attach(&mut self, base64: &str) -> Result<()> {
        let image = BASE64_STANDARD.decode(base64).map_err(|error| {
            invalid(format!("an image is not valid base64 ({error}); attach it again"))
        })?;
        self.images.push(image);
        Ok(())
    }

    fn embed(&mut self, resource: EmbeddedResourceResource) -> Result<()> {
        match resource {
            EmbeddedResourceResource::TextResourceContents(resource) => {
                let name = mention(&resource.uri);
                self.write(&name);
                self.context += &format!("\n\n{name} holds:\n{}", fenced("", &resource.text));
            }
            EmbeddedResourceResource::BlobResourceContents(resource) => {
                self.write(&mention(&resource.uri));
                if resource.mime_type.is_some_and(|kind| kind.starts_with("image/")) {
                    self.attach(&resource.blob)?;
                }
            }
            _ => return Err(invalid("that kind of resource is unknown; name its file instead")),
        }
        Ok(())
    }
}

/// A file goes by its path, which the model's tools take.
fn mention(uri: &str) -> String {
    match uri.strip_prefix("file://") {
        Some(path) => format!("@{}", percent_decode_str(path).decode_utf8_lossy()),
        None => uri.to_owned(),
    }
}
