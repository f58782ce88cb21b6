//! The format checks on attributes (JVMS 4.7). One that is newer than its class file is unknown, and so may hold anything.

use rustc_hash::FxHashSet;

use super::format::{Result, check_field_signature, check_not_module, has_legal_class_flags, is_simple_name, require};
use crate::error::FormatError;
use crate::flags::ClassFlags;
use crate::read::{Attributes, ClassFile, Code, Cursor, Field, Method};

/// An attribute that may appear only once, and the version that brought it in.
type Single = (&'static str, u16);

const SINGLE_ANYWHERE: &[Single] = &[
    ("Signature", 49),
    ("RuntimeVisibleAnnotations", 49),
    ("RuntimeInvisibleAnnotations", 49),
    ("RuntimeVisibleTypeAnnotations", 49),
    ("RuntimeInvisibleTypeAnnotations", 49),
];
const SINGLE_IN_CLASS: &[Single] = &[
    ("SourceFile", 45),
    ("SourceDebugExtension", 45),
    ("InnerClasses", 45),
    ("EnclosingMethod", 49),
    ("BootstrapMethods", 51),
    ("NestHost", 55),
    ("NestMembers", 55),
    ("Record", 60),
    ("PermittedSubclasses", 61),
];
const SINGLE_IN_STATIC_FIELD: &[Single] = &[("ConstantValue", 45)];
const SINGLE_IN_METHOD: &[Single] = &[
    ("MethodParameters", 45),
    ("AnnotationDefault", 49),
    ("RuntimeVisibleParameterAnnotations", 49),
    ("RuntimeInvisibleParameterAnnotations", 49),
];

pub(super) fn check_class(class: &ClassFile) -> Result<()> {
    let (attributes, major) = (class.attributes(), class.version().major);
    check_common(attributes, major, SINGLE_IN_CLASS)?;
    attributes.source_file()?;
    check_inner_classes(attributes, major)?;
    if major >= 49 {
        attributes.enclosing_method()?;
    }
    if major >= 55 {
        let (host, members) = (attributes.nest_host()?, attributes.nest_members()?);
        require!(host.is_none() || members.is_empty(), "the class is both a member and the host of a nest");
    }
    if major >= 60 {
        for component in attributes.record_components()?.into_iter().flatten() {
            check_field_signature(component.name, component.descriptor)?;
        }
    }
    if major >= 61 {
        let is_sealed = attributes.permitted_subclasses()?.is_some();
        require!(!is_sealed || !class.flags().contains(ClassFlags::FINAL), "a final class cannot be sealed");
    }
    Ok(())
}

pub(super) fn check_field(field: Field<'_>) -> Result<()> {
    let singles = if field.is_static() { SINGLE_IN_STATIC_FIELD } else { &[] };
    check_common(field.attributes(), field.class().version().major, singles)
}

pub(super) fn check_method(method: Method<'_>) -> Result<()> {
    let (attributes, major) = (method.attributes(), method.class().version().major);
    check_common(attributes, major, SINGLE_IN_METHOD)?;
    attributes.exceptions()?;
    if let Some(data) = attributes.get("MethodParameters")
        && data.first().is_none_or(|&count| data.len() != 1 + 4 * usize::from(count))
    {
        return Err(FormatError::AttributeLength("MethodParameters"));
    }
    method.code().map_or(Ok(()), |code| check_code(method.name(), &code, major))
}

/// The checks that classes, fields and methods share.
fn check_common(attributes: Attributes<'_>, major: u16, singles: &[Single]) -> Result<()> {
    let mut seen = 0_u32;
    for attribute in attributes.iter() {
        let name = attribute.name;
        let is_it = |&(single, since): &Single| single == name && major >= since;
        if let Some(position) = SINGLE_ANYWHERE.iter().chain(singles).position(is_it) {
            require!(seen & 1 << position == 0, "there are two {name} attributes");
            seen |= 1 << position;
        }
        match name {
            "Deprecated" | "Synthetic" => require!(attribute.data.is_empty(), "the {name} attribute is not empty"),
            "Signature" if major >= 49 => _ = attributes.signature()?,
            _ => {}
        }
    }
    Ok(())
}

fn check_inner_classes(attributes: Attributes<'_>, major: u16) -> Result<()> {
    let mut seen = FxHashSet::default();
    let rows = tables::<4>(attributes, "InnerClasses")?;
    for (class, row @ [inner, outer, ..]) in attributes.inner_classes()?.iter().zip(rows) {
        let name = class.inner;
        check_not_module(name, class.flags, major)?;
        require!(!class.outer.is_some_and(|outer| outer.starts_with('[')), "the outer class of {name} is an array");
        require!(inner != outer, "the class {name} is its own outer class");
        require!(
            has_legal_class_flags(class.flags, major),
            "the flags of the inner class {name} contradict each other"
        );
        require!(seen.insert(row) || major < 49, "the inner class {name} is listed twice");
    }
    Ok(())
}

fn check_code(method: &str, code: &Code<'_>, major: u16) -> Result<()> {
    let (attributes, length) = (code.attributes(), code.bytes.len() as u32);
    require!(major < 50 || attributes.all("StackMapTable").count() <= 1, "{method} has two StackMapTable attributes");
    let is_inside = |[start, _]: [u16; 2]| u32::from(start) < length;
    require!(tables(attributes, "LineNumberTable")?.all(is_inside), "a line number of {method} is outside its code");

    let mut seen = FxHashSet::default();
    for [start, span, name, descriptor, index] in tables(attributes, "LocalVariableTable")? {
        let text = code.pool.utf8(name)?;
        check_field_signature(text, code.pool.utf8(descriptor)?)?;
        require!(
            seen.insert([start, span, name, index]) || major < 49,
            "the variable {text} of {method} is listed twice"
        );
    }
    if major >= 49 {
        let are_listed = !seen.is_empty();
        for [start, span, name, signature, index] in tables(attributes, "LocalVariableTypeTable")? {
            let text = code.pool.utf8(signature).and(code.pool.utf8(name))?;
            let is_known = if are_listed { seen.remove(&[start, span, name, index]) } else { is_simple_name(text) };
            require!(is_known, "the generic type of {text} in {method} is of no variable, or is given twice");
        }
    }
    for local in code.local_variables() {
        let is_inside = local.start < length && local.end <= length;
        let has_room = u32::from(local.index) + u32::from(local.words()) <= code.max_locals.into();
        require!(is_inside && has_room, "the variable {} of {method} is outside its code or locals", local.name);
    }
    Ok(())
}

/// The rows of every attribute called `name`, each of which must be one whole table.
fn tables<const N: usize>(attributes: Attributes<'_>, name: &'static str) -> Result<impl Iterator<Item = [u16; N]>> {
    let table = |data| {
        let mut cursor = Cursor::new(data);
        cursor.table::<N>().ok().filter(|_| cursor.rest.is_empty())
    };
    if attributes.all(name).any(|data| table(data).is_none()) {
        return Err(FormatError::AttributeLength(name));
    }
    Ok(attributes.all(name).filter_map(table).flatten())
}
