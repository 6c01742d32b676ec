//! `rutter serve`, as a browser and a script meet it.

mod browser;
mod ceiling;
mod command;
mod folders;
mod forwarding;
mod login;
mod pages;
mod security;
mod streams;

pub use browser::{install, status_of};
