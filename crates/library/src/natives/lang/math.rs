//! The functions that `Math` may compute faster than `StrictMath` does. Compiled code calls the same ones directly.

use cortado_ir::LeafRoutine;
use cortado_runtime::Vm;

use crate::natives::table::natives;

natives! {
    "java/lang/Math" {
        replace "sin(" => |_: &Vm, x: f64| LeafRoutine::Sin.function()(x, 0.0),
        replace "cos(" => |_: &Vm, x: f64| LeafRoutine::Cos.function()(x, 0.0),
        replace "tan(" => |_: &Vm, x: f64| LeafRoutine::Tan.function()(x, 0.0),
        replace "exp(" => |_: &Vm, x: f64| LeafRoutine::Exp.function()(x, 0.0),
        replace "log(" => |_: &Vm, x: f64| LeafRoutine::Log.function()(x, 0.0),
        replace "log10(" => |_: &Vm, x: f64| LeafRoutine::Log10.function()(x, 0.0),
        replace "pow(" => |_: &Vm, x: f64, y: f64| LeafRoutine::Pow.function()(x, y),
    }
}
