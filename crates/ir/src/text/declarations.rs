//! The text of classes, fields and methods, both ways. What a text mentions without declaring it is made up.

use std::fmt::{self, Formatter};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::lexer::{Line, Parsed, quoted, token_for};
use super::mnemonics::{DESCRIPTORS, METHOD_FLAGS, spelled, spelling};
use crate::graph::{
    Child, ClassId, ClassInfo, Element, FieldId, FieldInfo, MethodFlags, MethodId, MethodInfo, Symbols,
};

const OBJECT: &str = "java/lang/Object";
const MAX_DIMENSIONS: usize = 255;

type Flag<Info> = (&'static str, fn(&mut Info) -> &mut bool);

const CLASS_FLAGS: &[Flag<ClassInfo>] = &[
    ("interface", |class| &mut class.is_interface),
    ("final", |class| &mut class.is_final),
    ("special", |class| &mut class.is_special),
];

const FIELD_FLAGS: &[Flag<FieldInfo>] = &[
    ("static", |field| &mut field.is_static),
    ("final", |field| &mut field.is_final),
    ("volatile", |field| &mut field.is_volatile),
    ("stable", |field| &mut field.is_stable),
    ("stable-elements", |field| &mut field.has_stable_elements),
    ("written-once", |field| &mut field.is_written_once),
];

fn plain_class_name(symbols: &Symbols, class: ClassId) -> String {
    match (symbols[class].element_class, symbols[class].element) {
        (Some(element), _) => plain_class_name(symbols, element) + "[]",
        (None, Some(element)) => format!("{element}[]"),
        (None, None) => symbols[class].name.to_string(),
    }
}

pub(super) fn class_text(symbols: &Symbols, class: ClassId) -> String {
    let name = plain_class_name(symbols, class);
    // Every keyword is a lower-case word, and a class may be called `vector` too.
    let is_like_keyword = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    if is_like_keyword { quoted(&name) } else { token_for(&name) }
}

pub(super) fn field_text(symbols: &Symbols, field: FieldId) -> String {
    token_for(&format!("{}.{}", symbols[symbols[field].holder].name, symbols[field].name))
}

pub(super) fn method_text(symbols: &Symbols, method: MethodId) -> String {
    let MethodInfo { holder, name, descriptor, .. } = &symbols[method];
    format!("{} {}", token_for(&format!("{}.{name}", symbols[*holder].name)), quoted(descriptor))
}

pub(super) fn print(symbols: &Symbols, f: &mut Formatter<'_>) -> fmt::Result {
    fn flags<Info: Clone>(table: &[Flag<Info>], info: &Info) -> String {
        let mut info = info.clone();
        table.iter().filter(|(_, flag)| *flag(&mut info)).flat_map(|(name, _)| [" ", name]).collect()
    }
    for (id, class) in symbols.classes.iter().filter(|(_, class)| class.element.is_none()) {
        write!(f, "class {}{}", class_text(symbols, id), flags(CLASS_FLAGS, class))?;
        class.superclass.iter().try_for_each(|&parent| write!(f, " extends {}", class_text(symbols, parent)))?;
        class.interfaces.iter().try_for_each(|&parent| write!(f, " implements {}", class_text(symbols, parent)))?;
        write!(f, " size {}", class.size)?;
        if class.group_size == 0 { writeln!(f) } else { writeln!(f, " group {}", class.group_size) }?;
    }
    for (id, field) in &symbols.fields {
        let ty = field.class.map_or_else(|| field.element.to_string(), |class| class_text(symbols, class));
        write!(f, "field {}: {ty}{}", field_text(symbols, id), flags(FIELD_FLAGS, field))?;
        if let Some(Child { class, length, offset }) = field.child {
            write!(f, " inlined {} length {length} at {offset}", class_text(symbols, class))?;
        }
        writeln!(f)?;
    }
    for (id, method) in &symbols.methods {
        let flags = METHOD_FLAGS.iter().filter(|row| method.flags.contains(row.0)).flat_map(|row| [" ", row.1]);
        writeln!(f, "method {}{}", method_text(symbols, id), flags.collect::<String>())?;
    }
    writeln!(f)
}

fn class_named(symbols: &mut Symbols, name: &str) -> ClassId {
    let key = FxBuildHasher.hash_one(name);
    if let Some(class) = symbols.find_class(key) {
        return class;
    }
    let superclass = (name != OBJECT).then(|| class_named(symbols, OBJECT));
    let mut info = ClassInfo { key, name: name.into(), superclass, size: 8, ..ClassInfo::default() };
    if let Some(inner) = name.strip_suffix("[]") {
        let element = Element::from_name(inner).unwrap_or(Element::Ref);
        info.element = Some(element);
        info.element_class = (element == Element::Ref).then(|| class_named(symbols, inner));
        info.name = match info.element_class.map(|class| &symbols[class]) {
            Some(ClassInfo { name, element: Some(_), .. }) => format!("[{name}"),
            Some(ClassInfo { name, .. }) => format!("[L{name};"),
            None => format!("[{}", spelling(DESCRIPTORS, element).unwrap_or_default()),
        }
        .into();
    }
    symbols.add_class(info)
}

pub(super) fn class(symbols: &mut Symbols, line: &mut Line<'_>) -> Parsed<ClassId> {
    let name = line.name()?;
    checked_class(symbols, line, &name)
}

fn checked_class(symbols: &mut Symbols, line: &Line<'_>, name: &str) -> Parsed<ClassId> {
    if name.len() - name.trim_end_matches("[]").len() > 2 * MAX_DIMENSIONS {
        return line.error(format!("an array has at most {MAX_DIMENSIONS} dimensions"));
    }
    Ok(class_named(symbols, name))
}

/// Reads `Class.member`.
fn member(symbols: &mut Symbols, line: &mut Line<'_>) -> Parsed<(ClassId, String)> {
    let name = line.name()?;
    match name.rsplit_once('.') {
        Some((holder, member)) => Ok((checked_class(symbols, line, holder)?, member.to_owned())),
        None => line.error(format!("expected Class.member, found `{name}`")),
    }
}

/// A field that is not declared starts as a `boolean` at offset zero, until [`lay_out`] gives it what its use shows.
pub(super) fn field(symbols: &mut Symbols, line: &mut Line<'_>) -> Parsed<FieldId> {
    let (holder, name) = member(symbols, line)?;
    Ok(symbols.add_field(FieldInfo {
        key: FxBuildHasher.hash_one((holder, &name)),
        holder,
        name: name.into(),
        element: Element::Boolean,
        class: None,
        offset: 0,
        is_static: false,
        is_final: false,
        is_volatile: false,
        is_stable: false,
        has_stable_elements: false,
        is_written_once: false,
        child: None,
        inlining_refusal: None,
    }))
}

/// Gives a field that has no place yet its element, and a place after all others of its class.
pub(super) fn lay_out(symbols: &mut Symbols, field: FieldId, element: Element) {
    if symbols[field].offset == 0 {
        let holder = symbols[field].holder;
        let family = symbols.fields.values().filter(|other| symbols.is_subtype(holder, other.holder));
        let end = family.map(|other| other.offset + other.element.size()).fold(8, u32::max);
        symbols[field].element = element;
        symbols[field].offset = end.next_multiple_of(element.size());
        symbols[holder].size = symbols[holder].size.max((symbols[field].offset + element.size()).next_multiple_of(8));
    }
}

/// With no descriptor, it is the first method of that name.
pub(super) fn method(symbols: &mut Symbols, line: &mut Line<'_>) -> Parsed<MethodId> {
    let (holder, name) = member(symbols, line)?;
    let descriptor = line.optional_string()?;
    let namesake = || symbols.methods.iter().find(|(_, method)| method.holder == holder && *method.name == name);
    if let Some((known, _)) = descriptor.is_none().then(namesake).flatten() {
        return Ok(known);
    }
    let descriptor = descriptor.unwrap_or("()V".into());
    let key = FxBuildHasher.hash_one((holder, &name, &descriptor));
    let (name, descriptor, flags) = (name.into(), descriptor.into(), MethodFlags::empty());
    Ok(symbols.add_method(MethodInfo { key, holder, name, descriptor, flags, code_size: 0, selector: None }))
}

fn flags<Info>(table: &[Flag<Info>], info: &mut Info, line: &mut Line<'_>) {
    while let Some(flag) = table.iter().find(|(name, _)| line.accept(name)) {
        *flag.1(info) = true;
    }
}

pub(super) fn parse(symbols: &mut Symbols, line: &mut Line<'_>) -> Parsed<()> {
    if line.accept("class") {
        let id = class(symbols, line)?;
        if symbols[id].element.is_some() {
            return line.error("an array class cannot be declared".to_owned());
        }
        flags(CLASS_FLAGS, &mut symbols[id], line);
        if line.accept("extends") {
            let parent = class(symbols, line)?;
            if symbols.ancestors(parent).any(|ancestor| ancestor == id) {
                return line.error("a class cannot extend itself".to_owned());
            }
            symbols[id].superclass = Some(parent);
        }
        while line.accept("implements") {
            let interface = class(symbols, line)?;
            symbols[interface].is_interface = true;
            symbols[id].interfaces.push(interface);
        }
        if line.accept("size") {
            symbols[id].size = line.number()?;
        }
        if line.accept("group") {
            symbols[id].group_size = line.number()?;
        }
    } else if line.accept("field") {
        let id = field(symbols, line)?;
        line.expect(":")?;
        let element = line.read("", Element::from_name).ok();
        symbols[id].class = element.is_none().then(|| class(symbols, line)).transpose()?;
        lay_out(symbols, id, element.unwrap_or(Element::Ref));
        flags(FIELD_FLAGS, &mut symbols[id], line);
        if line.accept("inlined") {
            let class = class(symbols, line)?;
            let mut number_after = |word| line.expect(word).and_then(|_| line.number());
            symbols[id].child = Some(Child { class, length: number_after("length")?, offset: number_after("at")? });
        }
    } else if line.accept("method") {
        let id = method(symbols, line)?;
        while !line.is_done() {
            symbols[id].flags |= line.read("a method flag", |word| spelled(METHOD_FLAGS, word))?;
        }
    } else {
        return line.unexpected("`class`, `field`, `method` or `fn`");
    }
    line.finish()
}
