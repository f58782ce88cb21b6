//! Where the bytes go: in one object, and in the whole heap.

mod census;
mod heap;
mod layout;

use cortado_runtime::ClassRef;

pub use heap::{HeapReport, HeapWatcher};
pub use layout::Layouts;

/// As source code has it: `int[]`, `java.util.Map$Entry`.
fn type_name(class: ClassRef) -> String {
    class.component.map_or_else(|| class.to_string(), |component| type_name(component) + "[]")
}
