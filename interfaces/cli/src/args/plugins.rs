//! The arguments of `plugins`.

use clap::Subcommand;
use rutter_core::protocol::PluginPartKind;

use crate::flags::named;

#[derive(Subcommand)]
pub enum PluginsCommand {
    /// List them, without starting any
    List,
    /// Install one, or replace the one of its name
    #[command(alias = "add")]
    Install {
        /// A folder, a .tgz, a git address, npm:PACKAGE, or NAME[@CATALOG]
        source: String,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
    /// Fetch one again from where it came, or all that have a newer version
    Update {
        name: Option<String>,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove one, with its data and its tokens
    #[command(alias = "uninstall")]
    Remove { name: String },
    /// Turn one on
    Enable { name: String },
    /// Turn one off
    Disable { name: String },
    /// Write a new plugin in a folder of its name
    New {
        name: String,
        /// What to start it with an example of
        #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = named::<PluginPartKind>(&["command", "agent", "skill", "hook", "server", "view", "verifier", "provider", "decider", "app"]))]
        with: Vec<PluginPartKind>,
    },
    /// Start their servers, and say what is at fault or not supported
    Doctor,
    /// List the plugins in your catalogs, or change the catalogs
    #[command(alias = "marketplace")]
    Catalog {
        #[command(subcommand)]
        command: Option<CatalogCommand>,
    },
    /// Sign in to a plugin's model provider
    Login {
        provider: String,
        /// By default, its first
        #[arg(long)]
        method: Option<String>,
    },
    /// Forget that provider's token
    Logout { provider: String },
}

#[derive(Subcommand)]
pub enum CatalogCommand {
    /// Add a marketplace.json by its path or address, or its folder or repository
    Add { source: String },
    /// Fetch them all again
    #[command(alias = "update")]
    Refresh,
    /// Forget one. Its plugins stay installed
    Remove { name: String },
}
