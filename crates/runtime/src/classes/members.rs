//! Fields and methods.

use std::cell::{Cell, OnceCell};
use std::fmt;

use cortado_classfile::{self as classfile, Bci, Code, FieldFlags, Kind, MethodFlags, MethodType, Primitive};

use super::bodies::{CompiledBody, InterpretedBody, NativeBody};
use super::{ClassRef, MethodProfile};
use crate::Vm;
use crate::perm::Perm;

const HIDDEN: &str = "Ljdk/internal/vm/annotation/Hidden;";
const STABLE: &str = "Ljdk/internal/vm/annotation/Stable;";

pub type FieldRef = Perm<Field>;
pub type MethodRef = Perm<Method>;

pub struct Field {
    pub class: ClassRef,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub flags: FieldFlags,
    /// The offset in an object or, for a static field, its address.
    pub offset: u32,
    /// Its place in the class file. `None` for a field that the VM added.
    pub index: Option<u16>,
    /// Whether anything but a constructor of its class may have stored to it.
    pub(crate) may_change: Cell<bool>,
    pub(super) refusal: Cell<Option<super::groups::Refusal>>,
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.flags.contains(FieldFlags::STATIC)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(FieldFlags::FINAL)
    }

    /// `None` for a reference.
    pub fn primitive(&self) -> Option<Primitive> {
        Primitive::from_letter(self.descriptor.as_bytes()[0])
    }

    pub fn kind(&self) -> Kind {
        self.primitive().map_or(Kind::Reference, Primitive::kind)
    }

    pub fn declaration(&self) -> Option<classfile::Field<'static>> {
        self.index.map(|index| self.class.class_file().field(index.into()))
    }

    /// Whether it is final, and even reflection cannot set it.
    pub fn is_truly_final(&self) -> bool {
        let in_record = self.class.superclass.is_some_and(|parent| parent.name == "java/lang/Record");
        self.is_final() && (self.is_static() || self.class.is_hidden || in_record)
    }

    /// Whether the library promises that neither it, once it is not zero, nor the elements of its array change again.
    pub fn is_marked_stable(&self) -> bool {
        let marked = |field: classfile::Field<'_>| field.attributes().has_annotation(STABLE);
        self.class.is_trusted() && self.declaration().is_some_and(marked)
    }

    /// Whether compiled code may take a value of this instance field, other than zero, as permanent.
    pub fn is_stable(&self) -> bool {
        // A method handle is a tree of constants. Its form and entry may be replaced, but only by ones that do the same.
        let in_method_handle = self.class.package() == "java/lang/invoke"
            && match self.name {
                "target" => self.class.name != "java/lang/invoke/CallSite" && self.is_final(),
                "vmentry" => true,
                _ => self.is_final() || self.index.is_none(),
            };
        self.is_truly_final() || self.is_marked_stable() || in_method_handle
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.name)
    }
}

/// What every call reads comes first, so that it shares a cache line.
#[repr(C)]
pub struct Method {
    pub(crate) interpreted: InterpretedBody,
    /// With the receiver.
    pub argument_words: u16,
    pub flags: MethodFlags,
    /// Its place in the class file.
    pub index: u16,
    /// `None` for `void`.
    pub result: Option<Kind>,
    pub profile: MethodProfile,
    /// The Rust function that is its body, even if it has bytecode.
    pub(crate) native: Option<NativeBody>,
    pub class: ClassRef,
    pub name: &'static str,
    pub descriptor: &'static str,
    hidden: OnceCell<bool>,
    /// Zero until [`Vm::number_of`] is asked.
    number: Cell<u32>,
    /// Set in a stand-in from [`Vm::called_through`]: the interface that a call names, and the method that it resolved to.
    pub(super) stands_for: OnceCell<(ClassRef, MethodRef)>,
    pub(crate) jit: CompiledBody,
}

impl Method {
    #[inline]
    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    #[inline]
    pub fn is_synchronized(&self) -> bool {
        self.flags.contains(MethodFlags::SYNCHRONIZED)
    }

    pub fn is_private(&self) -> bool {
        self.flags.contains(MethodFlags::PRIVATE)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.contains(MethodFlags::ABSTRACT)
    }

    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    /// Whether a call runs this very method, whatever its receiver.
    pub fn is_bound(&self) -> bool {
        let sealed = MethodFlags::STATIC | MethodFlags::PRIVATE | MethodFlags::FINAL;
        self.flags.intersects(sealed) || self.class.is_final() || self.is_constructor()
    }

    /// Whether it runs bytecode.
    #[inline]
    pub fn has_code(&self) -> bool {
        self.native.is_none() && !self.flags.intersects(MethodFlags::NATIVE | MethodFlags::ABSTRACT)
    }

    pub fn code(&self) -> Option<Code<'static>> {
        self.declaration().code().filter(|_| self.native.is_none())
    }

    pub fn declaration(&self) -> classfile::Method<'static> {
        self.class.class_file().method(self.index.into())
    }

    /// Whether it has one of the annotations by which the library speaks to the VM. They mean nothing on other classes.
    pub fn is_marked(&self, annotation: &str) -> bool {
        self.class.is_trusted() && self.declaration().attributes().has_annotation(annotation)
    }

    /// Whether stack traces leave it out. Each new exception asks this of every frame.
    #[inline]
    pub fn is_hidden(&self) -> bool {
        *self.hidden.get_or_init(|| self.class.is_hidden || self.is_marked(HIDDEN))
    }

    pub fn method_type(&self) -> MethodType<'static> {
        MethodType::parse(self.descriptor).expect("checked when the class was defined")
    }

    /// The kinds of the receiver, if there is one, and of the parameters.
    pub fn argument_kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        argument_kinds(self.is_static(), self.method_type())
    }

    /// `int java.lang.String.indexOf(int, int)`
    pub fn signature(&self) -> String {
        self.method_type().java_signature(self.class.name, self.name)
    }
}

fn argument_kinds(is_static: bool, method_type: MethodType<'static>) -> impl Iterator<Item = Kind> {
    let receiver = (!is_static).then_some(Kind::Reference);
    receiver.into_iter().chain(method_type.parameters().map(|parameter| parameter.kind()))
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.name)
    }
}

/// A place in a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub method: MethodRef,
    /// Zero in a native.
    pub bci: Bci,
}

impl Frame {
    pub fn line(self) -> Option<u16> {
        self.method.code()?.line_at(self.bci)
    }
}

impl Vm {
    /// The method at `index` in the class file. Moves no object.
    #[inline]
    pub fn method_at(&self, class: ClassRef, index: usize) -> MethodRef {
        class.methods[index].get().unwrap_or_else(|| self.make_method(class, index))
    }

    /// The methods that a class declares, in the file's order.
    pub fn declared_methods(&self, class: ClassRef) -> impl ExactSizeIterator<Item = MethodRef> {
        (0..class.methods.len()).map(move |index| self.method_at(class, index))
    }

    /// A number above zero by which a Java object can name the method. Unlike an address, it is harmless if forged.
    #[inline]
    pub fn number_of(&self, method: MethodRef) -> u32 {
        if method.number.get() == 0 {
            let mut numbered = self.classes.numbered_methods.borrow_mut();
            numbered.push(method);
            method.number.set(numbered.len() as u32);
        }
        method.number.get()
    }

    pub fn numbered_method(&self, number: u32) -> Option<MethodRef> {
        self.classes.numbered_methods.borrow().get((number as usize).checked_sub(1)?).copied()
    }

    /// The twin of a replaced method that runs its bytecode. Called from the native, it takes its place in stack walks.
    pub fn without_native(&self, method: MethodRef) -> MethodRef {
        let twin = || self.new_method(method.class, method.index.into(), false);
        *self.classes.without_natives.borrow_mut().entry(method).or_insert_with(twin)
    }

    /// What compiled code should dispatch on. If a call names an interface that only inherits the method, that is a stand-in,
    /// whose own column in the dispatch tables is filled in only for classes that implement the interface.
    pub(crate) fn called_through(&self, named: ClassRef, resolved: MethodRef) -> MethodRef {
        if !named.is_interface() || named == resolved.class {
            return resolved;
        }
        *self.classes.stand_ins.borrow_mut().entry((named, resolved)).or_insert_with(|| {
            let stand_in = self.new_method(resolved.class, resolved.index.into(), false);
            stand_in.stands_for.get_or_init(|| (named, resolved));
            stand_in
        })
    }

    fn make_method(&self, class: ClassRef, index: usize) -> MethodRef {
        let method = self.new_method(class, index, true);
        class.methods[index].set(Some(method));
        method
    }

    fn new_method(&self, class: ClassRef, index: usize, bind_native: bool) -> MethodRef {
        let declared = class.class_file().method(index);
        let (name, descriptor, flags) = (declared.name(), declared.descriptor(), declared.flags());
        let method_type = declared.method_type().expect("checked when the class was defined");
        let may_be_native = bind_native && (class.is_trusted() || flags.contains(MethodFlags::NATIVE));
        let native = may_be_native.then(|| self.library.native(&class, name, descriptor)).flatten();
        self.arena.keep(Method {
            interpreted: Default::default(),
            argument_words: method_type.parameter_words() + u16::from(!declared.is_static()),
            flags,
            index: index as u16,
            result: method_type.result().map(|result| result.kind()),
            profile: MethodProfile::default(),
            native: native.and_then(|native| native.body_for(argument_kinds(declared.is_static(), method_type))),
            class,
            name,
            descriptor,
            hidden: OnceCell::new(),
            number: Cell::new(0),
            stands_for: OnceCell::new(),
            jit: Default::default(),
        })
    }
}
