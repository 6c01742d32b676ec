//! `run` and `resume`: hand the host some work, then follow it or leave it.

use rutter_client::{Connection, SessionQuery};
use rutter_core::event::Delivery;
use rutter_core::id::SessionId;
use rutter_core::protocol::{AsGoal, Continue, Prompt, SessionPatch, Sharing, TokenBudget};
use rutter_tui::Opening;
use serde_json::json;

use super::follow::Job;
use super::{attached, interactive, proof, rerun};
use crate::args::{PromptArgs, ResumeArgs, RunArgs};
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::input::{self, Draft};
use crate::output;
use crate::signals::Signals;

pub async fn run(args: RunArgs, flags: &Flags) -> anyhow::Result<Exit> {
    if args.words.is_empty() && args.prompt.goal.is_none() {
        return rerun::whole(&args.prompt, flags).await;
    }
    check_detach(&args.prompt, flags)?;
    let criteria = proof::criteria(&args.prompt.proof)?;
    let draft = Draft::read(&args.words, &args.prompt)?;
    attached(flags, async |host| {
        let prompt = draft.upload(host).await?;
        let signals = Signals::listen()?;
        let job = Job::start_with(host, &flags.cwd()?, prompt, criteria).await?;
        let exit = hand_over(host, job, signals, &args.prompt, flags).await;
        // Only by now has a slow command before the pipe had time to write.
        if input::was_left_unread() {
            output::note(
                "warning: standard input was not read; add `-` to send it with the prompt",
            );
        }
        exit
    })
    .await
}

pub async fn resume(args: ResumeArgs, flags: &Flags) -> anyhow::Result<Exit> {
    check_detach(&args.prompt, flags)?;
    if flags.worktree {
        return Err(Usage(
            "a session stays in its folder; use `rutter fork ID --worktree`".to_owned(),
        )
        .into());
    }
    let (id, words) = match args.words.split_first().filter(|_| !args.last) {
        Some((id, words)) => (Some(id), words),
        None => (None, args.words.as_slice()),
    };
    let has_prompt = !words.is_empty()
        || args.prompt.goal.is_some()
        || !args.prompt.images.is_empty()
        || args.prompt.output_schema.is_some();
    let continues_goal = args.continue_goal || args.prompt.budget.is_some() && !has_prompt;
    if continues_goal && has_prompt {
        return Err(Usage("give a prompt or --continue-goal, not both".to_owned()).into());
    }
    if !has_prompt
        && !continues_goal
        && !args.prompt.detach
        && !args.prompt.proof.is_on
        && interactive::is_possible(flags)
    {
        let unnamed = if args.last { Opening::Latest } else { Opening::Picker };
        return interactive::open(id.cloned().map_or(unnamed, Opening::Session), flags).await;
    }
    if id.is_none() && !args.last {
        return Err(Usage("say which session; give its id, or --last".to_owned()).into());
    }
    let criteria = proof::criteria(&args.prompt.proof)?;
    let draft = has_prompt.then(|| Draft::read(words, &args.prompt)).transpose()?;
    attached(flags, async |host| {
        let session = match id {
            Some(id) => host.session(id).await?.session.id,
            None => latest_session(host, flags).await?,
        };
        // Before anything is changed, since it may be refused.
        let prompt = match draft {
            Some(draft) => Some(draft.upload(host).await?),
            None => None,
        };
        apply_agent_flag(host, session.as_str(), flags).await?;
        for criterion in criteria {
            host.set_criterion(session.as_str(), &criterion.into()).await?;
        }
        let signals = Signals::listen()?;
        let (receipt, request) = match prompt {
            Some(prompt) => {
                let delivery = if args.follow_up { Delivery::FollowUp } else { Delivery::Steer };
                let prompt = Prompt { delivery, ..prompt };
                (host.prompt(session.as_str(), &prompt).await?, Some(prompt.request_id))
            }
            None => {
                let token_budget = args.prompt.budget.clone().map(TokenBudget::Typed);
                let goal = continues_goal.then_some(AsGoal { token_budget });
                let request = Continue { cancel_on_disconnect: !args.prompt.detach, goal };
                (host.continue_session(session.as_str(), &request).await?, None)
            }
        };
        hand_over(
            host,
            Job { session, receipt, request, resumes_goal: continues_goal },
            signals,
            &args.prompt,
            flags,
        )
        .await
    })
    .await
}

/// The host gives `--agent` only to new sessions.
pub async fn apply_agent_flag(host: &Connection, id: &str, flags: &Flags) -> anyhow::Result<()> {
    if flags.agent.is_some() && flags.agent != host.session(id).await?.session.agent {
        let patch = SessionPatch { agent: flags.agent.clone(), ..SessionPatch::default() };
        host.update_session(id, &patch).await?;
    }
    Ok(())
}

async fn hand_over(
    host: &Connection,
    job: Job,
    signals: Signals,
    args: &PromptArgs,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    if !args.detach {
        let session = job.session.clone();
        let exit = job.follow(host, signals, flags).await?;
        return match args.proof.is_on {
            true => proof::conclude(host, &session, exit, flags).await,
            false => Ok(exit),
        };
    }
    match flags.json {
        true => output::json_line(
            &json!({"sessionId": job.session, "runId": job.receipt.run_id, "status": job.receipt.status}),
        )?,
        false => output::line(job.session.as_str())?,
    }
    Ok(Exit::Done)
}

pub async fn latest_session(host: &Connection, flags: &Flags) -> anyhow::Result<SessionId> {
    let cwd = flags.cwd()?;
    let latest = host
        .sessions(&SessionQuery { workspace: Some(&cwd), limit: Some(1), cursor: None })
        .await?
        .items
        .pop();
    let none = || {
        anyhow::anyhow!(
            "this project has no session yet; start one with `rutter run`, or see `rutter sessions list`"
        )
    };
    Ok(latest.ok_or_else(none)?.id)
}

fn check_detach(args: &PromptArgs, flags: &Flags) -> anyhow::Result<()> {
    if args.detach && flags.target()?.sharing == Sharing::Private {
        return Err(Usage(
            "a standalone host ends with this command, so it cannot keep a run; drop --detach"
                .to_owned(),
        )
        .into());
    }
    Ok(())
}
