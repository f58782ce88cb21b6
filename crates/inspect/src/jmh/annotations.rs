//! JMH's annotations on a class, field or method.

use cortado_classfile::read::{Annotation, ElementValue};
use cortado_classfile::{Attributes, Constant};

pub struct JmhAnnotation<'a>(Annotation<'a>);

/// The annotation with this simple name.
pub fn find<'a>(attributes: Attributes<'a>, name: &str) -> Option<JmhAnnotation<'a>> {
    let descriptor = format!("Lorg/openjdk/jmh/annotations/{name};");
    attributes.annotations().ok()?.into_iter().find(|found| found.descriptor == descriptor).map(JmhAnnotation)
}

impl JmhAnnotation<'_> {
    /// An element's values as text. One that was left out has none.
    pub fn texts(&self, element: &str) -> Vec<String> {
        self.0.elements.iter().filter(|(name, _)| *name == element).flat_map(|(_, value)| texts(value)).collect()
    }

    pub fn text(&self, element: &str) -> Option<String> {
        self.texts(element).pop()
    }

    /// A negative number stands for the default, and gives none.
    pub fn number(&self, element: &str) -> Option<u32> {
        self.text(element)?.parse().ok()
    }
}

fn texts(value: &ElementValue<'_>) -> Vec<String> {
    match value {
        ElementValue::Constant(Constant::Int(number)) => vec![number.to_string()],
        ElementValue::Constant(Constant::String(text)) => vec![text.to_string_lossy()],
        ElementValue::Enum { name, .. } => vec![(*name).to_owned()],
        ElementValue::Array(values) => values.iter().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
