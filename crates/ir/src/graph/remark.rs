//! Remarks: what a pass did or declined to do, where, and why.

use smallvec::SmallVec;

use super::ids::{ClassId, FieldId, MethodId, Position};
use super::trap::TrapReason;

macro_rules! reasons {
    ($($variant:ident = $name:literal, $verdict:ident, $message:literal;)*) => {
        super::named::named_enum! {
            /// Every decision that a pass can report. In a message, each `{}` stands for the remark's next detail.
            Reason { $(#[doc = $message] $variant = $name,)* }
        }

        impl Reason {
            /// Whether the optimisation was made, and not declined.
            pub const fn applied(self) -> bool {
                match self {
                    $(Self::$variant => reasons!(@$verdict),)*
                }
            }

            pub const fn template(self) -> &'static str {
                match self {
                    $(Self::$variant => $message,)*
                }
            }
        }
    };
    (@applied) => { true };
    (@declined) => { false };
}

reasons! {
    // Calls
    Inlined = "inlined", applied, "inlined {}";

    // Values and checks
    FoldedField = "folded-field", applied, "{} is a constant";
    UnusedAllocation = "unused-allocation", applied, "nothing uses this object, so it is not allocated";

    // Loops and code motion

    // Allocation and memory
}

/// Something that a remark's message names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    Class(ClassId),
    Field(FieldId),
    Method(MethodId),
    /// Another place, such as where an object escapes.
    Position(Position),
    Trap(TrapReason),
    Number(i64),
    Text(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    /// The pass's name in `cortado passes`.
    pub pass: &'static str,
    pub position: Position,
    pub reason: Reason,
    pub details: SmallVec<[Detail; 2]>,
}
