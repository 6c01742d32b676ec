//! Projections for screens. Every front-end renders these, and none holds rules of its own.

mod change;
mod goal;
mod notice;
mod overview;
mod pending;
mod plan;
mod report;
mod run;
mod stats;
mod subagent;
mod summary;
mod task;
mod test_results;
mod trajectory;
mod transcript;

pub use change::{Change, Withdrawal};
pub use goal::{Goal, GoalWait};
pub use notice::{Card, Level, NoticeView};
pub use overview::{Overview, RunView, RunningCall};
pub use pending::{Approval, Interaction, Pending};
pub use report::{CommandReport, denial_reason};
pub use run::{RunPhase, RunStatus, RunSummary};
pub use stats::{DecisionCounts, Stats};
pub use subagent::Subagent;
pub use summary::{SessionSummary, Status};
pub use task::TaskView;
pub use test_results::{TestCase, TestResults, TestStatus};
pub use trajectory::{Category, TrajectoryRow};
pub use transcript::{ToolResult, TranscriptItem, TranscriptMessage};
