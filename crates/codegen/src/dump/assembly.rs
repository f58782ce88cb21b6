//! The disassembly, with labels, named operands and a note at each way out of the code.

use std::collections::BTreeMap;
use std::mem::offset_of;

use cortado_ir::Graph;
use iced_x86::{
    Formatter, Instruction, IntelFormatter, MemorySizeOptions, Mnemonic, OpKind, Register, SymbolResolver, SymbolResult,
};

use super::names::Names;
use super::{Line, Listing};
use crate::abi::Context;
use crate::decode::{Item, decode};
use crate::lower::Role;
use crate::machine_code::{MachineCode, Symbol};
use crate::metadata::{Site, SiteKind};

fn jump_target(item: &Item) -> Option<u32> {
    match item {
        Item::Instruction(inst) => (inst.op0_kind() == OpKind::NearBranch64 && inst.mnemonic() != Mnemonic::Call)
            .then(|| inst.near_branch_target() as u32),
        Item::Case { target, .. } => Some(*target),
    }
}

impl SymbolResolver for Names {
    fn symbol(&mut self, _: &Instruction, _: u32, _: Option<u32>, address: u64, _: u32) -> Option<SymbolResult<'_>> {
        self.get(address).map(|name| SymbolResult::with_str(address, name))
    }
}

fn formatter(names: &Names) -> IntelFormatter {
    let mut formatter = IntelFormatter::with_options(Some(Box::new(names.clone())), None);
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_first_operand_char_index(8);
    options.set_memory_size_options(MemorySizeOptions::Default);
    formatter
}

fn method_name(graph: &Graph, key: u64) -> String {
    graph.symbols.method_name(graph.symbols.find_method(key).expect("the graph names its callees"))
}

fn site_note(graph: &Graph, site: &Site) -> Option<String> {
    Some(match site.kind {
        SiteKind::Call { .. } | SiteKind::Runtime { .. } => return None,
        SiteKind::VirtualCall { method } => format!("virtual call of {}", method_name(graph, method)),
        SiteKind::Trap(reason) => format!("uncommon trap: {reason} ({})", reason.description()),
        SiteKind::Throw => "throw".to_owned(),
        SiteKind::Poll => "safepoint".to_owned(),
        SiteKind::Heat => "report that the method is hot".to_owned(),
        SiteKind::Allocate => "allocate when the nursery is full".to_owned(),
        SiteKind::Lock => "wait for the lock".to_owned(),
        SiteKind::Unlock => "unlock out of order".to_owned(),
        SiteKind::Subtype => "subtype test that is not cached".to_owned(),
    })
}

fn context_field(offset: usize) -> Option<&'static str> {
    let fields = [
        (offset_of!(Context, allocation_top), "allocation top"),
        (offset_of!(Context, allocation_end), "allocation end"),
        (offset_of!(Context, stack_limit), "poll"),
        (offset_of!(Context, lock_top), "lock stack"),
    ];
    fields.into_iter().find(|field| field.0 == offset).map(|field| field.1)
}

struct Printer<'a> {
    graph: &'a Graph,
    code: &'a MachineCode,
    labels: BTreeMap<u32, String>,
    callees: BTreeMap<u32, String>,
    formatter: IntelFormatter,
    /// The register that the previous instruction copied the context's address to.
    context_copy: Option<Register>,
}

impl Printer<'_> {
    fn text(&mut self, item: &Item) -> String {
        let target = jump_target(item).map(|target| &self.labels[&target]);
        let mut text = String::new();
        let Item::Instruction(inst) = item else { return format!("  .case   {}", target.unwrap_or(&text)) };
        match target.or(self.callees.get(&inst.next_ip32())) {
            Some(name) => {
                self.formatter.format_mnemonic(inst, &mut text);
                format!("  {:<7} {name}", text.trim_end_matches(" short"))
            }
            None => {
                self.formatter.format(inst, &mut text);
                format!("  {text}")
            }
        }
    }

    fn note(&mut self, item: &Item, role: Option<Role>) -> Option<String> {
        let Item::Instruction(inst) = item else { return None };
        let copies_context = inst.op1_kind() == OpKind::Register && inst.op1_register() == Register::R15;
        let context = std::mem::replace(&mut self.context_copy, copies_context.then(|| inst.op0_register()));
        if let Some(site) = self.code.metadata.site_at(inst.next_ip32()) {
            let landing = site.landing.map(|landing| format!("exceptions go to {}", self.labels[&landing]));
            return site_note(self.graph, site).into_iter().chain(landing).reduce(|a, b| format!("{a}, {b}"));
        }
        match role {
            Some(Role::Guard(reason)) if jump_target(item).is_some() && inst.mnemonic() != Mnemonic::Jmp => {
                Some(format!("guard: {reason}"))
            }
            _ if inst.memory_base() == context.unwrap_or(Register::R15) => {
                context_field(inst.memory_displacement32() as usize).map(str::to_owned)
            }
            _ => None,
        }
    }
}

pub(super) fn listing(graph: &Graph, names: &Names, code: &MachineCode) -> Listing {
    let items: Vec<_> = decode(code).collect();
    let landings = code.metadata.sites.iter().filter_map(|site| site.landing);
    let targets = items.iter().filter_map(|(_, item)| jump_target(item)).chain(landings);
    let mut labels: BTreeMap<u32, String> = targets.map(|offset| (offset, String::new())).collect();
    for (number, label) in labels.values_mut().enumerate() {
        *label = format!("L{number}");
    }
    let callees = code.relocations.iter().filter_map(|relocation| {
        let end = relocation.offset + 4;
        let name = match (code.symbol(relocation)?, code.metadata.site_at(end).map(|site| site.kind)) {
            (_, Some(SiteKind::Runtime { routine, .. })) => routine.to_string(),
            (_, Some(SiteKind::Trap(_))) => "deoptimize".to_owned(),
            (Symbol::Method(method), _) => method_name(graph, method),
            (Symbol::Routine(routine), _) => routine.name().to_owned(),
        };
        Some((end, name))
    });
    let callees = callees.collect();

    let mut printer = Printer { graph, code, labels, callees, formatter: formatter(names), context_copy: None };
    let mut lines = Vec::new();
    for (offset, item) in &items {
        lines.extend(printer.labels.get(offset).map(|label| Line { text: format!("{label}:"), ..Line::default() }));
        let mark = code.mark_at(*offset).map(|(_, mark)| mark);
        let (text, note) = (printer.text(item), printer.note(item, mark.map(|mark| mark.role)));
        lines.push(Line { offset: Some(*offset), text, note, position: mark.map(|mark| mark.position) });
    }
    Listing { lines }
}
