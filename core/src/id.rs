//! Identifiers. Each is its own type, so that one cannot stand in for another.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use utoipa::ToSchema;

macro_rules! identifiers {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }
    )*};
}

identifiers! {
    /// A project folder, derived from its path.
    WorkspaceId,
    /// One conversation.
    SessionId,
    /// The work on one prompt.
    RunId,
    /// One HTTP request to a model.
    AttemptId,
    /// One tool call. Rutter numbers these itself, since providers repeat their ids.
    CallId,
    /// A background command: `bg_1`, `bg_2` and so on within its session.
    TaskId,
    /// An approval or a set of questions: `<sessionId>:<callId>`.
    AskId,
    /// Chosen by a client for each prompt, so that sending it again is harmless.
    RequestId,
    /// A plan and all its revisions, numbered within their session.
    PlanId,
    /// An acceptance criterion, numbered within its session.
    CriterionId,
    /// One check of a criterion, numbered within its session.
    EvidenceId,
    /// A memory. It follows from its place and its topic or, lacking one, its text.
    MemoryId,
    /// A file or a folder that a call published. It is named after the call.
    ArtifactId,
    /// A table's file. It follows from the content.
    DatasetId,
    /// A client attached to the host. It is never stored.
    ClientId,
    /// The endpoint, key and model that produced a reply, as a fingerprint.
    Origin,
    /// A SHA-256 hash in lower-case hexadecimal.
    Digest,
}

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(hex::encode(Sha256::digest(bytes)))
    }

    /// The first 64 bits: enough to tell apart one user's folders or endpoints.
    pub fn short(&self) -> &str {
        self.0.get(..16).unwrap_or(&self.0)
    }
}

impl AskId {
    pub fn new(session: &SessionId, call: &CallId) -> Self {
        Self(format!("{session}:{call}"))
    }

    pub fn session(&self) -> SessionId {
        self.0.split(':').next().unwrap_or_default().into()
    }
}
