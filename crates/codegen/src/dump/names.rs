//! Names for the addresses that code embeds, which differ from run to run.

use cortado_ir::{Graph, Op};
use rustc_hash::FxHashMap;

use crate::lower::Target;

#[derive(Clone)]
pub(super) struct Names(FxHashMap<u64, String>);

impl Names {
    pub fn new(graph: &Graph, target: &Target) -> Self {
        let symbols = &graph.symbols;
        let barrier = target.barrier;
        let mut names = FxHashMap::default();
        let mut name = |address: u64, name: String| drop(names.insert(address, name));
        name(barrier.young_start().into(), "young_start".to_owned());
        name(barrier.cards() as u64, "card_table".to_owned());
        name(barrier.summary() as u64, "card_summary".to_owned());
        name(target.current_thread.into(), "&current_thread".to_owned());
        for (class, info) in &symbols.classes {
            name(info.hub.into(), format!("hub({})", symbols.class_name(class)));
            name(u64::from(info.hub) | 1, format!("not_hub({})", symbols.class_name(class)));
        }
        for (field, info) in symbols.fields.iter().filter(|(_, info)| info.is_static) {
            name(info.offset.into(), format!("&{}", symbols.field_name(field)));
        }
        for (object, info) in &symbols.objects {
            name(info.slot.into(), format!("&{object}({})", symbols.class_name(info.class)));
        }
        for inst in graph.values.values() {
            if let Op::Count(address) | Op::CountHeat(address) | Op::CountReceiver(address) = inst.op {
                name(address, "&profile".to_owned());
            }
        }
        // No address is this low, but a graph that was parsed from text has zeros for them.
        names.retain(|&address, _| address > 0xffff);
        Self(names)
    }

    /// A 32-bit address may come sign-extended.
    pub fn get(&self, bits: u64) -> Option<&str> {
        let unsigned = i32::try_from(bits as i64).map_or(bits, |narrow| u64::from(narrow as u32));
        self.0.get(&unsigned).map(String::as_str)
    }
}
