//! Errors that point at the text that caused them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(super) type Result<T> = std::result::Result<T, Problem>;

/// A message about a range of the source.
#[derive(Debug)]
pub(super) struct Problem(Box<(Range<usize>, String)>);

impl Problem {
    #[cold]
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new((span, message.into())))
    }
}

/// Why a Jasmin source was refused. It displays as the offending line with the cause underlined.
#[derive(Clone, Debug)]
pub struct AssemblyError {
    pub path: String,
    /// Counted from 1, as is `column`.
    pub line: usize,
    pub column: usize,
    pub message: String,
    line_text: String,
    /// Within `line_text`.
    span: Range<usize>,
}

impl AssemblyError {
    pub(super) fn new(path: &str, source: &str, problem: Problem) -> Self {
        let (span, message) = *problem.0;
        let before = &source[..span.start];
        let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = source[span.start..].find(['\n', '\r']).map_or(source.len(), |end| span.start + end);
        Self {
            path: path.to_owned(),
            line: 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count(),
            column: 1 + before[line_start..].chars().count(),
            message,
            line_text: source[line_start..line_end].to_owned(),
            span: span.start - line_start..span.end.min(line_end) - line_start,
        }
    }

    /// The report, with terminal colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let snippet = Snippet::source(&self.line_text)
            .path(&self.path)
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(self.span.clone()));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[Level::ERROR.primary_title(&self.message).element(snippet)])
    }
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for AssemblyError {}
