//! From the keys in a graph or its metadata back to what they stand for. A key is an address.

use cortado_ir::{Graph, MethodId};

use super::hierarchy::Assumption;
use crate::events::Inspection;
use crate::perm::Perm;
use crate::{ClassRef, FieldRef, MethodRef};

pub(super) fn key_of<T>(item: Perm<T>) -> u64 {
    item.address() as u64
}

macro_rules! from_keys {
    ($($name:ident -> $type:ty),*) => {$(
        #[inline]
        pub(super) fn $name(key: u64) -> $type {
            // SAFETY: keys come only from `key_of`, and each table of symbols holds one type.
            unsafe { Perm::from_address(key as usize) }
        }
    )*};
}
from_keys!(class_of -> ClassRef, field_of -> FieldRef, method_of -> MethodRef);

pub(super) fn assumptions_of(graph: &Graph) -> Vec<Assumption> {
    let symbols = &graph.symbols;
    let (class_at, method_at) = (|id| class_of(symbols.classes[id].key), |id| method_of(symbols.methods[id].key));
    let translate = |assumption: &cortado_ir::Assumption| match *assumption {
        cortado_ir::Assumption::UniqueTarget { class, method, target } => {
            Assumption::UniqueTarget { class: class_at(class), method: method_at(method), target: method_at(target) }
        }
        cortado_ir::Assumption::UniqueClass { class, concrete } => {
            Assumption::UniqueClass { class: class_at(class), concrete: class_at(concrete) }
        }
        cortado_ir::Assumption::Unchanged(field) => Assumption::Unchanged(field_of(symbols[field].key)),
        cortado_ir::Assumption::Inlined(class) => Assumption::Inlined(class_at(class)),
    };
    graph.assumptions.iter().map(translate).collect()
}

/// A class that the compiler met before it was initialised, and that has become a container since.
pub(super) fn new_container_in(graph: &Graph) -> Option<ClassRef> {
    let plain = graph.symbols.classes.values().filter(|class| class.group_size == 0);
    plain.map(|class| class_of(class.key)).find(|class| class.group().is_some())
}

impl Inspection {
    /// The method that an id in the graph stands for.
    pub fn method(&self, id: MethodId) -> MethodRef {
        method_of(self.graph.symbols[id].key)
    }
}
