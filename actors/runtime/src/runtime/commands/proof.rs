//! `/proof`: lists the acceptance criteria, and changes them.

use std::sync::Arc;

use rutter_core::event::Judgement;
use rutter_core::id::CriterionId;
use rutter_core::proof::{Criterion, Verifier};
use rutter_core::protocol::{CriterionPatch, JudgeCriterion};
use rutter_core::refusal::Refusal;
use rutter_core::session::ProofCommand;

use crate::client::Client;
use crate::runtime::Runtime;

const NONE: &str =
    "This session has no acceptance criteria. Add one with `/proof add TEXT -- COMMAND`.";
const USAGE: &str = "/proof takes add TEXT [-- COMMAND], or one of edit, require, optional, accept, \
    reject, na, reopen and remove with a criterion's id";

impl Runtime {
    pub(super) async fn proof_command(
        &self,
        client: &Arc<Client>,
        id: &str,
        args: &str,
    ) -> Result<String, Refusal> {
        let (verb, rest) = first_word(args);
        let (criterion, words) = first_word(rest);
        let (criterion, words) = (CriterionId::from(criterion.to_lowercase()), words.to_owned());
        let edit =
            CriterionPatch { criterion_id: Some(criterion.clone()), ..CriterionPatch::default() };
        let judge = |judgement| {
            let judged = JudgeCriterion { judgement, reason: Some(words.clone()) };
            self.change_proof(client, id, ProofCommand::Judge(criterion.clone(), judged))
        };
        let set = |patch| self.set_criterion(client, id, patch);
        let ledger = match verb.to_lowercase().as_str() {
            "" => self.proof(Some(client), id).await?,
            _ if rest.is_empty() => return Err(Refusal::invalid(USAGE)),
            "add" => set(parse(rest)?.into()).await?,
            "edit" => {
                let Criterion { text, verifier, .. } = parse(&words)?;
                let text = Some(text).filter(|_| !words.starts_with("-- "));
                let criteria = self.proof(None, id).await?.proof.criteria;
                let before = criteria.into_iter().find(|state| state.criterion_id == criterion);
                let changed = before.zip(verifier.subject());
                let verifier = changed.map(|(state, command)| {
                    state.criterion.verifier.with_command(command.to_owned())
                });
                set(CriterionPatch { text, verifier, ..edit }).await?
            }
            "require" => set(CriterionPatch { required: Some(true), ..edit }).await?,
            "optional" => set(CriterionPatch { required: Some(false), ..edit }).await?,
            "accept" => judge(Judgement::Accept).await?,
            "reject" => judge(Judgement::Reject).await?,
            "na" => judge(Judgement::NotApplicable).await?,
            "reopen" => judge(Judgement::Reopen).await?,
            "remove" => {
                self.change_proof(client, id, ProofCommand::Remove(criterion.clone())).await?
            }
            _ => return Err(Refusal::invalid(USAGE)),
        };
        Ok(if ledger.proof.is_empty() { NONE.to_owned() } else { ledger.proof.report() })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn parse(line: &str) -> Result<Criterion, Refusal> {
    let (text, verifier) = match format!(" {line} ").split_once(" -- ") {
        Some((_, command)) if command.trim().is_empty() => {
            return Err(Refusal::invalid("give the command after `--`, or leave `--` out"));
        }
        Some((text, command)) => {
            let command = unquoted(command.trim());
            let text = if text.trim().is_empty() { command } else { text };
            (text.to_owned(), Verifier::command(command))
        }
        None => (line.to_owned(), Verifier::Manual),
    };
    Ok(Criterion { text, required: true, verifier, scope: Vec::new() })
}

/// With its quotes, it would never be the command that the model runs.
fn unquoted(command: &str) -> &str {
    let inside = |quote: char| {
        command.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote))
    };
    ['`', '"', '\''].into_iter().find_map(inside).unwrap_or(command)
}
