//! The desktop's dialog that picks a folder.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rutter_client::has_desktop;
use rutter_core::refusal::ErrorCode;
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::error::{ApiError, ApiResult};

const TITLE: &str = "Open a project in Rutter";

pub struct FolderDialog {
    kind: Kind,
    program: PathBuf,
    /// Locked while a dialog is open.
    turn: Mutex<()>,
}

#[derive(Clone, Copy)]
enum Kind {
    Zenity,
    Kdialog,
    Yad,
    Osascript,
}

impl FolderDialog {
    pub fn find() -> Option<Self> {
        if !has_desktop() || env::var_os("RUTTER_NATIVE_PICKER").is_some_and(|value| value == "0") {
            return None;
        }
        let programs: &[_] = match cfg!(target_os = "macos") {
            true => &[("osascript", Kind::Osascript)],
            false => &[("zenity", Kind::Zenity), ("kdialog", Kind::Kdialog), ("yad", Kind::Yad)],
        };
        programs.iter().find_map(|&(name, kind)| {
            Some(Self { kind, program: which::which(name).ok()?, turn: Mutex::default() })
        })
    }

    /// `None` if the user cancels. `start` is absolute, so it cannot pass for an option.
    /// Dropping the future closes the dialog.
    pub async fn pick(&self, start: &Path) -> ApiResult<Option<String>> {
        let _turn = self.turn.try_lock().map_err(|_| {
            let message = "a folder dialog is already open; choose a folder there, or close it";
            ApiError::new(ErrorCode::SessionBusy, message)
        })?;
        let failed = |problem: &dyn std::fmt::Display| {
            let program = self.program.display();
            ApiError::new(
                ErrorCode::Internal,
                format!("{program} failed ({problem}); type the path"),
            )
        };
        let mut command = Command::new(&self.program);
        command.args(self.kind.arguments(start)).stdin(Stdio::null()).kill_on_drop(true);
        let output = command.output().await.map_err(|error| failed(&error))?;
        match output.status.code() {
            Some(0) => {}
            // yad gives 252 for Escape.
            Some(1 | 252) => return Ok(None),
            _ => return Err(failed(&output.status)),
        }
        let text = String::from_utf8(output.stdout).map_err(|error| failed(&error))?;
        let path = text.strip_suffix('\n').unwrap_or(&text);
        Ok((!path.is_empty()).then(|| path.to_owned()))
    }
}

impl Kind {
    fn arguments(self, start: &Path) -> Vec<OsString> {
        // The closing slash opens the folder, rather than selecting it in its parent.
        let filename = OsString::from_iter(["--filename=".as_ref(), start.join("").as_os_str()]);
        let (fixed, last): (&[&str], _) = match self {
            Self::Zenity => (&["--file-selection", "--directory", "--title", TITLE], filename),
            Self::Yad => (&["--file", "--directory", "--title", TITLE], filename),
            Self::Kdialog => (&["--title", TITLE, "--getexistingdirectory"], start.into()),
            Self::Osascript => (&["-e", APPLE_SCRIPT, TITLE], start.into()),
        };
        fixed.iter().map(OsString::from).chain([last]).collect()
    }
}

const APPLE_SCRIPT: &str = "\
on run argv
    set place to POSIX file (item 2 of argv) as alias
    activate
    POSIX path of (choose folder with prompt (item 1 of argv) default location place)
end run";
