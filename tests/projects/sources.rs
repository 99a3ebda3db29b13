//! Cargo needs a target. The sources are in the dev-dependencies.
