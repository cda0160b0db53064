mod batch;
mod commands;
mod harness;
mod header;
mod hermetic;
mod page;
mod remote;
mod routes;
