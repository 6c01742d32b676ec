//! Events about artifacts and datasets. Their bytes are blobs that may expire.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::artifact::{Artifact, Recipe};
use crate::dataset::Dataset;
use crate::id::ArtifactId;

/// It follows the result of its call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ArtifactPublished {
    pub artifact: Artifact,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Recipe>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ArtifactDeleted {
    pub id: ArtifactId,
}

/// The user attached a file of tables, or a call read one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DatasetAdded(pub Dataset);
