//! The settings of OpenTelemetry export.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct TelemetrySettings {
    /// Send runs, model calls and tool calls to an OpenTelemetry collector. No variable does this.
    pub enabled: bool,
    /// The collector's OTLP/HTTP address. By default, that of the OTEL_EXPORTER_OTLP variables.
    pub endpoint: Option<String>,
    /// Also send prompts, answers, tools' arguments and results, and the texts of errors.
    pub include_content: bool,
}
