//! Resolves the names in a class's constant pool, and checks them against the instructions that use them (JVMS 5.4.3).
//!
//! The interpreter *links* an instruction, which may load classes and throw. The JIT only *peeks*, which does neither and
//! moves no object, but gives up where linking would have to.

use cortado_classfile::{self as classfile, FieldType, FormatError, InvokeKind, MemberRef};
use cortado_heap::RootSlot;

use super::access::PRIVATE;
use super::write_once::is_constructors_store;
use super::{ClassRef, FieldRef, LinkError, MethodRef};
use crate::{JavaResult, Thrown, Value, Vm};

/// From this class file version on, only an initialiser may set a final field.
pub(super) const STRICT_FINALS_VERSION: u16 = 53;

/// The outcome of resolving an entry, which stands from then on.
#[derive(Clone)]
pub(super) enum Resolved {
    Class(ClassRef),
    Field(FieldRef),
    /// The class that the entry names, and the method found from there.
    Method(ClassRef, MethodRef),
    /// A call that the library has decided, such as one of a signature-polymorphic method.
    Bound(Binding),
    Constant(Constant),
    Failed(Thrown),
}

/// What `ldc` pushes.
#[derive(Clone, Copy)]
pub(crate) enum Constant {
    Primitive(u64),
    /// The slot may hold null.
    Object(RootSlot),
}

/// What a call runs.
#[derive(Clone, Copy)]
pub enum Binding {
    Direct(MethodRef),
    /// Whatever [`Vm::select_at`] says for the receiver.
    Virtual {
        class: ClassRef,
        resolved: MethodRef,
    },
}

impl ClassRef {
    /// Says what the method entry at `index` of a generated class calls, whatever it names. The target must take and
    /// return the same kinds as the entry.
    pub fn bind_call(self, index: u16, binding: Binding) {
        self.resolved.borrow_mut().insert(index, Resolved::Bound(binding));
    }

    fn resolution(self, index: u16) -> Option<Resolved> {
        self.resolved.borrow().get(&index).cloned()
    }
}

impl Vm {
    fn resolve_once(
        &self,
        class: ClassRef,
        index: u16,
        resolve: impl FnOnce() -> JavaResult<Resolved>,
    ) -> JavaResult<Resolved> {
        let outcome = match class.resolution(index) {
            Some(outcome) => outcome,
            None => {
                let outcome = match resolve() {
                    Err(thrown) if thrown.is("java/lang/LinkageError") => Resolved::Failed(thrown),
                    outcome => outcome?,
                };
                // Another thread may have got there first.
                class.resolved.borrow_mut().entry(index).or_insert(outcome).clone()
            }
        };
        if let Resolved::Failed(thrown) = outcome { Err(thrown) } else { Ok(outcome) }
    }

    /// Throws for a part of the class's file that could not be read.
    pub fn well_formed<T>(&self, class: ClassRef, entry: Result<T, FormatError>) -> JavaResult<T> {
        entry.map_err(|error| self.throw(error.java_class(), format!("{error} in class file {}", class.name)))
    }

    pub fn resolve_class(&self, from: ClassRef, index: u16) -> JavaResult<ClassRef> {
        let name = self.well_formed(from, from.class_file().pool().class_name(index))?;
        let resolved = self.resolve_once(from, index, || {
            let class = if name == from.class_file().name() { from } else { self.load_class(from.loader, name)? };
            if !from.can_access(class) {
                return Err(self.raise(LinkError::InaccessibleClass { from, class: class.innermost() }));
            }
            self.check_module_access(from, class).map_err(|error| self.raise(error))?;
            Ok(Resolved::Class(class))
        })?;
        let Resolved::Class(class) = resolved else { unreachable!("a class entry resolves to a class") };
        Ok(class)
    }

    pub fn peek_resolved_class(&self, from: ClassRef, index: u16) -> Option<ClassRef> {
        match (from.resolution(index), from.class_file().pool().class_name(index).ok()?) {
            (Some(Resolved::Class(class)), _) => Some(class),
            (Some(_), _) => None,
            (None, name) if name == from.class_file().name() => Some(from),
            (None, name) => self
                .peek_class(from.loader, name)
                .filter(|&class| from.can_access(class) && self.check_module_access(from, class).is_ok()),
        }
    }

    /// The value that `ldc` pushes.
    pub fn constant(&self, class: ClassRef, index: u16) -> JavaResult<Value> {
        self.resolve_constant(class, index)?;
        Ok(self.peek_constant(class, index).expect("it has just been resolved"))
    }

    pub(crate) fn resolve_constant(&self, class: ClassRef, index: u16) -> JavaResult<Constant> {
        let resolve = |value: &dyn Fn() -> JavaResult<Value>| {
            let resolved = self.resolve_once(class, index, || {
                Ok(Resolved::Constant(match value()? {
                    Value::Object(object) => {
                        Constant::Object(self.new_root(object.map(|o| o.raw()).unwrap_or_default())?)
                    }
                    primitive => Constant::Primitive(primitive.word()),
                }))
            })?;
            let Resolved::Constant(constant) = resolved else { unreachable!("a constant resolves to one") };
            Ok(constant)
        };
        match self.well_formed(class, class.class_file().pool().constant(index))? {
            classfile::Constant::Class(_) => Ok(Constant::Object(self.mirror_slot(self.resolve_class(class, index)?)?)),
            constant => match number(constant) {
                Some(number) => Ok(Constant::Primitive(number.word())),
                None => resolve(&|| self.constant_value(class, constant, index)),
            },
        }
    }

    pub(crate) fn peek_constant(&self, class: ClassRef, index: u16) -> Option<Value> {
        let in_slot = |slot: RootSlot| Value::Object(self.handle(slot.get()));
        match (class.resolution(index), class.class_file().pool().constant(index).ok()?) {
            (_, classfile::Constant::Class(_)) => self.peek_resolved_class(class, index)?.mirror_slot().map(in_slot),
            (Some(Resolved::Constant(Constant::Object(slot))), _) => Some(in_slot(slot)),
            (Some(Resolved::Constant(Constant::Primitive(word))), classfile::Constant::Dynamic(dynamic)) => {
                Some(Value::from_word(self, Some(FieldType::parse(dynamic.descriptor).ok()?.kind()), word))
            }
            (_, constant) => number(constant),
        }
    }

    fn constant_value(&self, class: ClassRef, constant: classfile::Constant<'_>, index: u16) -> JavaResult<Value> {
        match constant {
            classfile::Constant::String(literal) => Ok(Value::Object(Some(self.string_literal(literal)?))),
            _ => self.library.resolve_constant(self, class, index),
        }
    }

    /// The field that an instruction of `method` reads or writes.
    pub fn link_field(&self, method: MethodRef, index: u16, is_static: bool, writes: bool) -> JavaResult<FieldRef> {
        let from = method.class;
        let member = self.well_formed(from, from.class_file().pool().field_ref(index))?;
        let resolved = self.resolve_once(from, index, || {
            let named = self.resolve_member_class(from, index)?;
            self.with_nests_known(from, || self.field_from(from, named, member)).map(Resolved::Field)
        })?;
        let Resolved::Field(field) = resolved else { unreachable!("a field entry resolves to a field") };
        check_field_use(method, field, is_static, writes).map_err(|error| self.raise(error))?;
        if writes && !is_static && !is_constructors_store(method, index, field) {
            self.field_may_change(field);
        }
        Ok(field)
    }

    pub fn peek_field(&self, method: MethodRef, index: u16, is_static: bool, writes: bool) -> Option<FieldRef> {
        let (from, pool) = (method.class, method.class.class_file().pool());
        let field = match from.resolution(index) {
            Some(Resolved::Field(field)) => field,
            Some(_) => return None,
            None => self.field_from(from, self.peek_member_class(from, index)?, pool.field_ref(index).ok()?).ok()?,
        };
        let is_first_change =
            writes && !is_static && !field.may_change.get() && !is_constructors_store(method, index, field);
        check_field_use(method, field, is_static, writes).ok().filter(|_| !is_first_change)
    }

    pub fn link_call(&self, from: ClassRef, kind: InvokeKind, index: u16) -> JavaResult<Binding> {
        let member = self.well_formed(from, from.class_file().pool().method_ref(index))?;
        let resolved = self.resolve_once(from, index, || {
            let named = self.resolve_member_class(from, index)?;
            if let Some(method) = self.find_polymorphic_method(named, member.name) {
                self.with_nests_known(from, || check_method_access(from, named, method))?;
                let adapter = self.library.link_polymorphic_call(self, from, method, member.descriptor)?;
                return Ok(Resolved::Bound(Binding::Direct(adapter)));
            }
            Ok(Resolved::Method(named, self.with_nests_known(from, || self.method_from(from, named, member))?))
        })?;
        self.bind(from, kind, &resolved).map_err(|error| self.raise(error))
    }

    pub fn peek_call(&self, from: ClassRef, kind: InvokeKind, index: u16) -> Option<Binding> {
        let resolved = match from.resolution(index) {
            Some(resolved @ (Resolved::Method(..) | Resolved::Bound(_))) => resolved,
            Some(_) => return None,
            None => {
                let (named, member) =
                    (self.peek_member_class(from, index)?, from.class_file().pool().method_ref(index).ok()?);
                if self.find_polymorphic_method(named, member.name).is_some() {
                    return None;
                }
                Resolved::Method(named, self.method_from(from, named, member).ok()?)
            }
        };
        self.bind(from, kind, &resolved).ok()
    }

    fn resolve_member_class(&self, from: ClassRef, index: u16) -> JavaResult<ClassRef> {
        self.resolve_class(from, self.well_formed(from, from.class_file().pool().member_class_index(index))?)
    }

    fn peek_member_class(&self, from: ClassRef, index: u16) -> Option<ClassRef> {
        self.peek_resolved_class(from, from.class_file().pool().member_class_index(index).ok()?)
    }

    /// Finding a nest's host may load it, so that waits until a private member has been refused without.
    fn with_nests_known<T>(&self, from: ClassRef, find: impl Fn() -> Result<T, LinkError>) -> JavaResult<T> {
        let mut found = find();
        if let Some((holder, flags)) = found.as_ref().err().and_then(LinkError::refused_member)
            && flags & PRIVATE != 0
            && self.nest_host(holder)? == self.nest_host(from)?
        {
            found = find();
        }
        found.map_err(|error| self.raise(error))
    }

    fn field_from(&self, from: ClassRef, named: ClassRef, member: MemberRef<'_>) -> Result<FieldRef, LinkError> {
        let MemberRef { name, descriptor, .. } = member;
        let missing = || LinkError::NoSuchField { class: named, name: name.into(), descriptor: descriptor.into() };
        let field = named
            .find_field(name, descriptor)
            .filter(|field| field.index.is_some() || from.is_trusted())
            .ok_or_else(missing)?;
        if !from.can_access_member(named, field.class, field.flags.bits()) {
            return Err(LinkError::InaccessibleField { from, field });
        }
        self.constrain(from, field.class, field.descriptor).map(|()| field)
    }

    fn method_from(&self, from: ClassRef, named: ClassRef, member: MemberRef<'_>) -> Result<MethodRef, LinkError> {
        if named.is_interface() != member.is_interface {
            return Err(LinkError::WrongSortOfClass(named));
        }
        let MemberRef { name, descriptor, .. } = member;
        let missing = || LinkError::NoSuchMethod { class: named, name: name.into(), descriptor: descriptor.into() };
        let method = check_method_access(from, named, self.find_method(named, name, descriptor).ok_or_else(missing)?)?;
        self.constrain(from, method.class, method.descriptor).map(|()| method)
    }

    fn bind(&self, from: ClassRef, kind: InvokeKind, resolved: &Resolved) -> Result<Binding, LinkError> {
        let (named, method) = match *resolved {
            Resolved::Method(named, method) => (named, method),
            Resolved::Bound(binding) => return Ok(binding),
            _ => unreachable!("a method entry resolves to a method"),
        };
        if method.is_static() != (kind == InvokeKind::Static) {
            return Err(LinkError::WrongSortOfMethod(method));
        }
        Ok(match kind {
            InvokeKind::Static => Binding::Direct(method),
            InvokeKind::Special => Binding::Direct(self.special_target(from, named, method)?),
            InvokeKind::Virtual | InvokeKind::Interface if (kind == InvokeKind::Interface) != named.is_interface() => {
                return Err(LinkError::WrongSortOfClass(named));
            }
            // The verifier lets any object stand for an interface, so the receiver has yet to be checked.
            InvokeKind::Interface if method.is_private() => Binding::Virtual { class: named, resolved: method },
            _ if method.is_bound() => Binding::Direct(method),
            _ if named.is_final()
                && !named.is_array()
                && let Ok(only) = self.select(named, method) =>
            {
                Binding::Direct(only)
            }
            _ if named.is_array() => Binding::Direct(method),
            _ => Binding::Virtual { class: named, resolved: method },
        })
    }

    /// What `invokespecial` runs. A call of a superclass's method looks from the direct superclass, whichever it names.
    fn special_target(&self, from: ClassRef, named: ClassRef, resolved: MethodRef) -> Result<MethodRef, LinkError> {
        let to_superclass =
            !resolved.is_constructor() && !named.is_interface() && from != named && from.is_subtype_of(named);
        let start = from.superclass.filter(|_| to_superclass).unwrap_or(named);
        let found =
            if start == named { Some(resolved) } else { self.find_method(start, resolved.name, resolved.descriptor) };
        let target = match found.filter(|method| !method.is_static()).unwrap_or(resolved) {
            method if method.class.is_interface() && method.class != start && !method.is_abstract() => {
                self.default_method(start, method)?
            }
            method => method,
        };
        self.constrain(from, target.class, target.descriptor).map(|()| target)
    }
}

/// The value of a constant that is a number.
pub(crate) fn number(constant: classfile::Constant<'_>) -> Option<Value> {
    Some(match constant {
        classfile::Constant::Int(value) => Value::Int(value),
        classfile::Constant::Long(value) => Value::Long(value),
        classfile::Constant::Float(value) => Value::Float(value),
        classfile::Constant::Double(value) => Value::Double(value),
        _ => return None,
    })
}

fn check_method_access(from: ClassRef, named: ClassRef, method: MethodRef) -> Result<MethodRef, LinkError> {
    let allowed =
        from.can_access_member(named, method.class, method.flags.bits()) || named.is_array() && method.name == "clone";
    if allowed { Ok(method) } else { Err(LinkError::InaccessibleMethod { from, method }) }
}

fn check_field_use(method: MethodRef, field: FieldRef, is_static: bool, writes: bool) -> Result<FieldRef, LinkError> {
    if field.is_static() != is_static {
        return Err(LinkError::WrongSortOfField(field));
    }
    if writes && field.is_final() {
        let in_initialiser = method.name == if is_static { "<clinit>" } else { "<init>" };
        let lenient = method.class.class_file().version().major < STRICT_FINALS_VERSION;
        if field.class != method.class || !(in_initialiser || lenient) {
            return Err(LinkError::WritesFinal { method, field });
        }
    }
    Ok(field)
}
