//! Errors as an editor gets them: one line for the user, and Rutter's own code in `data`.

use agent_client_protocol::{Error, ErrorCode as RpcCode};
use rutter_core::event::RunFailed;
use rutter_core::refusal::{ErrorCode, Refusal};
use serde_json::json;

/// Whatever goes wrong here is the host's refusal, or is worded like one.
pub type Result<T> = std::result::Result<T, rutter_client::Error>;

pub fn invalid(message: impl Into<String>) -> rutter_client::Error {
    Refusal::invalid(message).into()
}

/// A missing key is no `AUTH_REQUIRED`: editors would hide the message behind a sign-in, and
/// Rutter has none to offer.
pub fn for_editor(error: rutter_client::Error) -> Error {
    let code = match error.code() {
        Some(ErrorCode::NotFound | ErrorCode::WorkspaceMissing) => RpcCode::RESOURCE_NOT_FOUND,
        Some(
            ErrorCode::ValidationFailed
            | ErrorCode::UnknownCommand
            | ErrorCode::PayloadTooLarge
            | ErrorCode::UnsupportedMediaType,
        ) => RpcCode::INVALID_PARAMS,
        _ => RpcCode::INTERNAL_ERROR,
    };
    Error::new(code, error.to_string()).data(error.code().map(|code| json!({"code": code})))
}

pub fn of_run(failure: &RunFailed) -> Error {
    Error::new(RpcCode::INTERNAL_ERROR, &failure.error).data(json!({"code": failure.code}))
}
