//! What a debugger is told of the source. No pass bases a decision on any of it.

mod description;
mod trail;

pub use description::{
    Declaration, Description, Member, Number, Object, Prototype, Qualifier, Routine, SourceType, TypeId,
};
pub use trail::{Assignments, Content, Formula, Part, Point, Replica, ReplicaData, Trail, Version};
