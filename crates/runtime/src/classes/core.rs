//! The classes that the runtime itself relies on.

use cortado_classfile::Primitive;

use super::ClassRef;
use super::mirrors::HUB_FIELD;
use crate::{JavaResult, Vm};

pub struct Core {
    pub object: ClassRef,
    pub class: ClassRef,
    pub string: ClassRef,
    pub cloneable: ClassRef,
    /// The offset in a `java.lang.Class` of the address of the hub that it stands for.
    pub mirror_hub: u32,
    pub(crate) string_value: u32,
    pub(crate) string_coder: u32,
    /// In the order of [`Primitive::ALL`].
    primitives: Vec<ClassRef>,
    void: ClassRef,
}

impl Vm {
    /// # Panics
    /// Before the first [`Vm::run`].
    #[inline]
    pub fn core(&self) -> &Core {
        self.classes.core.get().expect("the VM has run")
    }

    pub(crate) fn is_bootstrapped(&self) -> bool {
        self.classes.core.get().is_some()
    }

    /// The class of a primitive type, or for `None` that of `void`.
    pub fn primitive_class(&self, primitive: Option<Primitive>) -> ClassRef {
        let core = self.core();
        core.primitives.iter().copied().find(|class| class.primitive == primitive).unwrap_or(core.void)
    }

    pub fn primitive_array_class(&self, primitive: Primitive) -> ClassRef {
        self.primitive_class(Some(primitive)).existing_array_class().expect("made with the primitive")
    }

    /// Loads the core classes, once. No exception can be thrown until then, so a failure stops the VM.
    pub(crate) fn bootstrap(&self) {
        if !self.is_bootstrapped() {
            let core = self.load_core().expect("a failure has stopped the VM");
            self.classes.core.get_or_init(|| core);
        }
    }

    fn load_core(&self) -> JavaResult<Core> {
        let object = self.boot_class("java/lang/Object")?;
        let (class, string) = (self.boot_class("java/lang/Class")?, self.boot_class("java/lang/String")?);
        let with_array = |primitive| {
            let class = self.define_primitive(Some(primitive))?;
            self.array_class(class).map(|_| class)
        };
        Ok(Core {
            object,
            class,
            string,
            cloneable: self.boot_class("java/lang/Cloneable")?,
            mirror_hub: self.field(class, HUB_FIELD.0)?.offset,
            string_value: self.field(string, "value")?.offset,
            string_coder: self.field(string, "coder")?.offset,
            primitives: Primitive::ALL.into_iter().map(with_array).collect::<JavaResult<_>>()?,
            void: self.define_primitive(None)?,
        })
    }
}
