//! What a method has been seen to do. The interpreter and baseline code count into these records, which never move.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;

use cortado_codegen::abi::{NULL_RECEIVERS, OTHER_RECEIVERS, RECEIVER_ROWS};
use rustc_hash::FxHashMap;

use super::Binding;
use crate::perm::{Arena, Perm};
use crate::{ClassRef, MethodRef};

/// A count that wraps round, which only a method that is never compiled lives to see.
#[derive(Default)]
#[repr(transparent)]
pub struct Counter(Cell<u32>);

impl Counter {
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.get()
    }

    /// Adds one, and returns the new count.
    #[inline(always)]
    pub fn bump(&self) -> u32 {
        self.add(1)
    }

    #[inline(always)]
    pub fn add(&self, events: u32) -> u32 {
        self.0.set(self.0.get().wrapping_add(events));
        self.0.get()
    }

    #[inline(always)]
    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }
}

/// Aligned so that flipping one address bit leads from either counter to the other.
#[derive(Default)]
#[repr(C, align(8))]
pub struct BranchProfile {
    pub taken: Counter,
    pub not_taken: Counter,
}

impl BranchProfile {
    /// The other counter of the branch that `counter` belongs to.
    ///
    /// # Safety
    /// `counter` was made from an address in a `BranchProfile`.
    #[inline(always)]
    pub(crate) unsafe fn sibling_of(counter: &Counter) -> &Counter {
        // SAFETY: the caller's promise; the addresses of the two differ in this bit alone.
        unsafe { &*std::ptr::with_exposed_provenance(counter.address() ^ size_of::<Counter>()) }
    }
}

#[derive(Default)]
#[repr(C)]
struct TypeRow {
    /// The class's hub, or zero while the row is free. Rows fill in order.
    hub: Cell<u32>,
    count: Counter,
}

/// The classes seen by a virtual call, `checkcast` or `instanceof`.
#[derive(Default)]
#[repr(C)]
pub struct TypeProfile {
    rows: [TypeRow; RECEIVER_ROWS],
    /// Objects whose class found no free row.
    pub others: Counter,
    pub nulls: Counter,
}

const _: () =
    assert!(offset_of!(TypeProfile, others) == OTHER_RECEIVERS && offset_of!(TypeProfile, nulls) == NULL_RECEIVERS);

impl TypeProfile {
    #[inline(always)]
    pub(crate) fn row_of(&self, hub: u32) -> Option<usize> {
        self.rows.iter().position(|row| row.hub.get() == hub)
    }

    #[inline(always)]
    pub(crate) fn count(&self, row: usize) {
        self.rows[row].count.bump();
    }

    /// Counts an object, and returns the row of its class if there is room for one.
    pub(crate) fn record(&self, hub: u32) -> Option<usize> {
        let Some(row) = self.row_of(hub).or_else(|| self.row_of(0)) else {
            self.others.bump();
            return None;
        };
        self.rows[row].hub.set(hub);
        self.count(row);
        Some(row)
    }

    pub fn classes(&self) -> impl Iterator<Item = (ClassRef, u32)> {
        let used = self.rows.iter().take_while(|row| row.hub.get() != 0);
        // SAFETY: a used row holds the hub address of an object.
        used.map(|row| (unsafe { ClassRef::of_hub_address(row.hub.get()) }, row.count.get()))
    }
}

/// A call whose target does not depend on the receiver's class. A linked `invokedynamic` is one.
pub struct DirectCall {
    pub target: MethodRef,
    pub count: Counter,
}

/// A virtual or interface call. Its profile doubles as the interpreter's inline cache.
pub struct VirtualCall {
    pub receivers: TypeProfile,
    /// The method selected for each row of `receivers`.
    pub(crate) targets: [Cell<Option<MethodRef>>; RECEIVER_ROWS],
    /// The class or interface that the instruction names.
    pub class: ClassRef,
    pub resolved: MethodRef,
}

/// A `checkcast` or `instanceof`.
pub struct TypeTest {
    pub seen: TypeProfile,
    /// Bit `n` is set once the class in row `n` of `seen` has passed the test.
    pub(crate) passed: Cell<u8>,
    /// Likewise, once it has failed.
    pub(crate) failed: Cell<u8>,
    pub class: ClassRef,
}

/// The record of one instruction.
#[derive(Clone, Copy)]
pub enum SiteProfile {
    /// A conditional branch, or a backward `goto`.
    Branch(Perm<BranchProfile>),
    /// A counter for each case in the instruction's order, then one for the default.
    Switch(&'static [Counter]),
    Direct(Perm<DirectCall>),
    Virtual(Perm<VirtualCall>),
    TypeTest(Perm<TypeTest>),
}

#[derive(Default)]
pub struct MethodProfile {
    pub invocations: Counter,
    /// Iterations of all the method's loops. The interpreter adds them in batches.
    pub back_edges: Counter,
    sites: RefCell<FxHashMap<u32, SiteProfile>>,
    /// The instructions that an exception has come out of, ascending.
    exception_sites: RefCell<Vec<u32>>,
}

impl MethodProfile {
    /// A call or type test has a record once it is linked, and a branch once the method is translated.
    pub fn site(&self, bci: u32) -> Option<SiteProfile> {
        self.sites.borrow().get(&bci).copied()
    }

    fn site_or_insert(&self, bci: u32, create: impl FnOnce() -> SiteProfile) -> SiteProfile {
        *self.sites.borrow_mut().entry(bci).or_insert_with(create)
    }

    pub(crate) fn branch(&self, arena: &Arena, bci: u32) -> Perm<BranchProfile> {
        match self.site_or_insert(bci, || SiteProfile::Branch(arena.keep(BranchProfile::default()))) {
            SiteProfile::Branch(profile) => profile,
            _ => unreachable!("an instruction has one kind of profile"),
        }
    }

    /// Two threads, or two translations, may link one instruction. They share the first one's record.
    pub(crate) fn call(&self, arena: &Arena, bci: u32, binding: Binding) -> SiteProfile {
        self.site_or_insert(bci, || match binding {
            Binding::Direct(target) => {
                SiteProfile::Direct(arena.keep(DirectCall { target, count: Counter::default() }))
            }
            Binding::Virtual { class, resolved } => {
                let (receivers, targets) = Default::default();
                SiteProfile::Virtual(arena.keep(VirtualCall { receivers, targets, class, resolved }))
            }
        })
    }

    pub(crate) fn type_test(&self, arena: &Arena, bci: u32, class: ClassRef) -> Perm<TypeTest> {
        let (seen, passed, failed) = Default::default();
        match self.site_or_insert(bci, || SiteProfile::TypeTest(arena.keep(TypeTest { seen, passed, failed, class }))) {
            SiteProfile::TypeTest(test) => test,
            _ => unreachable!("an instruction has one kind of profile"),
        }
    }

    pub(crate) fn switch(&self, arena: &Arena, bci: u32, cases: usize) -> &'static [Counter] {
        match self
            .site_or_insert(bci, || SiteProfile::Switch(arena.keep_all((0..cases + 1).map(|_| Counter::default()))))
        {
            SiteProfile::Switch(counters) => counters,
            _ => unreachable!("an instruction has one kind of profile"),
        }
    }

    /// Whether the instruction at `bci` has ever thrown, or passed on a callee's exception.
    pub fn has_thrown(&self, bci: u32) -> bool {
        self.exception_sites.borrow().binary_search(&bci).is_ok()
    }

    pub(crate) fn note_exception(&self, bci: u32) {
        let mut sites = self.exception_sites.borrow_mut();
        if let Err(place) = sites.binary_search(&bci) {
            sites.insert(place, bci);
        }
    }
}
