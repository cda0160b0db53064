mod commands;
mod harness;
mod routes;
