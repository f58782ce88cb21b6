//! A compiled method that has no address yet.

use std::ops::Range;

use cortado_ir::Graph;
use cranelift_codegen::ir::Function;
use cranelift_codegen::{CompiledCode, FinalizedMachExceptionHandler};
use cranelift_module::{FuncId, ModuleReloc, ModuleRelocTarget};

use crate::abi::Routine;
use crate::error::{CompileError, MAX_FRAME_SIZE};
use crate::lower::{Lowered, Mark, Role};
use crate::metadata::{Metadata, SiteKind};

pub struct MachineCode {
    pub metadata: Metadata,
    /// What a profiler calls it.
    pub(crate) name: String,
    /// The instructions, then the constants.
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<ModuleReloc>,
    /// The method that a call to offset zero runs. None for an OSR entry.
    pub(crate) method: Option<u64>,
    pub(crate) marks: Vec<Mark>,
    /// Stretches of code in order, each with its index in `marks`.
    pub(crate) spans: Vec<(Range<u32>, usize)>,
}

/// What a relocation refers to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Method(u64),
    Routine(Routine),
}

impl MachineCode {
    pub(crate) fn new(
        graph: &Graph,
        function: &Function,
        compiled: &CompiledCode,
        Lowered { metadata, marks, slots }: Lowered,
    ) -> Result<Self, CompileError> {
        let buffer = &compiled.buffer;
        let layout = buffer.frame_layout().expect("a function has a frame");
        if layout.frame_to_fp_offset > MAX_FRAME_SIZE {
            return Err(CompileError::FrameTooLarge(layout.frame_to_fp_offset));
        }
        let relocation = |relocation| ModuleReloc::from_mach_reloc(relocation, function, FuncId::from_u32(0));
        let spans = buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
        let mut code = Self {
            metadata,
            name: graph.symbols.method_name(graph.method()),
            bytes: buffer.data().to_vec(),
            relocations: buffer.relocs().iter().map(relocation).collect(),
            method: graph.osr_bci.is_none().then(|| graph.symbols[graph.method()].key),
            marks,
            spans: spans.map(|span| (span.start..span.end, span.loc.bits() as usize)).collect(),
        };
        code.metadata.slots_offset = layout.stackslots[slots].offset as i32 - layout.frame_to_fp_offset as i32;

        for call in buffer.call_sites() {
            if let Some((_, Mark { role: Role::Site(index), .. })) = code.mark_at(call.ret_addr - 1) {
                let site = &mut code.metadata.sites[index];
                site.return_offset = call.ret_addr;
                site.landing = call.exception_handlers.iter().find_map(|handler| match *handler {
                    FinalizedMachExceptionHandler::Default(offset) => Some(offset),
                    _ => None,
                });
            }
        }
        code.metadata.sites.retain(|site| site.return_offset != 0);
        code.metadata.sites.sort_unstable_by_key(|site| site.return_offset);
        code.metadata.sites.shrink_to_fit();
        code.metadata.frames.shrink_to_fit();
        Ok(code)
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// What the code at this offset is for, and where that stretch ends.
    pub(crate) fn mark_at(&self, offset: u32) -> Option<(u32, Mark)> {
        let (span, mark) = self.spans.get(self.spans.partition_point(|(span, _)| span.end <= offset))?;
        span.contains(&offset).then(|| (span.end, self.marks[*mark]))
    }

    /// None if it refers to a function of the C library that stands in for an instruction which the machine lacks.
    pub(crate) fn symbol(&self, relocation: &ModuleReloc) -> Option<Symbol> {
        let ModuleRelocTarget::User { index, .. } = relocation.name else { return None };
        Some(match self.metadata.site_at(relocation.offset + 4).map(|site| site.kind) {
            Some(SiteKind::Call { method }) => Symbol::Method(method),
            _ => Symbol::Routine(Routine::all().nth(index as usize)?),
        })
    }
}
