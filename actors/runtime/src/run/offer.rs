//! Which tools apply to a run. One that does not is neither offered nor callable.

use rutter_core::permission::Policy;
use rutter_core::protocol::PLAN_AGENT;
use rutter_core::session::Session;
use rutter_mcp::NamedTool;
use rutter_resources::config::Config;

use super::toolbox::Toolbox;
use crate::world::World;

/// All that decides it. Any change in the outcome starts a new prefix.
pub struct Situation<'a> {
    pub session: &'a Session,
    pub world: &'a World,
    pub policy: &'a Policy,
    pub toolbox: &'a Toolbox,
}

impl Situation<'_> {
    /// What to tell a model that calls this tool all the same. `None` if the tool applies.
    pub fn objection_to(&self, tool: &str) -> Option<String> {
        let Self { session, world, policy, toolbox } = self;
        let served = toolbox.served(tool);
        let names = served.map_or_else(|| vec![tool.to_owned()], NamedTool::names);
        // An agent's list of tools must not leave it unable to end a goal, or to find those on the list.
        let is_exempt = tool.ends_with("_goal") && served.is_none() || tool == "tool_search";
        if let Some(agent) = policy.agent_without_any(&names).filter(|_| !is_exempt) {
            return Some(format!("Denied: the {agent} agent does not have this tool."));
        }
        let starts_no_tasks = policy.read_only || world.config.tasks.max_per_session == 0;
        let depth = session.overview.session.ancestors().len();
        match tool {
            // Nothing would show such a task to the user, or hear of its end.
            "bg_run" | "bg_list" | "bg_output" | "bg_stop" if depth > 0 => {
                Some("Denied: a subagent has no background tasks. Use shell.".to_owned())
            }
            "bg_run" if world.config.tasks.max_per_session == 0 => {
                Some("Denied: background tasks are turned off. Use shell.".to_owned())
            }
            "bg_stop" if policy.read_only => Some("Denied: this run is read-only.".to_owned()),
            "bg_list" | "bg_output" | "bg_stop"
                if starts_no_tasks && session.overview.tasks.is_empty() =>
            {
                Some("This session has no background tasks.".to_owned())
            }
            "exit_plan" if depth > 0 || !self.hands_over_plans() => {
                Some("There is no plan to hand over here. Put it in your answer.".to_owned())
            }
            "get_goal" | "update_goal" => {
                let is_pursued =
                    session.overview.goal.as_ref().is_some_and(|goal| goal.is_pursued());
                (!is_pursued).then(|| "No goal is active.".to_owned())
            }
            _ if rutter_tools::is_delegation(tool)
                && depth >= world.config.builtin_plugins.subagents.max_depth =>
            {
                Some("Denied: you can have no subagents here. Do it yourself.".to_owned())
            }
            "skill_load" | "skill_search" if toolbox.skills().next().is_none() => {
                Some("There are no skills.".to_owned())
            }
            "skill_resource" if !toolbox.has_skills() => Some("There are no skills.".to_owned()),
            "list_mcp_resources" | "read_mcp_resource"
                if policy.read_only
                    || toolbox.servers.iter().all(|(_, offer)| offer.resources.is_empty()) =>
            {
                Some("No MCP server has resources for this run.".to_owned())
            }
            _ if tool.starts_with("memory_") && !world.config.builtin_plugins.memory.enabled => {
                Some("Denied: memory is turned off.".to_owned())
            }
            "memory_save" | "memory_pin" | "memory_forget"
                if depth > 0 || policy.read_only || world.endpoint.provider().is_none() =>
            {
                Some("Denied: this run may only read memories.".to_owned())
            }
            "python_run" | "python_install" | "browser_check" | "artifact_export"
                if policy.read_only =>
            {
                Some("Denied: this run is read-only.".to_owned())
            }
            "python_run" | "python_install" | "browser_check" | "js_run" | "forge_guide"
                if !is_switched_on(tool, &world.config) =>
            {
                Some("Denied: this tool is turned off in the settings.".to_owned())
            }
            "task_merge" if !session.has_had_worktrees() => {
                Some("No subagent of yours has a worktree.".to_owned())
            }
            _ => None,
        }
    }

    fn hands_over_plans(&self) -> bool {
        let run = &self.session.run;
        let owes_json = run.as_ref().is_some_and(|run| run.output_schema.is_some());
        self.world.agent.id() == PLAN_AGENT
            && self.session.overview.session.parent.is_none()
            && !owes_json
    }

    pub fn withheld(&self) -> Vec<&'static str> {
        rutter_tools::names().filter(|tool| self.objection_to(tool).is_some()).collect()
    }
}

fn is_switched_on(tool: &str, Config { analysis, forge, .. }: &Config) -> bool {
    match tool {
        "browser_check" => forge.browser.enabled,
        "js_run" => forge.javascript.enabled,
        "forge_guide" => forge.guides.enabled,
        _ => analysis.enabled,
    }
}
