//! Class loaders, as name spaces. Finding a class's bytes is the library's job.

use std::cell::{Cell, RefCell};

use cortado_classfile::{FieldType, MethodType};
use cortado_heap::RootSlot;
use rustc_hash::FxHashMap;

use super::ClassRef;
use crate::perm::Perm;
use crate::{JavaResult, Obj, Vm};

pub type LoaderRef = Perm<Loader>;

pub struct Loader {
    is_boot: bool,
    object: Cell<Option<RootSlot>>,
    /// The classes that it has defined, or has been asked for and found.
    classes: RefCell<FxHashMap<&'static str, ClassRef>>,
}

impl Loader {
    pub(super) fn boot() -> Self {
        Self { is_boot: true, object: Cell::new(None), classes: RefCell::default() }
    }

    pub fn is_boot(&self) -> bool {
        self.is_boot
    }

    /// As `ClassLoader.findLoadedClass`.
    pub fn find_loaded(&self, name: &str) -> Option<ClassRef> {
        self.classes.borrow().get(name).copied()
    }
}

impl Vm {
    pub fn boot_loader(&self) -> LoaderRef {
        self.classes.boot_loader
    }

    /// A loader with no classes, and as yet no `java.lang.ClassLoader`. Neither it nor its classes are ever unloaded.
    pub fn new_loader(&self) -> LoaderRef {
        self.arena.keep(Loader { is_boot: false, ..Loader::boot() })
    }

    /// Returns the class that has the name from now on, which is another if one was there first.
    pub(super) fn record_class(&self, loader: LoaderRef, class: ClassRef) -> ClassRef {
        let class = *loader.classes.borrow_mut().entry(class.name).or_insert(class);
        self.classes.constraints.settle(loader, class);
        class
    }

    pub fn loader_object(&self, loader: LoaderRef) -> Option<Obj> {
        self.handle(loader.object.get()?.get())
    }

    pub fn set_loader_object(&self, loader: LoaderRef, object: &Obj) -> JavaResult<()> {
        loader.object.set(Some(self.new_root(object.raw())?));
        Ok(())
    }

    /// Loads a class or an array class, by a name like `java/lang/String` or `[I`. `None` if there is no such class.
    pub fn try_load_class(&self, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
        if let Some(class) = loader.find_loaded(name) {
            return Ok(Some(class));
        }
        if name.starts_with('[') {
            let Some(component) = FieldType::parse(name).ok().and_then(FieldType::component) else { return Ok(None) };
            let component = match component.class_name() {
                Some(name) => self.try_load_class(loader, name)?,
                None => Some(self.primitive_class(component.primitive())),
            };
            return component.map(|component| self.array_class(component)).transpose();
        }
        let found = self.library.load_class(self, loader, name)?;
        let Some(class) = found.filter(|class| class.name == name) else { return Ok(None) };
        self.check_constraints(loader, name, Some(class)).map_err(|error| self.raise(error))?;
        Ok(Some(self.record_class(loader, class)))
    }

    /// Like [`Vm::try_load_class`], but a missing class is a `NoClassDefFoundError`.
    pub fn load_class(&self, loader: LoaderRef, name: &str) -> JavaResult<ClassRef> {
        const NOT_FOUND: &str = "java/lang/ClassNotFoundException";

        let cause = match self.try_load_class(loader, name) {
            Ok(Some(class)) => return Ok(class),
            Ok(None) => {
                let element = FieldType::parse(name).ok().filter(|_| name.starts_with('['));
                let missing = element.and_then(|array| array.element().class_name()).unwrap_or(name);
                self.throw(NOT_FOUND, missing.replace('/', "."))
            }
            Err(thrown) if thrown.is(NOT_FOUND) => thrown,
            Err(thrown) => return Err(thrown),
        };
        Err(self.throw_caused_by("java/lang/NoClassDefFoundError", name, &cause))
    }

    /// `None` for any failure but that of the VM itself, which says nothing of the class.
    pub fn load_class_if_possible(&self, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
        let loaded = self.try_load_class(loader, name);
        loaded.or_else(|thrown| if thrown.is("java/lang/VirtualMachineError") { Err(thrown) } else { Ok(None) })
    }

    pub fn boot_class(&self, name: &str) -> JavaResult<ClassRef> {
        self.load_class(self.boot_loader(), name)
    }

    /// Loads the class of a field type, which may be primitive, or for `None` that of `void`.
    pub fn load_type(&self, loader: LoaderRef, field_type: Option<FieldType<'_>>) -> JavaResult<ClassRef> {
        match field_type.and_then(FieldType::class_name) {
            Some(name) => self.load_class(loader, name),
            None => Ok(self.primitive_class(field_type.and_then(FieldType::primitive))),
        }
    }

    pub fn load_parameter_types(&self, loader: LoaderRef, method_type: MethodType<'_>) -> JavaResult<Vec<ClassRef>> {
        method_type.parameters().map(|parameter| self.load_type(loader, Some(parameter))).collect()
    }

    /// What [`Vm::load_class`] would answer, if that is certain without asking a loader. Moves no object.
    pub fn peek_class(&self, loader: LoaderRef, name: &str) -> Option<ClassRef> {
        if let Some(component) = name.strip_prefix('[') {
            let component = FieldType::parse(component).ok()?;
            return match component.class_name() {
                Some(name) => self.peek_class(loader, name)?.existing_array_class(),
                None => self.primitive_class(component.primitive()).existing_array_class(),
            };
        }
        // No other loader may define a class in a `java` package of the boot loader's.
        loader.find_loaded(name).or_else(|| self.boot_loader().find_loaded(name).filter(|_| name.starts_with("java/")))
    }
}
