//! From the keys in a graph or its metadata back to what they stand for. A key is an address.

use cortado_ir::Graph;

use super::hierarchy::Assumption;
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
    };
    graph.assumptions.iter().map(translate).collect()
}
