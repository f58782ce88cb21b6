//! The bits of `Float` and `Double`, and their text for the embedded library.

use std::fmt::LowerExp;

use cortado_runtime::{Still, Vm};

use crate::natives::table::natives;

natives! {
    "java/lang/Float" {
        leaf "floatToRawIntBits" => |_: Still<'_>, value: f32| value.to_bits().cast_signed(),
        leaf "intBitsToFloat" => |_: Still<'_>, bits: i32| f32::from_bits(bits.cast_unsigned()),
        "toString" => |_: &Vm, value: f32| java_text(value),
    }
    "java/lang/Double" {
        leaf "doubleToRawLongBits" => |_: Still<'_>, value: f64| value.to_bits().cast_signed(),
        leaf "longBitsToDouble" => |_: Still<'_>, bits: i64| f64::from_bits(bits.cast_unsigned()),
        "toString" => |_: &Vm, value: f64| java_text(value),
    }
}

/// The shortest decimal that reads back as `value`, laid out as `Double.toString` does.
fn java_text(value: impl LowerExp + ToString) -> String {
    let scientific = format!("{value:e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.replace("inf", "Infinity") };
    let with_point = |digits: String| if digits.contains('.') { digits } else { digits + ".0" };
    match exponent.parse() {
        Ok(-3..7) => with_point(value.to_string()),
        // Java shows two digits anyway, so it makes the second one count.
        _ if !mantissa.contains('.') => format!("{value:.1e}").replace('e', "E"),
        _ => format!("{mantissa}E{exponent}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_java() {
        let texts = [-0.0, 100.0, 0.001, 1e-4, 1e7, 1.25e10, 4.9e-324, f64::NEG_INFINITY, f64::NAN].map(java_text);
        assert_eq!(texts, ["-0.0", "100.0", "0.001", "1.0E-4", "1.0E7", "1.25E10", "4.9E-324", "-Infinity", "NaN"]);
        assert_eq!(java_text(0.1_f32), "0.1");
    }
}
