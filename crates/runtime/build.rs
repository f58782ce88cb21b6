//! Chooses the interpreter's dispatch. Handlers may call each other only where the compiler turns those calls into jumps,
//! which takes full optimisation, and no debug assertions, since those take the addresses of locals.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    let optimised = env::var("OPT_LEVEL").is_ok_and(|level| level == "2" || level == "3");
    if optimised && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
