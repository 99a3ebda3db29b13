//! The `mcc` binary, from end to end.

mod build;
mod compare;
mod explain;
mod explain_time;
mod explain_truth;
mod linker_options;
mod options;
mod outputs;
mod profile;
mod queries;
mod remarks;
mod run;
mod saved_files;
mod stages;
mod test;
mod warnings;
mod whole_program;
