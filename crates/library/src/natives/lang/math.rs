//! The functions that `Math` may compute faster than `StrictMath` does. Compiled code calls the same ones directly.

use cortado_ir::LeafRoutine;
use cortado_runtime::Still;

use crate::natives::table::natives;

natives! {
    "java/lang/Math" {
        replace_leaf "sqrt(" => |_: Still<'_>, x: f64| x.sqrt(),
        replace_leaf "sin(" => |_: Still<'_>, x: f64| LeafRoutine::Sin.function()(x, 0.0),
        replace_leaf "cos(" => |_: Still<'_>, x: f64| LeafRoutine::Cos.function()(x, 0.0),
        replace_leaf "tan(" => |_: Still<'_>, x: f64| LeafRoutine::Tan.function()(x, 0.0),
        replace_leaf "exp(" => |_: Still<'_>, x: f64| LeafRoutine::Exp.function()(x, 0.0),
        replace_leaf "log(" => |_: Still<'_>, x: f64| LeafRoutine::Log.function()(x, 0.0),
        replace_leaf "log10(" => |_: Still<'_>, x: f64| LeafRoutine::Log10.function()(x, 0.0),
        replace_leaf "pow(" => |_: Still<'_>, x: f64, y: f64| LeafRoutine::Pow.function()(x, y),
    }
}
