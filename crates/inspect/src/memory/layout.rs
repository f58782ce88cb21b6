//! `cortado layout`: what lies at each offset of an object.

use cortado_classfile::{FieldType, Primitive};
use cortado_heap::layout::{ARRAY_LENGTH_OFFSET, HUB_OFFSET, REFERENCE_SIZE, STATUS_OFFSET};
use cortado_heap::layout::{HEADER_SIZE, OBJECT_ALIGNMENT};
use cortado_runtime::{ClassRef, FieldRef, JavaResult, LoaderRef, Vm};
use serde::Serialize;

use super::type_name;
use crate::text::Align::{Left, Right};
use crate::text::{FAINT, HEADING, Table, grouped};

/// The length that an array is shown with, if its name gives none.
const SAMPLE_LENGTH: u32 = 1;
/// Where a class is looked for if it is named without its package.
const USUAL_PACKAGES: [&str; 2] = ["java.lang.", "java.util."];

#[derive(Serialize)]
pub struct Layouts {
    /// Whose layouts these are.
    vm: &'static str,
    classes: Vec<Layout>,
}

#[derive(Serialize)]
struct Layout {
    name: String,
    size: u64,
    padding: u64,
    fields: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    offset: u64,
    size: u64,
    kind: Kind,
    r#type: String,
    name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Header,
    Field,
    /// A field that the VM added.
    Hidden,
    Elements,
    Padding,
}

impl Layouts {
    /// Lays out the classes that users name as `java.util.HashMap.Node`, `String` or `int[10]`. `own` has the internal
    /// names of the program's classes, which are what is shown if there are no names. An `Err` inside says what is wrong.
    pub fn of(vm: &Vm, loader: LoaderRef, own: &[String], names: &[String]) -> JavaResult<Result<Self, String>> {
        let mut classes = Vec::new();
        for name in if names.is_empty() { own } else { names } {
            let (element, brackets) = name.split_at(name.find('[').unwrap_or(name.len()));
            let Some(mut class) = find(vm, loader, own, element)? else {
                return Ok(Err(format!("there is no class {element} in the program or the class library")));
            };
            let Some(lengths) = lengths(brackets) else {
                return Ok(Err(format!("{name} is not an array type, such as int[] or int[10]")));
            };
            for _ in &lengths {
                class = vm.array_class(class)?;
            }
            match lengths.first() {
                Some(&length) => classes.push(Layout::of_array(class, length)),
                None if !class.is_interface() && !class.is_primitive() => classes.push(Layout::of_instance(class)),
                None if names.is_empty() => {}
                None => return Ok(Err(format!("{class} has no instances of its own to lay out"))),
            }
        }
        Ok(Ok(Self { vm: "Cortado", classes }))
    }

    pub fn text(&self) -> String {
        let note = format!(
            "{FAINT}This is Cortado's layout, not HotSpot's: {HEADER_SIZE}-byte headers, {REFERENCE_SIZE}-byte references, \
             and sizes in multiples of {OBJECT_ALIGNMENT}.{FAINT:#}\n"
        );
        self.classes.iter().map(Layout::text).chain([note]).collect()
    }
}

fn find(vm: &Vm, loader: LoaderRef, own: &[String], name: &str) -> JavaResult<Option<ClassRef>> {
    if let Some(primitive) = Primitive::from_name(name) {
        return Ok(Some(vm.primitive_class(Some(primitive))));
    }
    let mut candidates = Vec::new();
    let dotted = |name: &str| format!(".{}", name.replace(['/', '$'], "."));
    candidates.extend(own.iter().filter(|class| dotted(class).ends_with(&dotted(name))).cloned());
    candidates.sort_by_key(String::len);
    for package in [""].into_iter().chain(USUAL_PACKAGES) {
        // Any of the last dots may stand between an outer class and an inner one.
        let mut internal = format!("{package}{name}").replace('.', "/");
        candidates.push(internal.clone());
        while let Some(slash) = internal.rfind('/') {
            internal.replace_range(slash..=slash, "$");
            candidates.push(internal.clone());
        }
    }
    // The embedded library throws for a class of the JDK that it lacks, and a guess is not worth that error.
    let load = |candidate: &String| match vm.try_load_class(loader, candidate) {
        Err(_) if !dotted(name).starts_with(".java.") && candidate.starts_with("java/") => None,
        loaded => loaded.transpose(),
    };
    candidates.iter().find_map(load).transpose()
}

/// The lengths in `[10][]`.
fn lengths(brackets: &str) -> Option<Vec<u32>> {
    let length = |part: &str| match part.strip_prefix('[')?.strip_suffix(']')? {
        "" => Some(SAMPLE_LENGTH),
        digits => digits.parse::<i32>().ok()?.try_into().ok(),
    };
    brackets.split_inclusive(']').map(length).collect()
}

impl Layout {
    fn of_instance(class: ClassRef) -> Self {
        Self::new(type_name(class), class.hub.shape.size(0), class.instance_fields().into_iter().map(Part::of_field))
    }

    fn of_array(class: ClassRef, length: u32) -> Self {
        let shape = &class.hub.shape;
        let elements = Part {
            offset: shape.base_size().into(),
            size: u64::from(shape.element_size()) * u64::from(length),
            kind: Kind::Elements,
            r#type: class.component.map(type_name).unwrap_or_default(),
            name: format!("{} × {} bytes", grouped(length.into()), shape.element_size()),
        };
        let name = type_name(class).replacen("[]", &format!("[{length}]"), 1);
        Self::new(name, shape.size(length), [Part::header(ARRAY_LENGTH_OFFSET, "length"), elements].into_iter())
    }

    fn new(name: String, size: usize, contents: impl Iterator<Item = Part>) -> Self {
        let header = [Part::header(HUB_OFFSET, "class"), Part::header(STATUS_OFFSET, "hash, age and lock bit")];
        let (mut fields, mut end) = (Vec::new(), 0);
        for part in header.into_iter().chain(contents) {
            fields.extend(Part::padding(end, part.offset));
            end = part.offset + part.size;
            fields.push(part);
        }
        fields.extend(Part::padding(end, size as u64));
        let padding = fields.iter().filter(|part| part.kind == Kind::Padding).map(|part| part.size).sum();
        Self { name, size: size as u64, padding, fields }
    }

    fn text(&self) -> String {
        let mut table = Table::new([("offset", Right), ("size", Right), ("type", Left), ("name", Left)]);
        for part in &self.fields {
            let name = match part.kind {
                Kind::Header => format!("(header: {})", part.name),
                Kind::Field => part.name.clone(),
                Kind::Hidden => format!("{} (added by the VM)", part.name),
                Kind::Elements => format!("(elements: {})", part.name),
                Kind::Padding => "(padding)".into(),
            };
            table.push([part.offset.to_string(), part.size.to_string(), part.r#type.clone(), name]);
        }
        let Self { name, size, padding, .. } = self;
        format!("{HEADING}{name}{HEADING:#}: {} bytes, {padding} of them padding\n{}\n", grouped(*size), table.text(2))
    }
}

impl Part {
    fn header(offset: u32, name: &str) -> Self {
        Self { offset: offset.into(), size: 4, kind: Kind::Header, r#type: String::new(), name: name.into() }
    }

    fn padding(start: u64, end: u64) -> Option<Self> {
        (start < end).then(|| Self { offset: start, size: end - start, kind: Kind::Padding, ..Self::header(0, "") })
    }

    fn of_field(field: FieldRef) -> Self {
        let holder = field.class.name.rsplit('/').next().unwrap_or_default();
        Self {
            offset: field.offset.into(),
            size: field.primitive().map_or(REFERENCE_SIZE, Primitive::size).into(),
            kind: if field.index.is_some() { Kind::Field } else { Kind::Hidden },
            r#type: FieldType::parse(field.descriptor).map(|parsed| parsed.to_string()).unwrap_or_default(),
            name: format!("{holder}.{}", field.name),
        }
    }
}
