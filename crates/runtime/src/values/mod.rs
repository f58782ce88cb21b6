//! Java values as Rust code holds them: in the words of frames, and in handles.

mod handle;
mod word;

use cortado_classfile::Kind;
use smallvec::SmallVec;

pub(crate) use handle::Handles;
pub use handle::Obj;
pub(crate) use word::Word;

use crate::Vm;

/// A `Throwable` on its way to a handler.
#[derive(Clone, Debug)]
pub struct Thrown(pub Obj);

pub type JavaResult<T> = Result<T, Thrown>;

/// A Java value with its kind. Booleans, bytes, chars and shorts are ints.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Object(Option<Obj>),
}

impl Value {
    pub(crate) fn from_word(vm: &Vm, kind: Option<Kind>, word: u64) -> Self {
        match kind {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(Word::from_word(word)),
            Some(Kind::Long) => Value::Long(Word::from_word(word)),
            Some(Kind::Float) => Value::Float(Word::from_word(word)),
            Some(Kind::Double) => Value::Double(Word::from_word(word)),
            Some(Kind::Reference) => Value::Object(vm.handle(Word::from_word(word))),
        }
    }

    pub(crate) fn word(&self) -> u64 {
        match *self {
            Value::Void | Value::Object(None) => 0,
            Value::Int(value) => Word::to_word(value),
            Value::Long(value) => Word::to_word(value),
            Value::Float(value) => Word::to_word(value),
            Value::Double(value) => Word::to_word(value),
            Value::Object(Some(ref object)) => Word::to_word(object.raw()),
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Value::Void => None,
            Value::Int(_) => Some(Kind::Int),
            Value::Long(_) => Some(Kind::Long),
            Value::Float(_) => Some(Kind::Float),
            Value::Double(_) => Some(Kind::Double),
            Value::Object(_) => Some(Kind::Reference),
        }
    }
}

/// As the bytecode would push them.
pub(crate) fn words_of(values: &[Value]) -> SmallVec<[u64; 8]> {
    let words = |value: &Value| std::iter::repeat_n(value.word(), value.kind().map_or(0, Kind::words).into());
    values.iter().flat_map(words).collect()
}
