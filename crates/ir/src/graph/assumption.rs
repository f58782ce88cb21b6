//! Facts that compiled code relies on without testing them.

use super::ids::{ClassId, FieldId, MethodId};

/// The VM checks each again before it installs the code, and invalidates the code when one stops being true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// Every concrete class at or below `class`, which may be an interface, selects `target` for `method`.
    UniqueTarget { class: ClassId, method: MethodId, target: MethodId },
    /// `concrete` is the only concrete class at or below `class`, which may be an interface.
    UniqueClass { class: ClassId, concrete: ClassId },
    /// The field is not stored to again once its object is constructed, and nothing sees the object before that store.
    Unchanged(FieldId),
    /// Every instance of the class is followed by its inlined children.
    Inlined(ClassId),
}
