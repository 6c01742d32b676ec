//! A program that Rutter talks to over its standard streams, such as an MCP server.

use std::process::Stdio;

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::environment::{self, find_program};
use super::family::Family;
use crate::Context;
use crate::job::unblock;

/// Dropping it kills the program and all that it has started, as does the host's death.
pub struct Service {
    pub child: Child,
    _family: Family,
}

impl Service {
    /// It runs in the context's folder, with the context's environment.
    pub async fn start(
        program: &str,
        args: &[String],
        context: &Context,
    ) -> Result<(Self, ChildStdin, ChildStdout, ChildStderr), String> {
        let (name, world) = (program.to_owned(), context.clone());
        let program = unblock(move || match name.contains('/') {
            true => Ok(world.cwd.join(name)),
            false => find_program(&name, &world.cwd, &world.env)
                .ok_or(format!("{name} is not in PATH; install it, or give its whole path")),
        });
        let mut command = environment::command(&program.await?, &context.cwd, context);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, _family) = Family::start(command, context).await?;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = streams.ok_or("its streams could not be opened")?;
        Ok((Self { child, _family }, input, output, errors))
    }
}
