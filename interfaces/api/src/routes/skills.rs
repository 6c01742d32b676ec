//! Routes for skills and the Skill Builder.

use actix_web::web::{Data, Path, Query};
use actix_web::{HttpResponse, get, patch, post};
use rutter_core::protocol::{
    DraftSkill, SaveSkill, SkillDraft, SkillList, SkillReport, SkillSaved, SwitchSkill,
    ValidateSkills,
};
use rutter_runtime::Scope;

use super::query::Place;
use crate::clients::Caller;
use crate::error::ApiResult;
use crate::json::Json;
use crate::state::Host;

/// Every skill that a run would find.
#[utoipa::path(params(Place), responses((status = 200, body = SkillList)), security(("client" = [])))]
#[get("/api/skills")]
pub async fn list_skills(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
) -> ApiResult<Json<SkillList>> {
    Ok(Json(host.runtime.skills(&caller, place.scope()).await?))
}

/// Turns a skill on or off, in the user's configuration.
#[utoipa::path(params(Place), responses((status = 200, body = SkillList)), security(("client" = [])))]
#[patch("/api/skills/{id}")]
pub async fn switch_skill(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    id: Path<String>,
    Json(request): Json<SwitchSkill>,
) -> ApiResult<Json<SkillList>> {
    Ok(Json(
        host.runtime
            .switch_skill(
                &caller,
                place.scope_or(request.workspace.as_deref()),
                &id,
                request.enabled,
            )
            .await?,
    ))
}

/// Holds skills to the Agent Skills specification.
#[utoipa::path(params(Place), responses((status = 200, body = SkillReport)), security(("client" = [])))]
#[post("/api/skills/validate")]
pub async fn validate_skills(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<ValidateSkills>,
) -> ApiResult<Json<SkillReport>> {
    Ok(Json(host.runtime.validate_skills(&caller, place.scope(), request).await?))
}

/// Has the model write or revise a skill, and saves nothing. Hanging up cancels it.
#[utoipa::path(params(Place), responses((status = 200, body = SkillDraft)), security(("client" = [])))]
#[post("/api/skills/draft")]
pub async fn draft_skill(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<DraftSkill>,
) -> ApiResult<Json<SkillDraft>> {
    Ok(Json(host.runtime.draft_skill(&caller, place.scope(), request).await?))
}

/// Saves a skill in `.agents/skills`.
#[utoipa::path(params(Place), responses((status = 201, body = SkillSaved)), security(("client" = [])))]
#[post("/api/skills")]
pub async fn save_skill(
    host: Data<Host>,
    caller: Caller,
    place: Query<Place>,
    Json(request): Json<SaveSkill>,
) -> ApiResult<HttpResponse> {
    Ok(HttpResponse::Created()
        .json(host.runtime.save_skill(&caller, place.scope(), request).await?))
}

/// The same as `POST /api/skills/draft`, for a workspace.
#[utoipa::path(responses((status = 200, body = SkillDraft)), security(("client" = [])))]
#[post("/api/workspaces/{wid}/skills/draft")]
pub async fn draft_workspace_skill(
    host: Data<Host>,
    caller: Caller,
    wid: Path<String>,
    Json(request): Json<DraftSkill>,
) -> ApiResult<Json<SkillDraft>> {
    Ok(Json(host.runtime.draft_skill(&caller, Scope::Workspace(&wid), request).await?))
}

/// The same as `POST /api/skills`, for a workspace.
#[utoipa::path(responses((status = 201, body = SkillSaved)), security(("client" = [])))]
#[post("/api/workspaces/{wid}/skills")]
pub async fn save_workspace_skill(
    host: Data<Host>,
    caller: Caller,
    wid: Path<String>,
    Json(request): Json<SaveSkill>,
) -> ApiResult<HttpResponse> {
    Ok(HttpResponse::Created()
        .json(host.runtime.save_skill(&caller, Scope::Workspace(&wid), request).await?))
}
