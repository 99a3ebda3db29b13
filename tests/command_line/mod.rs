//! The `mcc` binary, from end to end.

mod build;
mod compare;
mod explain;
mod options;
mod outputs;
mod profile;
mod run;
mod saved_files;
mod test;
mod warnings;
mod whole_program;
