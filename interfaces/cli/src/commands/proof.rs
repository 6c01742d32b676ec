//! Gathers a headless run's acceptance criteria, and ends the command by them.

use rutter_client::Host;
use rutter_core::id::SessionId;
use rutter_core::proof::{Criterion, ProofLedger, ProofOutcome, strictly};
use serde_json::{Value, json};

use crate::args::ProofArgs;
use crate::exit::{Exit, Usage};
use crate::flags::Flags;
use crate::{input, output};

/// Those of the file, then those of the flags.
pub fn criteria(args: &ProofArgs) -> Result<Vec<Criterion>, Usage> {
    let text = args.file.as_deref().map(input::read_text_file).transpose()?;
    let read = text.map(|text| parse(&text)).transpose().map_err(|error| {
        Usage(format!("--proof-file is not a JSON list of criteria ({error}); correct it"))
    })?;
    let all = read.into_iter().flatten().chain(args.criteria.iter().cloned());
    all.map(|criterion| criterion.checked().map_err(Usage)).collect()
}

/// A list, or an object with one under `criteria`, as an exported `proof.json` has.
fn parse(text: &str) -> serde_json::Result<Vec<Criterion>> {
    let mut list: Value = serde_json::from_str(text)?;
    if let Some(inner) = list.get_mut("criteria") {
        list = inner.take();
    }
    for criterion in list.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        criterion.entry("required").or_insert(true.into());
    }
    strictly(list)
}

/// A run that failed or was stopped keeps its own exit code.
pub async fn conclude(
    host: &Host,
    session: &SessionId,
    run: Exit,
    flags: &Flags,
) -> anyhow::Result<Exit> {
    if run == Exit::Cancelled {
        return Ok(run);
    }
    let ledger = host.proof(session.as_str()).await?;
    let exit = match (run, ledger.proof.outcome()) {
        (Exit::Done, ProofOutcome::Failed) => Exit::ProofFailed,
        (Exit::Done, ProofOutcome::Open) => Exit::ProofOpen,
        (Exit::Done, _) if ledger.proof.is_empty() => {
            output::note("there are no criteria, so nothing was checked; add one with --verify");
            Exit::ProofOpen
        }
        _ => run,
    };
    if flags.json {
        let (schema, code) = (ProofLedger::SCHEMA, exit as u8);
        output::json_line(
            &json!({"type": "proof_ledger", "schema": schema, "exitCode": code, "ledger": ledger}),
        )?;
    } else if !flags.quiet || exit != run {
        output::note(&format!("proof: {}", ledger.proof.summary.describe()));
        for state in &ledger.proof.criteria {
            let check = state.criterion.verifier.subject().map(|subject| format!(" [{subject}]"));
            let (mark, id, text) =
                (state.status.mark(), &state.criterion_id, &state.criterion.text);
            output::note(&format!(
                "  {mark} {id} {text}{} ({})",
                check.unwrap_or_default(),
                state.reason()
            ));
        }
    }
    Ok(exit)
}
