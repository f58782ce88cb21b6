//! The SSA intermediate representation of Cortado's JIT.

#![forbid(unsafe_code)]
