//! Reads, writes, verifies, assembles and disassembles JVM class files.
//!
//! | Module | Job |
//! |---|---|
//! | [`read`] | A lazy view of a class file's bytes. Start at [`ClassFile`]. |
//! | [`descriptor`] | The types of fields and methods. |
//! | [`bytecode`] | The opcode table, and the [`Instruction`] that each opcode decodes to. |
//! | [`flow`] | Basic blocks, the kind of each word of a frame, and liveness. |
//! | [`verify`] | Format checks and the bytecode verifier. |
//! | [`null_pointer_message`] | Says what was null at an instruction. |
//! | [`write`](mod@write) | Builds new classes. Start at [`ClassBuilder`]. |
//! | [`jasmin`] | The assembler and disassembler. |
//! | [`inline_subroutines`] | Rewrites old code so that nothing else meets `jsr` or `ret`. |

#![forbid(unsafe_code)]

pub mod bytecode;
pub mod descriptor;
mod error;
mod flags;
pub mod flow;
pub mod jasmin;
pub mod mutf8;
mod null_message;
pub mod read;
mod subroutines;
pub mod verify;
pub mod write;

pub use bytecode::{
    BinaryOp, Comparands, Condition, Decoded, Element, Instruction, InvokeKind, NanOrder, Opcode, StackEffect, StackOp,
    Switch,
};
pub use descriptor::{FieldType, Kind, MethodType, Primitive, java_name};
pub use error::{CodeError, CodeProblem, FormatError};
pub use flags::{ClassFlags, FieldFlags, MethodFlags};
pub use null_message::null_pointer_message;
pub use read::{
    Attribute, Attributes, BootstrapMethod, ClassFile, Code, Constant, ConstantPool, DynamicRef, EnclosingMethod,
    Field, HandleKind, Handler, InnerClass, LineNumber, LocalVariable, MemberRef, Method, MethodHandle,
    RecordComponent, StringLiteral, Version,
};
pub use subroutines::inline_subroutines;
pub use write::{BuildError, ClassBuilder, Label, MethodBuilder};

/// A bytecode index: the offset of an instruction in its method's code.
pub type Bci = u32;
