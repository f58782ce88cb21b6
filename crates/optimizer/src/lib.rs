//! Bytecode to IR, inlining and the optimisation passes of Cortado's JIT.

#![forbid(unsafe_code)]
