//! The flags that give a run acceptance criteria.

use std::path::PathBuf;

use clap::{ArgMatches, Args, Command, FromArgMatches};
use rutter_core::proof::{Criterion, Verifier};

/// Read by hand, since a `--verify` belongs to the `--criterion` just before it.
pub struct ProofArgs {
    pub criteria: Vec<Criterion>,
    pub file: Option<PathBuf>,
    /// Whether the criteria decide the exit code.
    pub is_on: bool,
}

#[derive(Args)]
struct ProofFlags {
    /// Something that must hold when the run ends. Exits with 10 if one fails, 11 if one is unchecked
    #[arg(long, value_name = "TEXT", help_heading = "Proof")]
    criterion: Vec<String>,
    /// The command that checks the --criterion before it. The model has to run it
    #[arg(long, value_name = "COMMAND", help_heading = "Proof")]
    verify: Vec<String>,
    /// Read criteria from a JSON file
    #[arg(long, value_name = "FILE", help_heading = "Proof")]
    proof_file: Option<PathBuf>,
    /// Report on the criteria that the session has already, and exit by them
    #[arg(long, help_heading = "Proof")]
    proof: bool,
}

impl FromArgMatches for ProofArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = ProofFlags::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let texts = places("criterion").zip(flags.criterion.into_iter().map(Given::Text));
        let commands = places("verify").zip(flags.verify.into_iter().map(Given::Command));
        let mut given: Vec<_> = texts.chain(commands).collect();
        given.sort_by_key(|(place, _)| *place);
        let mut criteria: Vec<Criterion> = Vec::new();
        let required =
            |text, verifier| Criterion { text, required: true, verifier, scope: Vec::new() };
        for (_, flag) in given {
            match (flag, criteria.last_mut().filter(|last| last.verifier == Verifier::Manual)) {
                (Given::Text(text), _) => criteria.push(required(text, Verifier::Manual)),
                (Given::Command(command), Some(last)) => last.verifier = Verifier::command(command),
                (Given::Command(command), None) => {
                    let verifier = Verifier::command(command);
                    let text = if verifier.is_about_file() {
                        "The data is as expected"
                    } else {
                        "The command succeeds"
                    };
                    criteria.push(required(text.to_owned(), verifier));
                }
            }
        }
        let is_on = flags.proof || !criteria.is_empty() || flags.proof_file.is_some();
        Ok(Self { criteria, file: flags.proof_file, is_on })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl Args for ProofArgs {
    fn augment_args(command: Command) -> Command {
        ProofFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        ProofFlags::augment_args_for_update(command)
    }
}

enum Given {
    Text(String),
    Command(String),
}
