//! Operators. All have Java's semantics, and work lane by lane on vectors.

use super::named::named_enum;

named_enum! {
    UnaryOp {
        Neg = "neg",
        Abs = "abs",
        Sqrt = "sqrt",
        Floor = "floor",
        Ceil = "ceil",
        /// Rounds to the nearest integer, and ties to even.
        Rint = "rint",
        /// The three counts give an `int`, for a `long` operand too.
        BitCount = "bit_count",
        LeadingZeros = "leading_zeros",
        TrailingZeros = "trailing_zeros",
        ReverseBytes = "reverse_bytes",
        /// A numeric conversion from the operand's kind to the result's, as by a cast.
        Convert = "convert",
        /// `int` to `long` or to a hub, filling with zeros.
        ZeroExtend = "zero_extend",
        /// The same bits, between `int` and `float` or `long` and `double`.
        Reinterpret = "reinterpret",
        ToByte = "to_byte",
        ToChar = "to_char",
        ToShort = "to_short",
    }
}

named_enum! {
    BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        /// An integer divisor is never zero: a guard sees to that. `MIN / -1` wraps.
        Div = "div",
        /// Integers only; floats use [`LeafRoutine::Remainder`].
        Rem = "rem",
        /// The upper half of the signed product.
        MulHigh = "mul_high",
        UnsignedMulHigh = "unsigned_mul_high",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// The count of a shift or rotation is always a scalar `int`, and is masked to the operand's width.
        Shl = "shl",
        Shr = "shr",
        UnsignedShr = "ushr",
        RotateLeft = "rotate_left",
        Min = "min",
        Max = "max",
        /// An `int` that is -1, 0 or 1, and -1 if either is NaN: `lcmp`, `fcmpl` and `dcmpl`.
        Order = "order",
        /// The same, but 1 if either is NaN: `fcmpg` and `dcmpg`.
        OrderNanGreater = "order_nan_greater",
    }
}

impl BinaryOp {
    pub const fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | MulHigh | UnsignedMulHigh | And | Or | Xor | Min | Max)
    }

    pub const fn is_shift(self) -> bool {
        use BinaryOp::*;
        matches!(self, Shl | Shr | UnsignedShr | RotateLeft)
    }
}

named_enum! {
    /// A comparison. The `U` forms are unsigned for integers, and for floats are also true when either side is NaN,
    /// as `Ne` is. References and hubs have only `Eq` and `Ne`.
    Condition {
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Gt = "gt",
        Ge = "ge",
        ULt = "ult",
        ULe = "ule",
        UGt = "ugt",
        UGe = "uge",
    }
}

impl Condition {
    /// The condition that gives the same answer with the operands exchanged.
    pub const fn swapped(self) -> Condition {
        use Condition::*;
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            ULt => UGt,
            ULe => UGe,
            UGt => ULt,
            UGe => ULe,
        }
    }

    /// The condition that gives the opposite answer.
    pub const fn negated(self, floats: bool) -> Condition {
        use Condition::*;
        match (self, floats) {
            (Eq, _) => Ne,
            (Ne, _) => Eq,
            (Lt, false) | (ULt, true) => Ge,
            (Le, false) | (ULe, true) => Gt,
            (Gt, false) | (UGt, true) => Le,
            (Ge, false) | (UGe, true) => Lt,
            (ULt, false) | (Lt, true) => UGe,
            (ULe, false) | (Le, true) => UGt,
            (UGt, false) | (Gt, true) => ULe,
            (UGe, false) | (Ge, true) => ULt,
        }
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Condition::ULt | Condition::ULe | Condition::UGt | Condition::UGe)
    }
}

named_enum! {
    /// Work for the runtime that may collect and throw. It is called like a Java method, with an `InCall` state.
    Routine {
        /// `(hub, int...) -> ref`: one length for each dimension to allocate.
        NewMultiArray = "new_multi_array",
        /// `()`. This and the rest throw the exception that the bytecode at the site would, and never return.
        ThrowNullPointer = "throw_null_pointer",
        /// `(index, length)`
        ThrowIndexOutOfBounds = "throw_index_out_of_bounds",
        /// `()`
        ThrowDivideByZero = "throw_divide_by_zero",
        /// `(object, hub)`
        ThrowClassCast = "throw_class_cast",
        /// `(object)`
        ThrowArrayStore = "throw_array_store",
        /// `(length)`
        ThrowNegativeArraySize = "throw_negative_array_size",
    }
}
