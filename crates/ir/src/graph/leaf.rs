//! Functions of `double`s that compiled code calls in place of computing them.

use super::named::named_enum;

named_enum! {
    /// A pure function of one or two `double`s. It never reaches a safepoint.
    LeafRoutine {
        /// As `drem`. It is exact, so `frem` uses it too.
        Remainder = "remainder",
        /// This and the rest are the methods of `java.lang.Math`, which may be off by an ulp, unlike `StrictMath`'s.
        Sin = "sin",
        Cos = "cos",
        Tan = "tan",
        Exp = "exp",
        Log = "log",
        Log10 = "log10",
        Pow = "pow",
    }
}

/// A function of one operand ignores the second.
pub type LeafFunction = extern "C" fn(f64, f64) -> f64;

macro_rules! function {
    (|$x:ident, $y:pat_param| $body:expr) => {{
        extern "C" fn function($x: f64, $y: f64) -> f64 {
            $body
        }
        function
    }};
}

impl LeafRoutine {
    /// The interpreter, the constant folder and compiled code all call this, so a result does not depend on the tier.
    pub fn function(self) -> LeafFunction {
        match self {
            Self::Remainder => function!(|x, y| x % y),
            Self::Sin => function!(|x, _| x.sin()),
            Self::Cos => function!(|x, _| x.cos()),
            Self::Tan => function!(|x, _| x.tan()),
            Self::Exp => function!(|x, _| x.exp()),
            Self::Log => function!(|x, _| x.ln()),
            Self::Log10 => function!(|x, _| x.log10()),
            Self::Pow => function!(|x, y| power(x, y)),
        }
    }
}

fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else if base.abs() == 1.0 && !exponent.is_finite() {
        // C gives one.
        f64::NAN
    } else {
        base.powf(exponent)
    }
}
