//! What can be wrong with a class file's structure, or with a method's code.

use thiserror::Error;

use crate::Bci;

/// The bytes are not a well-formed class file.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum FormatError {
    #[error("truncated class file")]
    Truncated,
    #[error("extra bytes at the end of the class file")]
    TrailingBytes,
    #[error("not a class file: it starts with {0:#010x} instead of 0xcafebabe")]
    BadMagic(u32),
    #[error("class file version {major}.{minor} is not supported (45 to 69 are, without preview features)")]
    UnsupportedVersion { major: u16, minor: u16 },
    #[error("constant #{index} has the unknown tag {tag}")]
    UnknownTag { index: u16, tag: u8 },
    #[error("constant #{index} is not {expected}")]
    WrongConstant { index: u16, expected: &'static str },
    #[error("malformed descriptor `{0}`")]
    BadDescriptor(Box<str>),
    #[error("the {0} attribute has the wrong length")]
    AttributeLength(&'static str),
    #[error("{0} is a module's descriptor, not a class")]
    Module(Box<str>),
    #[error("{0}")]
    Invalid(Box<str>),
}

impl FormatError {
    /// The internal name of the error that a JVM throws for this.
    pub fn java_class(&self) -> &'static str {
        match self {
            Self::UnsupportedVersion { .. } => "java/lang/UnsupportedClassVersionError",
            Self::Module(_) => "java/lang/NoClassDefFoundError",
            _ => "java/lang/ClassFormatError",
        }
    }

    pub(crate) fn invalid(message: impl Into<Box<str>>) -> Self {
        Self::Invalid(message.into())
    }
}

/// A method's code breaks a rule. A JVM reports most such as a `VerifyError`.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("at bytecode {bci}: {problem}")]
pub struct CodeError {
    pub bci: Bci,
    pub problem: Box<CodeProblem>,
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum CodeProblem {
    #[error("unknown opcode {0}")]
    UnknownOpcode(u8),
    #[error("the code ends in the middle of an instruction")]
    CutShort,
    #[error("execution runs off the end of the code")]
    FallsOffEnd,
    #[error("the jump to {0} does not land on an instruction")]
    BadTarget(i64),
    #[error("an exception handler's range or target is not on an instruction")]
    BadHandler,
    #[error("operand stack underflow: the instruction needs {needed} word(s) and the stack holds {depth}")]
    Underflow { needed: u32, depth: u32 },
    #[error("operand stack overflow: the method's limit is {0} word(s)")]
    Overflow(u16),
    #[error("the operand stack holds {0} word(s) on one path here and {1} on another")]
    DepthMismatch(u32, u32),
    #[error("local {index} is out of range: the method has {max_locals}")]
    LocalOutOfRange { index: u32, max_locals: u16 },
    #[error("expected {expected} {place}, found {found}")]
    WrongType { place: String, expected: String, found: String },
    #[error("a stack-map frame is malformed: {0}")]
    MalformedFrame(String),
    #[error("{0} starts or ends inside an instruction")]
    Misplaced(&'static str),
    #[error("the method is too complex to analyse: the limits are 2^24 frame words stored, and 2^28 visited")]
    TooComplex,
    #[error("the method is longer than 65535 bytes once its subroutines have been copied to their callers")]
    TooManyCopies,
    #[error("{0}")]
    Rule(std::borrow::Cow<'static, str>),
    #[error(transparent)]
    Format(#[from] FormatError),
}

impl CodeProblem {
    #[cold]
    pub fn at(self, bci: Bci) -> CodeError {
        CodeError { bci, problem: Box::new(self) }
    }

    #[cold]
    pub(crate) fn rule(message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self::Rule(message.into())
    }
}
