//! The VM's half of `java.lang.invoke`: method handles, var handles, general `invokedynamic` and dynamic constants.
//!
//! The JDK compiles a method handle to bytecode, and needs one thing that bytecode cannot say: "call the method that this
//! `MemberName` stands for". Here that is a virtual call on an *invoker*, an object whose generated class calls that one
//! method:
//!
//! ```text
//! linkToStatic(a, b, member)   =>   member.invoker.invoke(a, b)   =>   Target.method(a, b)
//! ```
//!
//! So neither the interpreter nor the JIT knows about method handles. With a constant handle each step is a load of a
//! stable field or a call on a constant receiver, and ordinary folding and inlining leave only the target's own code.

mod glue;
mod linkage;
mod members;

pub(crate) use linkage::{link_call_site, link_polymorphic_call, resolve_constant};
pub(crate) use members::MEMBER_NAME_FIELDS;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[glue::NATIVES, members::NATIVES];

const MEMBER_NAME: &str = "java/lang/invoke/MemberName";
const METHOD_HANDLE: &str = "java/lang/invoke/MethodHandle";
const METHOD_HANDLE_NATIVES: &str = "java/lang/invoke/MethodHandleNatives";
