//! Judges one tool call against a policy.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::command_line::CommandLine;
use super::rule::{Match, wildcard_matches};
use super::{Access, Confinement, Grant, Policy, Rule, SandboxMode, is_secret_file};
use crate::tool::Effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Allow,
    Ask(Concern),
    /// With the text for the model and the user.
    Deny(String),
}

/// Why a call needs approval.
#[derive(Clone, Debug, PartialEq)]
pub struct Concern {
    pub kind: ApprovalKind,
    pub reason: String,
    /// How to allow such calls from the start, for a run that cannot ask.
    pub remedy: String,
    /// What would settle this concern for the whole session.
    pub grant: Option<Grant>,
    /// Narrower grants for a command, by its prefix.
    pub prefix_grants: Vec<Grant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalKind {
    Effect,
    Directory,
    SecretFile,
    /// The call would leave the sandbox.
    Sandbox,
    /// A page on this machine or a private network.
    PrivateAddress,
    /// From a newer version.
    #[serde(other)]
    Unknown,
}

impl Policy {
    /// `is_folder` says which paths are folders, to be approved themselves rather than by their parent.
    pub fn judge(&self, access: &Access, is_folder: impl Fn(&Path) -> bool) -> Verdict {
        if let Some(denial) = self.denial(access).or_else(|| self.agent_denial(access)) {
            return Verdict::Deny(denial);
        }
        let concern = match (access.confinement, &access.command) {
            (Some(Confinement::Outside), _) => Some(leaves_sandbox(access)),
            // What it may touch is for the operating system to say.
            (Some(_), Some(command)) if self.sandbox == SandboxMode::On => self.doubt(command),
            (Some(_), None) if self.sandbox == SandboxMode::On => {
                self.outside_directory(access, is_folder).or_else(|| self.secret_file(access))
            }
            _ => self
                .outside_directory(access, is_folder)
                .or_else(|| self.secret_file(access))
                .or_else(|| self.effect(access))
                .or_else(|| self.writes(access)),
        };
        let concern = match concern {
            Some(graver) if graver.kind != ApprovalKind::Effect => Some(graver),
            usual => self.agent_concern(access).or(usual),
        };
        match concern {
            None => Verdict::Allow,
            Some(concern) if self.client.can_ask() => Verdict::Ask(concern),
            Some(Concern { reason, remedy, .. }) => Verdict::Deny(format!(
                "Denied: {reason}, and this run has nobody to ask. The user can allow it {remedy}."
            )),
        }
    }

    fn denial(&self, access: &Access) -> Option<String> {
        if self.read_only && !matches!(access.effect, Effect::Read | Effect::Internal) {
            return Some("Denied: this run is read-only. Describe the change instead.".to_owned());
        }
        let rule = self.deny_rule(access.command.as_ref()?, Match::Yes)?;
        Some(format!("Denied by the user's rule against `{rule}`. Do not try to get around it."))
    }

    fn deny_rule(&self, command: &CommandLine, certainty: Match) -> Option<&Rule> {
        self.deny.iter().find(|rule| rule.denies_any(command) >= certainty)
    }

    fn outside_directory(
        &self,
        access: &Access,
        is_folder: impl Fn(&Path) -> bool,
    ) -> Option<Concern> {
        let is_inside =
            |path: &PathBuf| self.directories.iter().any(|folder| path.starts_with(folder));
        let path = access.paths().find(|path| !is_inside(path))?;
        let folder = if is_folder(path) { path } else { path.parent().unwrap_or(path) };
        Some(Concern {
            kind: ApprovalKind::Directory,
            reason: format!("{} is outside the workspace", path.display()),
            remedy: format!("with --add-dir {}", folder.display()),
            grant: Some(Grant::Directory { path: folder.to_owned() }),
            prefix_grants: Vec::new(),
        })
    }

    fn secret_file(&self, access: &Access) -> Option<Concern> {
        // With commands allowed wholesale, asking about the few that name a file would mislead.
        let command = access.command.iter().filter(|_| !self.allowed.contains(&Effect::Process));
        let named = command.flat_map(|command| {
            let words = command.parts.iter().flat_map(|part| part.words.iter().flatten());
            words.map(Path::new).chain(command.inputs.iter().map(PathBuf::as_path))
        });
        let mut paths = access.reads.iter().map(PathBuf::as_path).chain(named);
        let path = paths.find(|path| is_secret_file(path) && !self.allows_secret(path))?;
        Some(Concern {
            kind: ApprovalKind::SecretFile,
            reason: format!("{} may hold secrets", path.display()),
            remedy: "by naming the file in permissions.allowSecretFiles".to_owned(),
            grant: Some(Grant::SecretFile { path: path.to_owned() }),
            prefix_grants: Vec::new(),
        })
    }

    fn allows_secret(&self, path: &Path) -> bool {
        let (whole, name) = (path.to_string_lossy(), path.file_name().unwrap_or_default());
        self.allow_secret_files.iter().any(|pattern| {
            wildcard_matches(pattern, &whole) || wildcard_matches(pattern, &name.to_string_lossy())
        })
    }

    fn effect(&self, access: &Access) -> Option<Concern> {
        if let Some(remote) = &access.remote {
            return self.remote_concern(remote);
        }
        match (&access.command, access.effect) {
            (Some(command), _) => self.command(command),
            (None, Effect::Read | Effect::Internal) => None,
            (None, Effect::Write) => self.unless_allowed(Effect::Write, "it changes a file"),
            (None, Effect::Process) => self.unless_allowed(Effect::Process, "it runs a program"),
            (None, Effect::External) => {
                self.unless_allowed(Effect::External, "it uses the network")
            }
        }
    }

    /// A deny rule that the command may or may not break.
    fn doubt(&self, command: &CommandLine) -> Option<Concern> {
        let rule = match &command.unclear {
            Some(_) => self.deny.first(),
            None => self.deny_rule(command, Match::Maybe),
        }?;
        let why = command.unclear.as_deref().unwrap_or("some of its words are computed");
        Some(Concern {
            kind: ApprovalKind::Effect,
            reason: format!("the command cannot be checked against `{rule}` because {why}"),
            remedy: "by removing the deny rule, or you can write the command plainly".to_owned(),
            grant: None,
            prefix_grants: Vec::new(),
        })
    }

    fn command(&self, command: &CommandLine) -> Option<Concern> {
        if let Some(doubt) = self.doubt(command) {
            return Some(doubt);
        }
        let is_allowed = |part| self.allow.iter().any(|rule| rule.allows(part));
        let reason = match (&command.unclear, command.parts.iter().find(|part| !is_allowed(part))) {
            (None, None) if !command.parts.is_empty() && !command.writes_unknown_file => {
                return None;
            }
            _ if self.allow.is_empty() => "it runs a command".to_owned(),
            (Some(why), _) => format!("the command cannot be checked because {why}"),
            (None, Some(part)) => {
                let words: Vec<&str> =
                    part.words.iter().map_while(Option::as_deref).take(2).collect();
                format!("no rule allows `{}`", words.join(" "))
            }
            (None, None) => "what the command writes cannot be checked".to_owned(),
        };
        let prefix_grants = Rule::suggest(command).into_iter().map(|rule| Grant::Command { rule });
        let concern = self.unless_allowed(Effect::Process, &reason)?;
        Some(Concern { prefix_grants: prefix_grants.collect(), ..concern })
    }

    fn writes(&self, access: &Access) -> Option<Concern> {
        // Git runs what its hooks and configuration say, so writing there is as good as a command.
        let in_git = access.writes.iter().any(|path| path.iter().any(|name| name == ".git"));
        let unknown = access.command.as_ref().is_some_and(|command| command.writes_unknown_file);
        let needs =
            |applies: bool, effect, reason| self.unless_allowed(effect, reason).filter(|_| applies);
        needs(unknown || !access.writes.is_empty(), Effect::Write, "it redirects output to a file")
            .or_else(|| needs(in_git, Effect::Process, "it writes inside .git"))
    }

    fn unless_allowed(&self, effect: Effect, reason: &str) -> Option<Concern> {
        let remedy = match effect {
            Effect::Write => "with --allow-write",
            Effect::Process => "with --allow-process, or --allow RULE for some commands",
            Effect::External => "with --allow-external",
            Effect::Read | Effect::Internal => return None,
        };
        (!self.allowed.contains(&effect)).then(|| Concern {
            kind: ApprovalKind::Effect,
            reason: reason.to_owned(),
            remedy: remedy.to_owned(),
            grant: Some(Grant::Effect { effect }),
            prefix_grants: Vec::new(),
        })
    }
}

/// No flag, rule or grant settles this: it is asked each time.
fn leaves_sandbox(access: &Access) -> Concern {
    let (reason, remedy) = match access.command {
        Some(_) => (
            "it would run outside the sandbox, with all the user's rights",
            "by widening the sandbox with sandbox.additionalWritableRoots or sandbox.network",
        ),
        None => ("the sandbox protects that path", "in an interactive session"),
    };
    Concern {
        kind: ApprovalKind::Sandbox,
        reason: reason.to_owned(),
        remedy: remedy.to_owned(),
        grant: None,
        prefix_grants: Vec::new(),
    }
}
