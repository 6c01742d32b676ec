//! The arguments of `skills` and `mcp`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

#[derive(Subcommand)]
pub enum SkillsCommand {
    /// List them, and name any that cannot be used
    List,
    /// Check skills against the Agent Skills specification
    Validate {
        /// A skill, or a folder of skills. By default, all that are found
        path: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
pub enum McpCommand {
    /// List the servers, without starting any
    List,
    /// Add a server: `add NAME URL`, or `add NAME -- COMMAND…`
    Add(AddMcpArgs),
    /// Search the saved copy of the MCP registry
    Catalog {
        words: Vec<String>,
        /// Fetch the registry first
        #[arg(long)]
        sync: bool,
    },
    /// Add a server from that catalog, by its whole name
    Install {
        server: String,
        /// A value for one of its fields. One that is a key is stored with your credentials
        #[arg(long, value_name = "FIELD=VALUE")]
        field: Vec<String>,
        /// What to call it here
        #[arg(long)]
        name: Option<String>,
        /// For this project alone, in its .mcp.json
        #[arg(long)]
        project: bool,
    },
    /// Remove a server from the file that defines it
    Remove { name: String },
    /// Start the servers, and say what each offers or why it fails
    Doctor {
        /// Show only this one, with its tools
        name: Option<String>,
    },
    /// Sign in to a server in your browser
    Login { name: String },
    /// Remove a server's tokens
    Logout { name: String },
}

#[derive(Args)]
pub struct AddMcpArgs {
    pub name: String,
    /// Its address, or its command and arguments
    #[arg(required = true, value_name = "URL|COMMAND")]
    pub target: Vec<String>,
    /// Your own configuration, or the project's .mcp.json
    #[arg(long, short, value_enum, ignore_case = true, default_value = "user")]
    pub scope: McpScope,
    /// By default, http for an address and stdio for a command
    #[arg(long, short, ignore_case = true, value_parser = ["stdio", "http"])]
    pub transport: Option<String>,
    /// A variable for the command. ${NAME} in a value is filled in when it starts
    #[arg(long, short, value_name = "NAME=VALUE", value_parser = |text: &str| pair(text, '='))]
    pub env: Vec<(String, String)>,
    /// A header for the address, likewise
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = |text: &str| pair(text, ':'))]
    pub header: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum McpScope {
    #[value(alias = "global")]
    User,
    Project,
}

fn pair(text: &str, separator: char) -> Result<(String, String), String> {
    let (name, value) = text
        .split_once(separator)
        .filter(|(name, _)| !name.trim().is_empty())
        .ok_or(format!("expected a name, `{separator}` and a value"))?;
    Ok((name.trim().to_owned(), value.trim_start().to_owned()))
}
