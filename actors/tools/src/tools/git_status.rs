//! The branch and the changed files, without their content.

use rutter_core::permission::Access;
use rutter_core::tool::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::git::{self, Git, SKIP_SUBMODULE_FILES};
use crate::registry::Tool;
use crate::{Action, Context, Output, Prepared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GitStatus {}

impl Tool for GitStatus {
    const NAME: &str = "git_status";
    const DESCRIPTION: &str = "Show the git branch and the changed and untracked files.";
    const EFFECT: Effect = Effect::Read;

    fn prepare(self, context: &Context) -> Result<Prepared, String> {
        let (program, caveat) = (git::locate(context)?, git::submodule_caveat(context));
        Ok(Prepared {
            access: Access { reads: vec![context.workspace.clone()], ..Access::new(Self::EFFECT) },
            label: ".".to_owned(),
            preview: None,
            action: Action::run(context, move |context, _, cancel| async move {
                let git = Git::open(program, &context.cwd.clone(), context, cancel).await?;
                let status =
                    git.show(["status", "--short", "--branch", SKIP_SUBMODULE_FILES]).await?;
                let note = if status.lines().count() > 1 { "" } else { "[No changes.]" };
                Ok(Output::text(status + note + caveat))
            }),
        })
    }
}
