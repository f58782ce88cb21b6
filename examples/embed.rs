//! Calls Java from Rust: `cargo run --example embed`.

use cortado::{Jvm, JvmError};

fn main() -> Result<(), JvmError> {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/Fibonacci.j");
    let jvm = Jvm::builder().program(program).max_heap(16 << 20).build()?;
    for n in [10, 20, 30] {
        println!("fib({n}) = {:?}", jvm.call_static("Fibonacci", "fib", &[n.into()])?);
    }
    Ok(())
}
