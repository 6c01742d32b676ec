//! The Agent Client Protocol, for editors: one more interactive client of the host.
//!
//! It keeps nothing that the log does not. What an editor is shown follows the session's event
//! stream, whichever screen caused it, and what it is asked follows the session's pending asks.

mod agent;
mod choices;
mod commands;
mod editor;
mod error;
mod hosts;
mod prompt;
mod questions;
mod session;
mod show;

use std::sync::Arc;

use agent_client_protocol::v1::schema::{CancelNotification, ClientRequest};
use agent_client_protocol::{ByteStreams, Error, on_receive_notification, on_receive_request};
use rutter_client::{Identity, Target};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

use agent::Agent;
use hosts::Hosts;

/// Serves one editor on standard input and output, until it hangs up. Each of its sessions
/// attaches as `identity`, in the session's own folder.
pub async fn serve(target: Target, identity: Identity) -> Result<(), Error> {
    let agent = Arc::new(Agent::new(Hosts::new(target, identity)));
    let stdio = ByteStreams::new(tokio::io::stdout().compat_write(), tokio::io::stdin().compat());
    let served = agent_client_protocol::Agent
        .v1()
        .name("rutter")
        .on_receive_request(
            async |request: ClientRequest, responder, connection| {
                agent.take(request, responder, connection)
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async |cancel: CancelNotification, _| {
                agent.cancel(&cancel.session_id);
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(stdio)
        .await;
    agent.leave().await;
    served
}
