//! What a call passes and returns, in enough detail to apply any calling convention.

use crate::{MemoryType, Type};
use smallvec::SmallVec;

/// The shape of a function or of a call.
///
/// An aggregate argument is given by its address, and the call copies it: the
/// callee's parameter is the address of a copy of its own. For an aggregate
/// result, caller and callee have one more first argument, the address to
/// write it to. Nothing else may reach that memory during the call, and
/// neither the call nor the `return` has a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// For a call, the variadic arguments are listed too.
    pub parameters: Vec<Parameter>,
    /// At most one aggregate, or up to two scalars. Only the lowering of aggregates makes two.
    pub results: SmallVec<[Parameter; 1]>,
    /// For a variadic function, how many of the parameters are named.
    pub variadic_from: Option<usize>,
    /// The call may return a second time, like `setjmp`.
    pub returns_twice: bool,
    /// The call is made in line, and resizes the caller's frame. Its argument, a multiple of 16, is how
    /// many bytes the frame is to have below its fixed part. Its result is the address of the lowest.
    pub moves_stack: bool,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    /// A value. Narrow integers are already extended, by the caller for arguments and by the callee for results.
    Scalar(Type),
    /// A structure or union.
    Aggregate(Aggregate),
}

/// The layout of a structure or union.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u32,
    /// The scalars left when nested structures and arrays are flattened, if there are
    /// at most two and none is a pointer or in a union. Otherwise empty. A bit-field counts as
    /// the narrowest integer that covers it.
    pub fields: SmallVec<[Field; 2]>,
}

/// A scalar inside an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// In bytes, from the start of the aggregate.
    pub offset: u32,
    /// What is there.
    pub memory: MemoryType,
}

impl Parameter {
    /// The type of the value that stands for it.
    pub fn value_type(&self) -> Type {
        match self {
            Parameter::Scalar(ty) => *ty,
            Parameter::Aggregate(_) => Type::I64,
        }
    }
}

impl Signature {
    /// A signature of scalars, with no result if `result` is `Void`.
    pub fn scalar(parameters: &[Type], result: Type) -> Signature {
        Signature {
            parameters: parameters.iter().copied().map(Parameter::Scalar).collect(),
            results: (result != Type::Void).then_some(Parameter::Scalar(result)).into_iter().collect(),
            ..Signature::default()
        }
    }

    /// The result, if it is an aggregate.
    pub fn aggregate_result(&self) -> Option<&Aggregate> {
        match self.results.first() {
            Some(Parameter::Aggregate(aggregate)) => Some(aggregate),
            _ => None,
        }
    }

    /// The types of a call's arguments, which are those of the entry block's parameters.
    pub fn argument_types(&self) -> impl Iterator<Item = Type> + '_ {
        let destination = self.aggregate_result().map(|_| Type::I64);
        destination.into_iter().chain(self.parameters.iter().map(Parameter::value_type))
    }

    /// The types of the values that `return` takes.
    pub fn result_types(&self) -> impl Iterator<Item = Type> + '_ {
        self.results.iter().filter(|result| matches!(result, Parameter::Scalar(_))).map(Parameter::value_type)
    }

    /// Whether any parameter or result is an aggregate.
    pub fn has_aggregates(&self) -> bool {
        self.parameters.iter().chain(&self.results).any(|part| matches!(part, Parameter::Aggregate(_)))
    }
}
