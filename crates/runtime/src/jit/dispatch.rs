//! The tables that compiled code makes virtual and interface calls through.
//!
//! A method gets a selector, its index in every table, when the first such call of it is compiled. An entry leads to
//! the call stub until a call through it finds its target compiled. All tables have one length, so a receiver that
//! does not implement the interface reaches the stub too, which throws.

use std::cell::{Cell, RefCell};

use cortado_codegen::abi::Routine;
use rustc_hash::FxHashMap;

use crate::{ClassRef, MethodRef};

/// Selectors below this are shared by the methods of classes that are not related.
const REUSED: u32 = 48;
/// Tables grow by this many entries.
const GROWTH: usize = 64;
/// The table of unlinked entries cannot move, so it is reserved at this length. It takes memory only as it fills.
const MAX_SELECTORS: usize = 1 << 22;

/// The first reused selector that is free, as far as one class and as far as its subclasses are concerned.
#[derive(Clone, Copy, Default)]
struct Taken {
    own: u32,
    below: u32,
}

pub(super) struct Dispatch {
    selectors: RefCell<FxHashMap<MethodRef, u32>>,
    taken: RefCell<FxHashMap<ClassRef, Taken>>,
    next_unique: Cell<u32>,
    /// The table of every class that has none of its own.
    unlinked: RefCell<Vec<usize>>,
    tables: RefCell<FxHashMap<ClassRef, Box<[usize]>>>,
}

impl Default for Dispatch {
    fn default() -> Self {
        let (selectors, taken, tables) = Default::default();
        Self {
            selectors,
            taken,
            next_unique: Cell::new(REUSED),
            unlinked: Vec::with_capacity(MAX_SELECTORS).into(),
            tables,
        }
    }
}

impl Dispatch {
    /// Gives the class the table in which nothing is linked.
    pub fn unlink(&self, class: ClassRef) {
        class.hub.dispatch.set(self.unlinked.borrow().as_ptr().expose_provenance());
    }

    pub fn unlink_all(&self) {
        self.tables.take().into_keys().for_each(|class| self.unlink(class));
    }

    pub fn link(&self, class: ClassRef, method: MethodRef, entry: usize) {
        let mut tables = self.tables.borrow_mut();
        let table = tables.entry(class).or_insert_with(|| self.unlinked.borrow()[..].into());
        table[self.selectors.borrow()[&method] as usize] = entry;
        class.hub.dispatch.set(table.as_ptr().expose_provenance());
    }

    pub fn selector(&self, method: MethodRef) -> u32 {
        *self.selectors.borrow_mut().entry(method).or_insert_with(|| {
            let unique = || self.next_unique.replace(self.next_unique.get() + 1);
            let selector = self.reused_selector(method.class).unwrap_or_else(unique);
            self.make_room_for(selector as usize);
            selector
        })
    }

    fn reused_selector(&self, holder: ClassRef) -> Option<u32> {
        if holder.is_interface() || holder.superclass.is_none() {
            return None;
        }
        let mut taken = self.taken.borrow_mut();
        let above = holder.ancestors().filter_map(|class| taken.get(&class)).map(|taken| taken.own);
        let selector = above.fold(taken.get(&holder).map_or(0, |taken| taken.below), u32::max);
        (selector < REUSED).then(|| {
            taken.entry(holder).or_default().own = selector + 1;
            for class in holder.ancestors() {
                let below = &mut taken.entry(class).or_default().below;
                *below = (*below).max(selector + 1);
            }
            selector
        })
    }

    fn make_room_for(&self, selector: usize) {
        let mut unlinked = self.unlinked.borrow_mut();
        if selector < unlinked.len() {
            return;
        }
        assert!(selector < MAX_SELECTORS, "the code cache has no room for so many calls");
        unlinked.resize((selector + 1).next_multiple_of(GROWTH), Routine::CallStub.address());
        for (class, table) in self.tables.borrow_mut().iter_mut() {
            *table = [table, &unlinked[table.len()..]].concat().into();
            class.hub.dispatch.set(table.as_ptr().expose_provenance());
        }
    }
}
