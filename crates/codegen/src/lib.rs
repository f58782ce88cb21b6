//! Lowers Cortado's IR through Cranelift to installed x86-64 code.

pub mod abi;
