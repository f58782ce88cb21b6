//! Why compiled code leaves for the interpreter.

macro_rules! trap_reasons {
    ($($variant:ident = $name:literal, $description:literal;)*) => {
        super::named::named_enum! {
            /// The bet that a guard or trap stands for. The VM records a failure against the method and bytecode of the
            /// innermost frame of the state, and the next compilation does not make that bet there.
            TrapReason { $(#[doc = $description] $variant = $name,)* }
        }

        impl TrapReason {
            /// What happened, in a user's words.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $description,)*
                }
            }
        }
    };
}

trap_reasons! {
    NullCheck = "null-check", "a reference was null";
    BoundsCheck = "bounds-check", "an array index was out of bounds";
    DivideByZero = "divide-by-zero", "a divisor was zero";
    ClassCast = "class-cast", "a cast failed";
    ArrayStore = "array-store", "an array could not hold the stored object";
    NegativeSize = "negative-size", "an array size was negative";
    UntakenBranch = "untaken-branch", "a branch that had never been taken was taken";
    ReceiverType = "receiver-type", "a call met a receiver class that it had not seen";
    TypeProfile = "type-profile", "a type test met a class, or a null, that it had not seen";
    ExactArray = "exact-array", "an array's class was a subclass of its declared class";
    Unresolved = "unresolved", "the code needed a class that was not yet loaded or initialised";
    Exception = "exception", "an exception reached a handler that had never run";
    Intrinsic = "intrinsic", "an intrinsic met arguments that it leaves to the library";
    HoistedCheck = "hoisted-check", "a check that had been moved ahead of its loop failed";
    HoistedBranchCheck = "hoisted-branch-check", "a check that had been moved out of a branch of its loop failed";
    LoopLimit = "loop-limit", "a loop's bounds were outside the range that it was compiled for";
}

/// A set of trap reasons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TrapSet(pub u32);

impl TrapSet {
    pub fn insert(&mut self, reason: TrapReason) {
        self.0 |= 1 << reason as u32;
    }

    pub const fn contains(self, reason: TrapReason) -> bool {
        self.0 & (1 << reason as u32) != 0
    }
}
