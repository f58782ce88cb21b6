//! Executable memory: installing code, patching it and taking it back.
//!
//! A page is writable or executable, never both. That is safe because every change is made on the
//! one thread that runs Java code, which is then in the runtime.

mod arena;

use std::io;
use std::ops::Range;

use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_jit::{BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule};
use cranelift_module::{Linkage, Module, ModuleError, ModuleReloc, ModuleResult, default_libcall_names};
use rustc_hash::FxHashMap;

use crate::abi::Routine;
use crate::compiler::host_isa;
use crate::error::CompileError;
use crate::machine_code::{MachineCode, Symbol};
use crate::metadata::Metadata;
use arena::{Arena, Writable};

/// A cache line, so that code runs at the same speed wherever it lands.
const ALIGNMENT: usize = 64;
const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;
/// The size of a `call rel32` or `jmp rel32`.
const BRANCH_SIZE: usize = 5;
/// `jmp [rip + 2]`, padding, and then the address.
const VENEER: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];
const VENEER_SIZE: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("the code cache is full")]
    Full,
    #[error("the system gave no memory for code: {0}")]
    System(#[from] io::Error),
    #[error(transparent)]
    Host(#[from] CompileError),
    #[error("linking failed: {0}")]
    Link(#[from] Box<ModuleError>),
}

/// The addresses that one method's code occupies, until [`CodeMemory::release`].
#[derive(Debug)]
pub struct Installed(Range<usize>);

impl Installed {
    #[inline]
    pub fn entry(&self) -> usize {
        self.0.start
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }
}

/// All the code of one VM. It starts with a veneer for each [`Routine`], which may lie too far away for a near call.
pub struct CodeMemory {
    arena: Arena,
    isa: OwnedTargetIsa,
}

/// Gives cranelift-jit the range that has been set aside for one function.
struct Provider {
    range: Range<usize>,
    pages: Option<Writable>,
}

impl JITMemoryProvider for Provider {
    fn allocate(&mut self, size: usize, _align: u64, _kind: JITMemoryKind) -> io::Result<*mut u8> {
        assert!(size <= self.range.len(), "cranelift-jit writes only where it has room");
        Ok(self.range.start as *mut u8)
    }

    unsafe fn free_memory(&mut self) {}

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        self.pages = None;
        Ok(())
    }
}

fn branch(opcode: u8, at: usize, target: usize) -> [u8; BRANCH_SIZE] {
    let distance = i32::try_from(target.wrapping_sub(at + BRANCH_SIZE) as isize).expect("all code is in one arena");
    let [a, b, c, d] = distance.to_le_bytes();
    [opcode, a, b, c, d]
}

impl CodeMemory {
    /// Reserves `capacity` bytes of address space, which must be less than 2 GiB.
    pub fn new(capacity: usize) -> Result<Self, InstallError> {
        let mut arena = Arena::new(capacity)?;
        let size = (Routine::all().count() * VENEER_SIZE).next_multiple_of(ALIGNMENT);
        let veneers = arena.allocate(size).ok_or(InstallError::Full)?;
        let memory = Self { arena, isa: host_isa()? };
        // SAFETY: the range is in the arena, and there is no code yet.
        let mut pages = unsafe { Writable::open(veneers)? };
        for routine in Routine::all() {
            pages.write(memory.veneer(routine), &[VENEER, routine.address().to_le_bytes()].concat());
        }
        Ok(memory)
    }

    fn veneer(&self, routine: Routine) -> usize {
        self.arena.base() + routine.index() * VENEER_SIZE
    }

    /// Copies code in and links it. A direct call goes to what `entry_of` gives for its method, or else to the call stub.
    pub fn install(
        &mut self,
        code: &MachineCode,
        entry_of: impl Fn(u64) -> Option<usize>,
    ) -> Result<Installed, InstallError> {
        // Invalidation writes a call after the last call too.
        let size = (code.size() + BRANCH_SIZE).next_multiple_of(ALIGNMENT);
        let range = self.arena.allocate(size).ok_or(InstallError::Full)?;
        let address_of = |symbol| match symbol {
            Symbol::Method(method) if code.method == Some(method) => range.start,
            Symbol::Method(method) => entry_of(method).unwrap_or(self.veneer(Routine::CallStub)),
            Symbol::Routine(routine) => self.veneer(routine),
        };
        match self.link(code, range.clone(), address_of) {
            Ok(()) => Ok(Installed(range)),
            Err(error) => {
                self.arena.release(range);
                Err(error)
            }
        }
    }

    /// A module never forgets a function, so each gets one of its own, which is dropped once the code is in place.
    fn link(
        &self,
        code: &MachineCode,
        range: Range<usize>,
        address_of: impl Fn(Symbol) -> usize,
    ) -> Result<(), InstallError> {
        let mut builder = JITBuilder::with_isa(self.isa.clone(), default_libcall_names());
        let mut names = FxHashMap::default();
        for symbol in code.relocations.iter().filter_map(|relocation| code.symbol(relocation)) {
            let name = names.len();
            names.entry(symbol).or_insert_with(|| {
                builder.symbol(name.to_string(), address_of(symbol) as *const u8);
                name.to_string()
            });
        }
        // SAFETY: the range is in the arena, and the thread that runs Java code is here.
        let pages = unsafe { Writable::open(range.clone())? };
        builder.memory_provider(Box::new(Provider { range, pages: Some(pages) }));

        let mut module = JITModule::new(builder);
        let signature = Signature::new(CallConv::SystemV);
        let mut relocations: Vec<ModuleReloc> = code.relocations.clone();
        for relocation in &mut relocations {
            if let Some(symbol) = code.symbol(relocation) {
                let import = module.declare_function(&names[&symbol], Linkage::Import, &signature);
                relocation.name = import.map_err(Box::new)?.into();
            }
        }
        let function = module.declare_function(&code.name, Linkage::Local, &signature).map_err(Box::new)?;
        module.define_function_bytes(function, ALIGNMENT as u64, &code.bytes, &relocations).map_err(Box::new)?;
        Ok(module.finalize_definitions().map_err(Box::new)?)
    }

    fn open(&mut self, range: Range<usize>) -> Writable {
        // SAFETY: callers pass part of an `Installed`, and the thread that runs Java code is here.
        unsafe { Writable::open(range) }.expect("code pages become writable")
    }

    /// Where the direct call that returns to `return_offset` goes.
    pub fn call_target(&self, code: &Installed, return_offset: u32) -> usize {
        let after = code.entry() + return_offset as usize;
        assert!(return_offset as usize >= BRANCH_SIZE && code.0.contains(&after));
        // SAFETY: the four bytes lie in installed code, which is readable.
        after.wrapping_add_signed(unsafe { ((after - 4) as *const i32).read_unaligned() } as isize)
    }

    /// Points the direct call that returns to `return_offset` at an entry, or with none at the call stub.
    pub fn link_call(&mut self, code: &Installed, return_offset: u32, entry: Option<usize>) {
        let at = code.entry() + return_offset as usize - BRANCH_SIZE;
        let call = branch(CALL, at, entry.unwrap_or(self.veneer(Routine::CallStub)));
        self.open(at..at + BRANCH_SIZE).write(at, &call);
    }

    /// Sends all later calls of the code to the call stub. Frames that are already in it carry on.
    pub fn retire(&mut self, code: &Installed) {
        let (entry, stub) = (code.entry(), self.veneer(Routine::CallStub));
        self.open(entry..entry + BRANCH_SIZE).write(entry, &branch(JUMP, entry, stub));
    }

    /// Makes every call in the code come back to the invalidated stub, in whatever frame of whatever thread. The code is
    /// no longer fit to run: the runtime must not resume it at a slow path or a landing pad.
    pub fn invalidate(&mut self, code: &Installed, metadata: &Metadata) {
        let stub = self.veneer(Routine::InvalidatedStub);
        let mut pages = self.open(code.range());
        for site in metadata.sites.iter().filter(|site| site.kind.is_call()) {
            let at = code.entry() + site.return_offset as usize;
            pages.write(at, &branch(CALL, at, stub));
        }
    }

    /// Frees the code for reuse.
    ///
    /// # Safety
    /// No frame may be in it, and nothing may call it or release it again.
    pub unsafe fn release(&mut self, code: &Installed) {
        self.arena.release(code.range());
    }
}
