mod batch;
mod commands;
mod harness;
mod page;
mod header;
mod hermetic;
mod remote;
mod routes;
