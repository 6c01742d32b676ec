//! `rutter run --model replay:FILE` with no prompt: sends the recorded prompts, run after run.

use std::fs::File;
use std::io::BufReader;

use anyhow::Context;
use rutter_archive::Record;
use rutter_client::{Connection, Error};
use rutter_core::protocol::Prompt;
use rutter_replay::rerun::{Input, PREFIX, Timeline};

use super::attached;
use super::follow::Job;
use crate::args::PromptArgs;
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::signals::Signals;

const NO_PROMPT: &str =
    "say what to do, as in `rutter run PROMPT`; only --model replay:FILE needs no prompt";

pub async fn whole(args: &PromptArgs, flags: &Flags) -> anyhow::Result<Exit> {
    let model = flags.model.clone().or_else(|| std::env::var("RUTTER_MODEL").ok());
    if !model.is_some_and(|model| model.starts_with(PREFIX)) {
        return Err(Usage(NO_PROMPT.to_owned()).into());
    }
    let PromptArgs { detach, output_schema, images, request_id, proof, .. } = args;
    if proof.is_on {
        return Err(Usage(
            "criteria need a prompt; give one, or drop them to rerun the whole recording"
                .to_owned(),
        )
        .into());
    }
    if *detach || output_schema.is_some() || !images.is_empty() || request_id.is_some() {
        let problem = "--detach, --output-schema, --image and --request-id need a prompt; \
            give one, or drop them to rerun the whole recording";
        return Err(Usage(problem.to_owned()).into());
    }
    attached(flags, async |host| {
        let mut prompts = recorded_prompts(host).await?.into_iter();
        let first = prompts.next().context("the recording holds no prompt; give one")?;
        let signals = Signals::listen()?;
        let job = Job::start(host, &flags.cwd()?, first).await?;
        job.follow_rerun(host, prompts.collect(), signals, flags).await
    })
    .await
}

/// The host finds the file, and says what is wrong with it.
async fn recorded_prompts(host: &Connection) -> anyhow::Result<Vec<Prompt>> {
    let outlook = host.outlook(None).await?;
    if let Some(problem) = outlook.problem {
        return Err(Error::from(problem).into());
    }
    let address = outlook.address.unwrap_or_default().base_url;
    let path = address.strip_prefix(PREFIX).context(NO_PROMPT)?;
    let file = File::open(path).with_context(|| format!("cannot read {path}"))?;
    let mut timeline = Timeline::default();
    for record in rutter_archive::read(BufReader::new(file)) {
        match record.with_context(|| path.to_owned())? {
            Record::Event(line) => {
                line.event().into_iter().for_each(|event| timeline.apply(line.seq, event))
            }
            // Subagents follow, and get their prompts from their parents.
            Record::End => break,
            _ => {}
        }
    }
    let prompt = |input: &Input| Prompt {
        display: input.display.clone(),
        output_schema: input.output_schema.clone(),
        cancel_on_disconnect: true,
        ..Prompt::new(uuid::Uuid::new_v4().to_string().into(), &input.text)
    };
    Ok(timeline.track().prompts().map(prompt).collect())
}
