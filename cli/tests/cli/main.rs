mod commands;
mod harness;
mod page;
mod routes;
