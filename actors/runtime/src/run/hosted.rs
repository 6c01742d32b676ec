//! Makes the jobs for calls that need what the host holds: skills, servers, memories or settings.

use std::sync::Arc;

use rutter_core::id::CallId;
use rutter_tools::{CANCELLED, Context, Hosted, Job, Output};

use super::toolbox::Toolbox;
use super::{Driver, mcp, web_search};
use crate::services::blocking;

type LookUp = dyn FnOnce(&Toolbox) -> Result<String, String> + Send;

impl Driver {
    pub(super) fn hosted_job(&self, call: &CallId, hosted: Hosted, context: &Context) -> Job {
        let toolbox = self.toolbox.clone();
        let look_up = |find: Box<LookUp>| {
            let toolbox = toolbox.clone();
            Job::new(context, |context, _, _| async move {
                let text =
                    blocking(move || find(&toolbox)).await.map_err(|refusal| refusal.message)??;
                Ok(Output::text(context.keep(&text).await))
            })
        };
        match hosted {
            Hosted::LoadSkill(name) => look_up(Box::new(move |toolbox| toolbox.load_skill(&name))),
            Hosted::SearchSkills(query) => {
                look_up(Box::new(move |toolbox| Ok(toolbox.search_skills(&query))))
            }
            Hosted::SkillResource { name, path } => {
                look_up(Box::new(move |toolbox| toolbox.skill_named(&name)?.resource(&path)))
            }
            Hosted::ListResources { server } => {
                look_up(Box::new(move |toolbox| mcp::list_resources(toolbox, server.as_deref())))
            }
            Hosted::Mcp { server, request } => self.mcp_job(call, server, request, context),
            Hosted::Memory(call) => self.memory_job(call, context),
            Hosted::WebSearch(query) => {
                let world = Arc::clone(&self.world);
                Job::new(context, |context, _, cancel| async move {
                    cancel
                        .run_until_cancelled(web_search::search(&query, &world, &context))
                        .await
                        .ok_or(CANCELLED)?
                })
            }
        }
    }
}
