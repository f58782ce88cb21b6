//! The checks that need no other class: constants, names, descriptors, flags and attributes (JVMS 4.8).

use rustc_hash::FxHashSet;

use super::attributes;
use crate::descriptor::{FieldType, MethodType};
use crate::error::FormatError;
use crate::flags::{ClassFlags, FieldFlags, MethodFlags};
use crate::mutf8;
use crate::read::{ClassFile, Code, Constant, Field, HandleKind, MemberRef, Method, MethodHandle, Tag};

pub(super) type Result<T> = std::result::Result<T, FormatError>;

/// The most words that a method's parameters may take, with its receiver.
const MAX_PARAMETER_WORDS: u16 = 255;

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(FormatError::invalid(format!($($message)+)));
        }
    };
}
pub(super) use require;

/// Checks what [`ClassFile::parse`] leaves unchecked. An error is a `ClassFormatError`.
pub fn check_format(class: &ClassFile) -> Result<()> {
    check_not_module(class.name(), class.flags(), class.version().major)?;
    let bootstrap_count = if class.version().major >= 51 { class.attributes().bootstrap_methods()?.len() } else { 0 };
    (1..class.pool().count()).try_for_each(|index| check_constant(class, index, bootstrap_count))?;
    check_header(class)?;
    let mut members = FxHashSet::default();
    for field in class.fields() {
        require!(members.insert((field.name(), field.descriptor())), "the field {} is declared twice", field.name());
        check_field(field)?;
    }
    for method in class.methods() {
        require!(
            members.insert((method.name(), method.descriptor())),
            "the method {} is declared twice",
            method.name()
        );
        check_method(method)?;
    }
    attributes::check_class(class)
}

pub(super) fn check_not_module(name: &str, flags: ClassFlags, major: u16) -> Result<()> {
    if major >= 53 && flags.contains(ClassFlags::MODULE) { Err(FormatError::Module(name.into())) } else { Ok(()) }
}

pub(super) fn is_simple_name(name: &str) -> bool {
    !name.is_empty() && !name.bytes().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

fn check_class_name(name: &str) -> Result<()> {
    if name.starts_with('[') {
        return check_type(FieldType::parse(name)?);
    }
    require!(name.split('/').all(is_simple_name), "`{name}` is not a legal class name");
    Ok(())
}

fn check_type(field_type: FieldType<'_>) -> Result<()> {
    match field_type.element().class_name() {
        Some(name) if !name.split('/').all(is_simple_name) => {
            Err(FormatError::BadDescriptor(field_type.descriptor().into()))
        }
        _ => Ok(()),
    }
}

fn check_method_type(descriptor: &str) -> Result<MethodType<'_>> {
    let method_type = MethodType::parse(descriptor)?;
    method_type.parameters().chain(method_type.result()).try_for_each(check_type)?;
    Ok(method_type)
}

pub(super) fn check_field_signature(name: &str, descriptor: &str) -> Result<()> {
    require!(is_simple_name(name), "`{name}` is not a legal field name");
    check_type(FieldType::parse(descriptor)?)
}

fn check_method_signature(name: &str, descriptor: &str) -> Result<()> {
    let method_type = check_method_type(descriptor)?;
    if matches!(name, "<init>" | "<clinit>") {
        require!(method_type.result().is_none(), "{name} must return void");
    } else {
        require!(is_simple_name(name) && !name.contains(['<', '>']), "`{name}` is not a legal method name");
    }
    Ok(())
}

fn check_constant(class: &ClassFile, index: u16, bootstrap_count: usize) -> Result<()> {
    let (pool, major) = (class.pool(), class.version().major);
    let Some(tag) = pool.tag(index) else { return Ok(()) };
    let since = match tag {
        Tag::MethodHandle | Tag::MethodType | Tag::InvokeDynamic => 51,
        Tag::Dynamic => 55,
        Tag::Module | Tag::Package => u16::MAX,
        _ => 0,
    };
    require!(major >= since, "constant #{index} is of a kind that a class of version {major} cannot have");
    let check_bootstrap = |bootstrap: u16| {
        require!(usize::from(bootstrap) < bootstrap_count, "there is no bootstrap method {bootstrap}");
        Ok(())
    };
    match tag {
        Tag::Utf8 => {
            require!(mutf8::is_valid(pool.raw_utf8(index)?, major <= 47), "constant #{index} is malformed text")
        }
        Tag::NameAndType => match pool.name_and_type(index)? {
            (name, descriptor) if descriptor.starts_with('(') => check_method_signature(name, descriptor)?,
            (name, descriptor) => check_field_signature(name, descriptor)?,
        },
        Tag::Field => check_sort(pool.field_ref(index)?.descriptor, false)?,
        Tag::Method | Tag::InterfaceMethod => {
            let MemberRef { name, descriptor, .. } = pool.method_ref(index)?;
            require!(name != "<clinit>" || tag == Tag::InterfaceMethod, "constant #{index} refers to <clinit>");
            check_sort(descriptor, true)?;
        }
        Tag::InvokeDynamic => {
            let site = pool.call_site(index)?;
            check_bootstrap(site.bootstrap).and(check_sort(site.descriptor, true))?;
        }
        _ => match pool.constant(index)? {
            Constant::Class(name) => check_class_name(name)?,
            Constant::MethodType(descriptor) => _ = check_method_type(descriptor)?,
            Constant::MethodHandle(handle) => {
                require!(fits_its_kind(handle, major), "method handle #{index} is of the wrong kind")
            }
            Constant::Dynamic(constant) => {
                check_bootstrap(constant.bootstrap).and(check_sort(constant.descriptor, false))?;
            }
            _ => {}
        },
    }
    Ok(())
}

/// The rest of a member's descriptor is checked with the constant that holds it.
fn check_sort(descriptor: &str, is_method: bool) -> Result<()> {
    if descriptor.starts_with('(') == is_method { Ok(()) } else { Err(FormatError::BadDescriptor(descriptor.into())) }
}

fn fits_its_kind(MethodHandle { kind, member }: MethodHandle<'_>, major: u16) -> bool {
    let is_right_constant = match kind {
        HandleKind::InvokeInterface => member.is_interface,
        HandleKind::InvokeStatic | HandleKind::InvokeSpecial => !member.is_interface || major >= 52,
        _ => !member.is_interface,
    };
    is_right_constant && (kind.is_field() || (member.name == "<init>") == (kind == HandleKind::NewInvokeSpecial))
}

pub(super) fn has_legal_class_flags(flags: ClassFlags, major: u16) -> bool {
    use ClassFlags as F;
    if flags.contains(F::INTERFACE) {
        let forbidden = if major >= 49 { F::FINAL | F::SUPER | F::ENUM } else { F::FINAL };
        !flags.intersects(forbidden) && (flags.contains(F::ABSTRACT) || major < 50)
    } else {
        !flags.contains(F::ABSTRACT | F::FINAL) && (major < 49 || !flags.contains(F::ANNOTATION))
    }
}

fn check_header(class: &ClassFile) -> Result<()> {
    let (flags, major) = (class.flags(), class.version().major);
    require!(has_legal_class_flags(flags, major), "the class's flags {:#x} contradict each other", flags.bits());
    let mut names = [class.name()].into_iter().chain(class.super_name()).chain(class.interfaces());
    require!(!names.any(|name| name.starts_with('[')), "a class can neither be an array nor extend one");
    let has_right_parent = match class.super_name() {
        None => class.name() == "java/lang/Object",
        Some(parent) => !class.is_interface() || parent == "java/lang/Object",
    };
    require!(has_right_parent, "a class needs a superclass, which for an interface is java.lang.Object");
    let mut interfaces = FxHashSet::default();
    require!(class.interfaces().all(|name| interfaces.insert(name)), "an interface is named twice");
    Ok(())
}

/// Whether the flags have at most one of public, private and protected.
fn has_one_visibility(bits: u16) -> bool {
    (bits & (MethodFlags::PUBLIC | MethodFlags::PRIVATE | MethodFlags::PROTECTED).bits()).count_ones() <= 1
}

fn check_field(field: Field<'_>) -> Result<()> {
    use FieldFlags as F;
    let (name, flags) = (field.name(), field.flags());
    check_field_signature(name, field.descriptor())?;
    let is_legal = if field.class().is_interface() {
        flags - F::SYNTHETIC == F::PUBLIC | F::STATIC | F::FINAL
    } else {
        has_one_visibility(flags.bits()) && !flags.contains(F::FINAL | F::VOLATILE)
    };
    require!(is_legal, "the field {name} cannot have the flags {:#x}", flags.bits());
    let fits = match field.constant_value()? {
        None => true,
        Some(Constant::String(_)) => field.descriptor() == "Ljava/lang/String;",
        Some(Constant::Dynamic(_)) => false,
        Some(value) => field.field_type()?.primitive().map(|primitive| primitive.kind()) == Some(value.kind()?),
    };
    require!(fits, "the value of the field {name} is not of its type");
    attributes::check_field(field)
}

fn check_method(method: Method<'_>) -> Result<()> {
    let (name, flags, major) = (method.name(), method.flags(), method.class().version().major);
    check_method_signature(name, method.descriptor())?;
    let words = method.method_type()?.parameter_words();
    require!(
        words + u16::from(!method.is_static()) <= MAX_PARAMETER_WORDS,
        "the parameters of {name} take more than {MAX_PARAMETER_WORDS} words"
    );
    let is_initialiser = name == "<clinit>";
    let is_legal =
        if is_initialiser { major < 51 || method.is_static() && words == 0 } else { has_legal_flags(method) };
    require!(is_legal, "the method {name} cannot have the flags {:#x}", flags.bits());
    let needs_code = is_initialiser || !flags.intersects(MethodFlags::ABSTRACT | MethodFlags::NATIVE);
    require!(!needs_code || method.has_code(), "the method {name} has no code, and is neither abstract nor native");
    require!(needs_code || !method.has_code(), "the method {name} is abstract or native, and has code");
    attributes::check_method(method)?;
    method.code().map_or(Ok(()), |code| check_code(method, &code))
}

fn has_legal_flags(method: Method<'_>) -> bool {
    use MethodFlags as F;
    let (flags, major) = (method.flags(), method.class().version().major);
    let mut forbidden = F::empty();
    if flags.contains(F::ABSTRACT) {
        forbidden |= F::FINAL | F::NATIVE | F::PRIVATE | F::STATIC;
        forbidden.set(F::SYNCHRONIZED, major >= 49);
        forbidden.set(F::STRICT, (49..61).contains(&major));
    }
    if method.name() == "<init>" {
        forbidden |= F::STATIC | F::FINAL | F::SYNCHRONIZED | F::NATIVE | F::ABSTRACT;
        forbidden.set(F::BRIDGE, major >= 49);
    }
    let suits_interface = || match major {
        _ if method.name() == "<init>" => false,
        ..52 => flags.contains(F::PUBLIC | F::ABSTRACT),
        _ => flags.intersects(F::PUBLIC | F::PRIVATE) && !flags.intersects(F::FINAL | F::NATIVE | F::SYNCHRONIZED),
    };
    has_one_visibility(flags.bits())
        && !flags.intersects(forbidden)
        && (!method.class().is_interface() || suits_interface())
}

fn check_code(method: Method<'_>, code: &Code<'_>) -> Result<()> {
    let (name, length) = (method.name(), code.bytes.len() as u32);
    let words = method.method_type()?.parameter_words() + u16::from(!code.is_static);
    require!(words <= code.max_locals, "the parameters of {name} do not fit in its {} locals", code.max_locals);
    for handler in code.handlers() {
        let is_inside = handler.start < handler.end && handler.end <= length && handler.target < length;
        require!(is_inside, "an exception handler of {name} is empty or outside its code");
        handler.catch_type.map(|index| code.pool.class_name(index)).transpose()?;
    }
    Ok(())
}
