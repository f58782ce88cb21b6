//! The `java.lang.Class` object of a class.

use cortado_heap::{Ref, RootSlot};

use super::{Class, ClassRef};
use crate::{JavaResult, Obj, Vm};

/// The field that the VM adds to `java.lang.Class`.
pub(super) const HUB_FIELD: (&str, &str) = ("<hub>", "I");

impl Class {
    /// The root slot that holds its mirror, once that is made.
    #[inline]
    pub fn mirror_slot(&self) -> Option<RootSlot> {
        // SAFETY: `make_mirror` stores only the address of a root slot, which is never freed.
        Some(self.hub.mirror.get()).filter(|&address| address != 0).map(|address| unsafe { RootSlot::at(address) })
    }
}

impl Vm {
    pub fn mirror(&self, class: ClassRef) -> JavaResult<Obj> {
        self.non_null(self.mirror_slot(class)?.get())
    }

    #[inline]
    pub(crate) fn mirror_slot(&self, class: ClassRef) -> JavaResult<RootSlot> {
        class.mirror_slot().map_or_else(|| self.make_mirror(class), Ok)
    }

    /// The class that `object` stands for, if it is a `java.lang.Class`.
    pub fn mirrored_class(&self, object: &Obj) -> Option<ClassRef> {
        self.class_mirrored_at(object.raw())
    }

    /// `object` is not null.
    #[inline]
    pub(crate) fn class_mirrored_at(&self, object: Ref) -> Option<ClassRef> {
        let core = self.core();
        // SAFETY: `check_instantiable` refuses `java.lang.Class`, so `make_mirror` made this, and put a hub's address here.
        (object.hub_address() == core.class.hub.address())
            .then(|| unsafe { ClassRef::of_hub_address(object.load(core.mirror_hub)) })
    }

    fn make_mirror(&self, class: ClassRef) -> JavaResult<RootSlot> {
        let core = self.core();
        let mirror = self.non_null(self.allocate(core.class, 0)?)?;
        // SAFETY: that is the offset of an int field.
        unsafe { mirror.raw().store(core.mirror_hub, class.hub.address()) };
        self.library.fill_mirror(self, class, &mirror)?;
        // Filling it in may have run code that asked for this same mirror.
        if let Some(slot) = class.mirror_slot() {
            return Ok(slot);
        }
        let slot = self.new_root(mirror.raw())?;
        class.hub.mirror.set(slot.address());
        Ok(slot)
    }
}
