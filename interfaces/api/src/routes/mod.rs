//! The routes. One list feeds both the server and the OpenAPI document, so they cannot differ.

mod agents;
mod archive;
mod artifacts;
mod asides;
mod branch;
mod commands;
mod contributions;
mod datasets;
mod events;
mod files;
mod gc;
mod goals;
mod history;
mod host;
mod mcp;
mod memory;
mod plans;
mod player;
mod plugins;
mod prompts;
mod proof;
mod providers;
mod query;
mod replay;
mod sessions;
mod settings;
mod skills;
mod subagents;
mod tasks;
mod workspaces;

use actix_web::web::{self, JsonConfig, PathConfig, QueryConfig, ServiceConfig};
use rutter_core::event::Event;
use rutter_core::memory::MemoryEvent;
use rutter_core::protocol::{ErrorBody, MAX_JSON_BYTES};
use rutter_core::refusal::ErrorCode;
use rutter_core::workspace::WorkspaceEvent;
use utoipa::OpenApi;
use utoipa::openapi::security::{ApiKey, ApiKeyValue, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};

use crate::error::{ApiError, ApiResult};

macro_rules! routes {
    ($($module:ident::$handler:ident),* $(,)?) => {
        #[derive(OpenApi)]
        #[openapi(
            info(title = "Rutter host API", description = "Served on the host's private Unix socket."),
            paths($($module::$handler),*),
            components(schemas(Event, WorkspaceEvent, MemoryEvent, ErrorBody)),
        )]
        struct Document;

        fn add_handlers(config: &mut ServiceConfig) {
            $(config.service($module::$handler);)*
        }
    };
}

routes![
    host::health,
    host::status,
    host::stop,
    host::attach,
    host::doctor,
    host::models,
    host::setup,
    host::document,
    workspaces::list_workspaces,
    workspaces::open_workspace,
    workspaces::update_workspace,
    workspaces::reload,
    workspaces::trust,
    workspaces::revoke_trust,
    files::find_files,
    files::tree,
    files::read_file,
    files::diff,
    sessions::list_sessions,
    sessions::create_session,
    sessions::get_session,
    sessions::update_session,
    sessions::delete_session,
    sessions::context,
    sessions::context_report,
    sessions::list_grants,
    sessions::revoke_grant,
    prompts::prompt,
    prompts::withdraw,
    prompts::continue_session,
    prompts::compact,
    prompts::run_shell,
    prompts::cancel,
    prompts::list_approvals,
    prompts::approve,
    prompts::answer,
    prompts::put_blob,
    prompts::get_blob,
    plans::list_plans,
    plans::decide_plan,
    plans::export_plan,
    proof::get_proof,
    proof::set_criterion,
    proof::remove_criterion,
    proof::judge_criterion,
    proof::set_criterion_aside,
    proof::export_proof,
    agents::list_agents,
    agents::list_definitions,
    agents::list_templates,
    agents::agent_models,
    agents::draft_agent,
    agents::create_agent,
    agents::get_agent,
    agents::update_agent,
    agents::delete_agent,
    skills::list_skills,
    skills::validate_skills,
    skills::draft_skill,
    skills::save_skill,
    skills::draft_workspace_skill,
    skills::save_workspace_skill,
    skills::switch_skill,
    mcp::list_servers,
    mcp::check_servers,
    mcp::give_consent,
    mcp::withdraw_consent,
    mcp::add_server,
    mcp::change_server,
    mcp::remove_server,
    mcp::login,
    mcp::logout,
    mcp::search_catalog,
    mcp::sync_catalog,
    mcp::install_server,
    plugins::list_plugins,
    plugins::check_plugins,
    plugins::inspect_plugin,
    plugins::upload_plugin,
    plugins::install_plugin,
    plugins::discard_plugin,
    plugins::new_plugin,
    plugins::switch_plugin,
    plugins::set_plugin_option,
    plugins::remove_plugin,
    plugins::list_catalogs,
    plugins::add_catalog,
    plugins::refresh_catalogs,
    plugins::remove_catalog,
    contributions::session_view,
    contributions::workspace_view,
    contributions::app_action,
    contributions::sign_in,
    contributions::sign_out,
    contributions::app_file,
    memory::list_memories,
    memory::save_memory,
    memory::get_memory,
    memory::pin_memory,
    memory::forget_memory,
    memory::session_memory,
    artifacts::list_artifacts,
    artifacts::get_artifact,
    artifacts::artifact_file,
    artifacts::download_artifact,
    artifacts::export_artifact,
    artifacts::rerun_artifact,
    artifacts::delete_artifact,
    artifacts::list_scratch,
    artifacts::scratch_file,
    artifacts::empty_scratch,
    artifacts::engines,
    datasets::upload_dataset,
    datasets::get_dataset,
    datasets::dataset_rows,
    datasets::list_datasets,
    goals::get_goal,
    goals::set_goal,
    goals::edit_goal,
    goals::clear_goal,
    goals::pause_goal,
    goals::resume_goal,
    goals::override_goal,
    goals::hold_goal,
    subagents::list_subagents,
    subagents::background_subagents,
    subagents::stop_subagent,
    subagents::resume_subagent,
    subagents::merge_subagent,
    subagents::discard_subagent,
    commands::changelog,
    commands::list_commands,
    commands::command_arguments,
    commands::run_command,
    commands::run_session_command,
    asides::list_asides,
    asides::ask_aside,
    asides::cancel_aside,
    tasks::list_tasks,
    tasks::task_output,
    tasks::stop_task,
    settings::outlook,
    settings::list_settings,
    settings::settings_files,
    settings::change_setting,
    providers::list_providers,
    providers::check_profile,
    providers::save_profile,
    providers::remove_profile,
    providers::save_credentials,
    providers::delete_credentials,
    providers::activate_profile,
    providers::session_models,
    events::follow,
    events::list_events,
    events::list_messages,
    archive::export,
    archive::export_all,
    archive::import,
    gc::collect,
    branch::fork,
    branch::family,
    branch::rewind,
    branch::rewind_points,
    player::moment,
    player::timing,
    player::changes,
    player::session_diff,
    player::compare,
    replay::list_requests,
    replay::get_request,
    replay::get_request_body,
    replay::verify,
    history::search,
    history::trajectory,
    history::list_runs,
];

pub fn configure(config: &mut ServiceConfig) {
    config
        .app_data(
            JsonConfig::default()
                .limit(MAX_JSON_BYTES)
                .error_handler(|error, _| ApiError::from(error).into()),
        )
        .app_data(QueryConfig::default().error_handler(|error, _| ApiError::invalid(error).into()))
        .app_data(PathConfig::default().error_handler(|error, _| ApiError::invalid(error).into()))
        .default_service(web::to(no_such_route));
    add_handlers(config);
}

/// The OpenAPI document, built only when it is asked for.
pub fn openapi() -> utoipa::openapi::OpenApi {
    let mut document = Document::openapi();
    let header =
        ApiKeyValue::with_description("Rutter-Client", "The id that `POST /api/clients` gave.");
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("client", SecurityScheme::ApiKey(ApiKey::Header(header)));
    let body = Content::new(Some(Ref::from_schema_name("ErrorBody")));
    let refusal = ResponseBuilder::new()
        .description("A refusal or a failure")
        .content("application/json", body)
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete]
                .into_iter()
                .flatten()
        {
            operation.responses.responses.insert("default".to_owned(), refusal.clone().into());
        }
    }
    document
}

async fn no_such_route() -> ApiResult<String> {
    Err(ApiError::new(
        ErrorCode::NotFound,
        "this host has no such route; /api/openapi.json lists them",
    ))
}
