//! A throw-away project, and a caller that does what the runtime does.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rutter_tools::{Action, Context, Job, Masker, Output, Prepared, Processes, Reaper};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub const KEY: &str = "sk-test-0123456789abcdef";

/// The workspace is `project/`, inside a folder that is also `HOME`.
pub struct Project {
    pub context: Context,
    pub home: PathBuf,
    _folder: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let workspace = home.join("project");
        fs::create_dir(&workspace).unwrap();
        let env = BTreeMap::from([
            ("HOME".to_owned(), home.display().to_string()),
            ("PATH".to_owned(), std::env::var("PATH").unwrap()),
            ("GIT_CONFIG_NOSYSTEM".to_owned(), "1".to_owned()),
        ]);
        let context = Context {
            umask: 0o022,
            cwd: workspace.clone(),
            workspace,
            env: Arc::new(env),
            known_files: Arc::default(),
            masker: Masker::new([KEY.to_owned()]),
            spill_folder: home.join("spill"),
            processes: Processes::new(Reaper::new()),
            sandbox: None,
            bench: None,
        };
        Self { context, home, _folder: folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.context.workspace.join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn link(&self, name: &str, destination: &str) {
        std::os::unix::fs::symlink(destination, self.path(name)).unwrap();
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.context.env).insert(name.to_owned(), value.to_owned());
    }

    pub fn prepare(&self, tool: &str, arguments: Value) -> Prepared {
        rutter_tools::prepare(tool, &arguments.to_string(), &self.context).unwrap()
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Output {
        let output = match rutter_tools::prepare(tool, &arguments.to_string(), &self.context) {
            Ok(prepared) => run(prepared).await,
            Err(text) => Output { text, is_error: true, ..Output::default() },
        };
        let versions = output.files.iter().map(|file| (file.path.clone(), file.sha256.clone()));
        Arc::make_mut(&mut self.context.known_files).extend(versions);
        output
    }

    pub async fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let output = self.call(tool, arguments).await;
        assert!(!output.is_error, "{}", output.text);
        output.text
    }

    pub async fn error(&mut self, tool: &str, arguments: Value) -> String {
        let output = self.call(tool, arguments).await;
        assert!(output.is_error, "{}", output.text);
        output.text
    }

    /// What a command that succeeds prints, without the notes after it.
    pub async fn shell(&mut self, command: &str) -> String {
        let text = self.ok("shell", json!({ "command": command })).await;
        text.rsplit_once("[exit code 0;")
            .or(text.rsplit_once("[running, pid "))
            .unwrap()
            .0
            .trim_end()
            .to_owned()
    }

    pub fn spill_file(&self) -> String {
        let entry = fs::read_dir(&self.context.spill_folder).unwrap().next().unwrap().unwrap();
        fs::read_to_string(entry.path()).unwrap()
    }
}

pub fn job(prepared: Prepared) -> Job {
    let Action::Run(job) = prepared.action else { panic!("not a job") };
    job
}

pub async fn run(prepared: Prepared) -> Output {
    job(prepared).run(Arc::new(|_| {}), CancellationToken::new()).await
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{}", rutter_core::text::clip_middle(text, 2000));
}

pub async fn until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}
