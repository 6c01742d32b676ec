//! Parts of a query string that several routes share.

use rutter_runtime::Scope;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::error::{ApiError, ApiResult};

const MAX_PAGE_SIZE: usize = 1_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct InWorkspace {
    /// The id of a workspace to act on, in place of the client's folder.
    workspace: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Place {
    /// The id of a workspace, in place of the client's folder.
    pub workspace: Option<String>,
    /// A session, whose workspace and model then apply.
    pub session: Option<String>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Archived {
    False,
    True,
    All,
}

impl InWorkspace {
    pub fn scope(&self) -> Scope<'_> {
        scope(self.workspace.as_deref())
    }
}

impl Place {
    pub fn scope(&self) -> Scope<'_> {
        self.session.as_deref().map_or(scope(self.workspace.as_deref()), Scope::Session)
    }

    /// For a body that may name a workspace too.
    pub fn scope_or<'a>(&'a self, workspace: Option<&'a str>) -> Scope<'a> {
        workspace.map_or(self.scope(), Scope::Workspace)
    }
}

impl Archived {
    pub fn wanted(self) -> Option<bool> {
        match self {
            Self::False => Some(false),
            Self::True => Some(true),
            Self::All => None,
        }
    }
}

pub fn scope(workspace: Option<&str>) -> Scope<'_> {
    workspace.map_or(Scope::Client, Scope::Workspace)
}

/// A page size, within the cap.
pub fn page_size(requested: Option<usize>, default: usize) -> ApiResult<usize> {
    Some(requested.unwrap_or(default))
        .filter(|size| (1..=MAX_PAGE_SIZE).contains(size))
        .ok_or_else(|| ApiError::invalid(format!("limit must be from 1 to {MAX_PAGE_SIZE}")))
}
