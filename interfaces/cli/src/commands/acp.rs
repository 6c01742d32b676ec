//! `rutter acp`. Stdout holds the protocol alone.

use std::io::{self, IsTerminal};

use rutter_core::permission::ClientKind;

use crate::exit::Exit;
use crate::flags::Flags;
use crate::output;

pub async fn serve(flags: &Flags) -> anyhow::Result<Exit> {
    if io::stdin().is_terminal() {
        output::note("This command is for an editor to start, as its agent. Ctrl+D leaves.");
    }
    let served = rutter_acp::serve(flags.target()?, flags.identity(ClientKind::Interactive)?).await;
    served.map(|()| Exit::Done).map_err(|error| {
        anyhow::anyhow!("the connection to the editor broke ({error}); start the agent again")
    })
}
