//! `StrictMath`, which JDK 17 leaves to fdlibm.

use cortado_runtime::Vm;

use crate::natives::table::natives;

natives! {
    "java/lang/StrictMath" {
        "sqrt" => |_: &Vm, x: f64| x.sqrt(),
        "sin" => |_: &Vm, x| libm::sin(x),
        "cos" => |_: &Vm, x| libm::cos(x),
        "log" => |_: &Vm, x| libm::log(x),
    }
}
