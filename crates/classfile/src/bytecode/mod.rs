//! The instruction set: the opcode table, the normal form that opcodes decode to, and what each does to the stack.

mod decode;
mod effect;
mod instruction;
mod opcode;
mod operands;

pub use decode::Decoded;
pub use effect::StackEffect;
pub use instruction::{BinaryOp, Comparands, Condition, Element, Instruction, InvokeKind, NanOrder, StackOp, Switch};
pub use opcode::Opcode;
pub use operands::Format;
