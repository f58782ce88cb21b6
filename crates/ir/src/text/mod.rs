//! The IR as text. What is printed parses back; `{:#}` adds the declarations, so that nothing is lost.
//!
//! ```text
//! class Counter final                        ; classes, fields and methods that are not declared are made up
//! field Counter.count: int volatile
//! method Counter.log "(I)V" static
//!
//! fn Counter.add {
//!   inlined 1 = Counter.get @4               ; scope 1 is a call inlined at bytecode 4
//! b0(this: nonnull Counter, n: int):         ; any word may name a value or a block
//!   zero: int = eq n, 0 @2                   ; constants are 1, 1L, 1.0f, 1.0d, null, hub(C) and object(0 C)
//!   checked = guard_not divide-by-zero zero before @2 [this, _ | n]      ; locals, then the operand stack
//!   frame outer = in-call @4 [this, n]
//!   poll before @0/1 [point] in outer with point = Point {Point.x n} locks 1
//!   q: int = div 100, n after checked
//!   branch q -> b1(q) 90%, b1(0) 10%
//! b1(result: int):
//!   return result
//! }
//! ```

mod declarations;
mod lexer;
mod mnemonics;
mod parser;
mod printer;

pub use lexer::ParseError;
pub use parser::parse;
