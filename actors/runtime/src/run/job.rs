//! Runs one call's job, with its output on the screens while it lasts.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rutter_core::artifact::Artifact;
use rutter_core::event::{Event, Outcome, ToolCompleted};
use rutter_core::message::Call;
use rutter_tools::{Job, PreparedImage, Progress};
use tokio_util::sync::CancellationToken;

use super::model::millis;
use crate::live::Pen;

pub struct Ran {
    pub result: ToolCompleted,
    /// Yet to be stored, and added to the result.
    pub images: Vec<PreparedImage>,
    /// The folder that a shell ended in.
    pub folder: Option<PathBuf>,
    /// To be logged after the result.
    pub facts: Vec<Event>,
    pub data: Option<serde_json::Value>,
}

pub async fn run(job: Job, call: &Call, label: &str, pen: Pen, cancel: &CancellationToken) -> Ran {
    let pen = Arc::new(pen);
    // A background child may keep the callback, and must not keep the text on screens.
    let weak_pen = Arc::downgrade(&pen);
    let progress =
        Arc::new(move |chunk: &str| weak_pen.upgrade().iter().for_each(|pen| pen.write(chunk)));
    run_telling(job, call, label, progress, cancel).await
}

pub async fn run_telling(
    job: Job,
    call: &Call,
    label: &str,
    progress: Progress,
    cancel: &CancellationToken,
) -> Ran {
    let began = Instant::now();
    let mut output = job.run(progress, cancel.clone()).await;
    let published = output.facts.iter_mut().filter_map(|fact| {
        if let Event::ArtifactPublished(one) = fact { Some(&mut one.artifact) } else { None }
    });
    for (index, artifact) in published.enumerate() {
        (artifact.id, artifact.call_id, artifact.tool) =
            (Artifact::id_for(&call.id, index), call.id.clone(), call.name.clone());
        let gap = if output.text.is_empty() { "" } else { "\n" };
        output.text += &format!(
            "{gap}[Published {}, which the user can see: {}]",
            artifact.id,
            artifact.describe()
        );
    }

    let outcome = match (output.is_error, cancel.is_cancelled()) {
        (false, _) => Outcome::Succeeded,
        (true, false) => Outcome::Failed,
        (true, true) => Outcome::Cancelled,
    };
    let result = ToolCompleted {
        duration_ms: millis(began.elapsed()),
        ui: output.ui,
        files: output.files,
        ..ToolCompleted::new(call, label, outcome, output.text)
    };
    Ran {
        result,
        images: output.images,
        folder: output.touched_folder,
        facts: output.facts,
        data: output.data,
    }
}
