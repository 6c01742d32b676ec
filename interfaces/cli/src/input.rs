//! Gathers a prompt from arguments, standard input and files.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use rutter_client::Host;
use rutter_core::protocol::{AsGoal, MAX_BLOB_BYTES, MAX_PROMPT_CHARS, Prompt, TokenBudget};
use serde_json::Value;

use crate::args::PromptArgs;
use crate::exit::Usage;

/// No prompt within the limit takes more, in any encoding.
const MAX_TEXT_BYTES: usize = 4 * MAX_PROMPT_CHARS + 4;

/// Anything but a yes is a no.
pub fn confirm(question: &str) -> io::Result<bool> {
    _ = write!(io::stderr(), "{question} [y/N] ");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// A prompt whose files are read, before any host is involved.
pub struct Draft {
    prompt: Prompt,
    images: Vec<(String, Vec<u8>)>,
}

impl Draft {
    pub fn read(words: &[String], args: &PromptArgs) -> anyhow::Result<Self> {
        let request_id =
            args.request_id.clone().unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let words = match &args.goal {
            Some(_) if !words.is_empty() => {
                return Err(Usage("give a prompt or --goal, not both".to_owned()).into());
            }
            Some(objective) => std::slice::from_ref(objective),
            None if args.budget.is_some() => {
                return Err(Usage(
                    "--budget is for a goal; give --goal in place of the prompt".to_owned(),
                )
                .into());
            }
            None => words,
        };
        let token_budget = args.budget.clone().map(TokenBudget::Typed);
        let prompt = Prompt {
            goal: args.goal.is_some().then_some(AsGoal { token_budget }),
            output_schema: args.output_schema.as_deref().map(read_schema).transpose()?,
            cancel_on_disconnect: !args.detach,
            ..Prompt::new(request_id.into(), read_text(words)?)
        };
        let images = args
            .images
            .iter()
            .map(|path| Ok((path.display().to_string(), read_file(path, MAX_BLOB_BYTES)?)));
        Ok(Self { prompt, images: images.collect::<Result<_, Usage>>()? })
    }

    pub async fn upload(mut self, host: &Host) -> anyhow::Result<Prompt> {
        if self.prompt.goal.is_none() {
            refuse_command(&self.prompt.text, host).await?;
        }
        for (name, data) in self.images {
            let image = host
                .put_image(data)
                .await
                .map_err(|error| anyhow::Error::from(error).context(name))?;
            self.prompt.attachments.push(image.hash);
        }
        Ok(self.prompt)
    }
}

/// A model would take it for a request, and answer as if it had been carried out.
async fn refuse_command(text: &str, host: &Host) -> anyhow::Result<()> {
    let Some(name) = text.strip_prefix('/').and_then(|line| line.split_whitespace().next()) else {
        return Ok(());
    };
    let name = name.to_lowercase();
    let commands = host.commands(None).await?.items;
    let mut built_in = commands.iter().filter(|command| command.source.is_none());
    let is_command = built_in.any(|command| command.goes_by(&name));
    let instead = if name == "goal" {
        "use --goal or --continue-goal"
    } else {
        "type it after `rutter resume`"
    };
    anyhow::ensure!(
        !is_command,
        Usage(format!(
            "/{name} is a command of the interactive modes; {instead}, or put a space first to send it as text"
        ))
    );
    Ok(())
}

/// Whether text is waiting on standard input that no `-` asked for.
pub fn was_left_unread() -> bool {
    !io::stdin().is_terminal()
        && rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0)
}

/// Standard input is read only for a `-`, since it may be open and silent for ever.
fn read_text(words: &[String]) -> Result<String, Usage> {
    let typed: Vec<&str> = words.iter().map(String::as_str).filter(|word| *word != "-").collect();
    if typed.len() == words.len() {
        return Ok(typed.join(" "));
    }
    let too_long =
        format!("the limit of {MAX_PROMPT_CHARS} characters; put it in a file and name the file");
    let piped = decode(&read_up_to(io::stdin(), MAX_TEXT_BYTES, "standard input", &too_long)?);
    Ok(if typed.is_empty() {
        piped
    } else {
        format!("{}\n\n<stdin>\n{}\n</stdin>", typed.join(" "), piped.trim_end())
    })
}

fn read_schema(given: &str) -> Result<Value, Usage> {
    let text = if given.trim_start().starts_with('{') {
        given.to_owned()
    } else {
        read_text_file(Path::new(given))?
    };
    serde_json::from_str(&text)
        .map_err(|error| Usage(format!("--output-schema is not JSON ({error}); correct it")))
}

pub fn read_text_file(path: &Path) -> Result<String, Usage> {
    Ok(decode(&read_file(path, MAX_TEXT_BYTES)?))
}

fn read_file(path: &Path, max_bytes: usize) -> Result<Vec<u8>, Usage> {
    let name = path.display().to_string();
    let file = File::open(path)
        .map_err(|error| Usage(format!("cannot read {name}: {error}; check the path")))?;
    read_up_to(file, max_bytes, &name, &format!("{max_bytes} bytes; use a smaller one"))
}

fn read_up_to(
    source: impl Read,
    max_bytes: usize,
    name: &str,
    limit: &str,
) -> Result<Vec<u8>, Usage> {
    let mut bytes = Vec::new();
    source
        .take(max_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Usage(format!("cannot read {name}: {error}")))?;
    if bytes.len() > max_bytes { Err(Usage(format!("{name} is over {limit}"))) } else { Ok(bytes) }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
