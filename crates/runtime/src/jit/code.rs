//! The installed code of one VM, and the life of each piece.
//!
//! ```text
//! in use --a trap, or better code--> retired --no frame is left in it--> freed
//!    `----a broken assumption------> invalidated ----------------------'
//! ```
//!
//! Retired code takes no new calls, but its frames carry on. The frames of invalidated code are deoptimised as soon as
//! they would run again.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cortado_codegen::metadata::{Metadata, SiteKind};
use cortado_codegen::{CodeMemory, InstallError, Installed, MachineCode};
use cortado_heap::RootSlot;
use rustc_hash::FxHashSet;

use super::keys::method_of;
use crate::events::{Invalidation, Task};
use crate::{Event, Vm};

/// Address space. Only the pages in use take memory.
const CAPACITY: usize = 256 << 20;
/// Dead code is looked for each time that this much more has been retired, and when the cache is full.
const SWEEP_BYTES: usize = 1 << 20;
const STRESSED_SWEEP_BYTES: usize = 8 << 10;
const RECENT_SITES: usize = 512;

pub(crate) struct Code {
    pub(super) task: Task,
    pub(super) installed: Installed,
    pub(super) metadata: Metadata,
    pub(super) traps: Cell<u32>,
    pub(super) retired: Cell<bool>,
    pub(super) invalidation: Cell<Option<Invalidation>>,
    constants: Vec<RootSlot>,
}

/// A site, with the code that it is in.
pub(super) type SiteRef = (Rc<Code>, usize);

#[derive(Default)]
pub(super) struct CodeCache {
    /// Reserved when the first method is installed.
    memory: RefCell<Option<CodeMemory>>,
    by_entry: RefCell<BTreeMap<usize, Rc<Code>>>,
    /// The latest answers of `site_at`, by the low bits of the address.
    recent: RefCell<Vec<(usize, Option<SiteRef>)>>,
    retired_bytes: Cell<usize>,
}

impl CodeCache {
    /// The site that returns to `address`. None if that is not in compiled code.
    #[inline]
    pub fn site_at(&self, address: usize) -> Option<SiteRef> {
        let entry = &mut self.recent.borrow_mut()[address % RECENT_SITES];
        if entry.0 != address {
            *entry = (address, self.search(address));
        }
        entry.1.clone()
    }

    #[inline(never)]
    fn search(&self, address: usize) -> Option<SiteRef> {
        let by_entry = self.by_entry.borrow();
        let (entry, code) = by_entry.range(..address).next_back()?;
        code.installed
            .range()
            .contains(&address)
            .then(|| (code.clone(), code.metadata.site_index((address - entry) as u32).expect("every call is a site")))
    }

    fn with_memory<T>(&self, change: impl FnOnce(&mut CodeMemory) -> T) -> T {
        change(self.memory.borrow_mut().as_mut().expect("some code has been installed"))
    }

    /// Points the direct call at a site at `entry`.
    pub fn link_call(&self, code: &Code, return_offset: u32, entry: usize) {
        self.with_memory(|memory| memory.link_call(&code.installed, return_offset, Some(entry)));
    }
}

impl Vm {
    /// Makes the code the one that its method or loop runs from now on.
    pub(super) fn install(&self, task: Task, machine_code: MachineCode) -> Result<Rc<Code>, InstallError> {
        let cache = &self.jit.code;
        if cache.retired_bytes.get() >= if self.options.stress.deopt { STRESSED_SWEEP_BYTES } else { SWEEP_BYTES } {
            self.free_dead_code();
        }
        if cache.memory.borrow().is_none() {
            cache.memory.replace(Some(CodeMemory::new(self.options.faults.code_cache_size.unwrap_or(CAPACITY))?));
            cache.recent.replace(vec![(0, None); RECENT_SITES]);
            self.connect_exits();
        }
        let entry_of = |callee| method_of(callee).jit.entry();
        let place = || cache.with_memory(|memory| memory.install(&machine_code, entry_of));
        let installed = place().or_else(|_| {
            self.free_dead_code();
            place()
        })?;
        let (method, mut metadata) = (task.method, machine_code.metadata);
        let used = std::mem::take(&mut metadata.roots);
        let constants = self.jit.constants.borrow_mut().extract_if(.., |root| used.contains(&root.address())).collect();
        let (traps, retired, invalidation) = Default::default();
        let code = Rc::new(Code { task, installed, metadata, traps, retired, invalidation, constants });
        cache.by_entry.borrow_mut().insert(code.installed.entry(), code.clone());
        if let Some(previous) = method.jit.code(task.osr_bci) {
            self.retire_code(&previous);
        }
        method.jit.add(&code);
        if task.osr_bci.is_none() && self.is_worth_entering(method) {
            method.interpreted.divert_calls();
        }
        Ok(code)
    }

    /// Callers that are linked to the code find a jump to the call stub, which links them afresh.
    pub(super) fn retire_code(&self, code: &Rc<Code>) {
        if !code.retired.replace(true) {
            let cache = &self.jit.code;
            code.task.method.jit.remove(code);
            cache.with_memory(|memory| memory.retire(&code.installed));
            cache.retired_bytes.set(cache.retired_bytes.get() + code.installed.range().len());
        }
    }

    pub(super) fn invalidate(&self, code: &Rc<Code>, cause: Invalidation) {
        if code.invalidation.get().is_none() {
            code.invalidation.set(Some(cause));
            if !code.retired.get() {
                self.retire_code(code);
                code.task.method.jit.set_back(code.task.method);
            }
            self.jit.code.with_memory(|memory| memory.invalidate(&code.installed, &code.metadata));
            self.announce(Event::Invalidated(code.task, cause));
        }
    }

    fn free_dead_code(&self) {
        let cache = &self.jit.code;
        let mut running = FxHashSet::default();
        for thread in self.threads() {
            running.extend(self.compiled_frames(&thread).iter().map(|stop| stop.code.installed.entry()));
        }
        let mut by_entry = cache.by_entry.borrow_mut();
        let is_dead = |entry: &usize, code: &mut Rc<Code>| code.retired.get() && !running.contains(entry);
        let dead: BTreeMap<usize, Rc<Code>> = by_entry.extract_if(.., is_dead).collect();

        cache.with_memory(|memory| {
            // Invalidated code makes no more calls, and its patches may lie over them.
            for code in by_entry.values().filter(|code| code.invalidation.get().is_none()) {
                for site in code.metadata.sites.iter().filter(|site| matches!(site.kind, SiteKind::Call { .. })) {
                    if dead.contains_key(&memory.call_target(&code.installed, site.return_offset)) {
                        memory.link_call(&code.installed, site.return_offset, None);
                    }
                }
            }
            self.jit.dispatch.unlink_all();
            for code in dead.values() {
                // SAFETY: no thread has a frame in it, and every link to it has just been undone.
                unsafe { memory.release(&code.installed) };
                self.free_constants(code.constants.iter().copied());
            }
        });
        let is_dead = |code: &Code| dead.contains_key(&code.installed.entry());
        self.jit.hierarchy.forget(is_dead);
        self.jit.provisional.forget(is_dead);
        cache.recent.borrow_mut().fill((0, None));
        cache.retired_bytes.set(0);
    }
}
