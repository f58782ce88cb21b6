//! What is wrong with a method, and where.

use std::fmt;

use crate::Bci;
use crate::descriptor::java_name;
use crate::error::{CodeError, CodeProblem};
use crate::jasmin::instruction_text;
use crate::read::Method;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Rejection {
    pub problem: CodeProblem,
    /// As `a.Main.f(I)V`.
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u16>,
    pub bci: Bci,
    /// In Jasmin, if it can be decoded.
    pub instruction: Option<String>,
}

impl Rejection {
    pub(crate) fn new(method: Method<'_>, CodeError { bci, problem }: CodeError) -> Box<Self> {
        let (class, code) = (method.class(), method.code());
        Box::new(Self {
            problem: *problem,
            method: format!("{}.{}{}", java_name(class.name()), method.name(), method.descriptor()),
            file: class.source_file().map(String::from),
            line: code.and_then(|code| code.line_at(bci)),
            bci,
            instruction: code.and_then(|code| code.decode(bci).ok()).map(|decoded| instruction_text(class, &decoded)),
        })
    }

    /// The internal name of the error that a JVM throws for this.
    pub fn java_class(&self) -> &'static str {
        match self.problem {
            CodeProblem::MalformedFrame(_) | CodeProblem::Misplaced(_) => "java/lang/ClassFormatError",
            _ => "java/lang/VerifyError",
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  at {}", self.problem, self.method)?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, " ({file}:{line})")?;
        }
        write!(f, ", bytecode {}", self.bci)?;
        self.instruction.iter().try_for_each(|instruction| write!(f, ": {instruction}"))
    }
}
