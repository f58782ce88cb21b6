//! `layout`, `heap` and `fields`.

use std::process::ExitCode;

use cortado_inspect::fields::{FieldReport, FieldStudy};
use cortado_inspect::memory::{HeapWatcher, Layouts};
use cortado_inspect::text;

use crate::arguments::{Fields, Format, Heap, Layout};
use crate::error::{Error, Result};
use crate::launch::Launch;
use crate::output::{Output, Page};

pub fn layout(Layout { format, invocation }: &Layout) -> Result<()> {
    let mut output = Output::reserved()?;
    let launch = Launch::for_classes(invocation)?;
    let own = Vec::from_iter(launch.program.classes_of_main_source().iter().map(|class| class.name().to_owned()));
    let mut names = Vec::from_iter(invocation.arguments.iter().map(|name| name.display().to_string()));
    if own.is_empty() {
        // PROGRAM is not on the class path, so it is the first of the classes.
        names.insert(0, invocation.program.display().to_string());
    }
    let session = launch.start()?;
    let layouts = session.jvm.run(move |vm| Layouts::of(vm, cortado_library::application_loader(vm), &own, &names));
    let layouts = layouts.map_err(|failure| failure.to_string()).flatten().map_err(Error::Other)?;
    output.print(&match format.format {
        Format::Text => layouts.text(),
        Format::Json => text::json(&layouts),
    })
}

pub fn heap(Heap { format, top, invocation }: &Heap) -> Result<ExitCode> {
    let mut output = Output::reserved()?;
    let mut session = Launch::for_report(invocation)?.start()?;
    let watcher = HeapWatcher::attach(session.vm(), *top);
    let status = session.run()?;
    let report = watcher.finish(session.vm());
    output.print(&match format.format {
        Format::Text => report.text(),
        Format::Json => text::json(&report),
    })?;
    Ok(status)
}

pub fn fields(Fields { format, top, include_jdk, html, invocation }: &Fields) -> Result<ExitCode> {
    let mut output = Output::reserved()?;
    let mut launch = Launch::for_report(invocation)?;
    let page = Page::reserve(html.as_deref())?;
    FieldStudy::prepare(&mut launch.options);
    let mut session = launch.start()?;
    let study = FieldStudy::attach(session.vm());
    let status = session.run()?;
    let report = FieldReport::new(session.vm(), study, *include_jdk);
    page.write(|| report.html(&invocation.program.to_string_lossy(), *top))?;
    output.print(&match format.format {
        Format::Text => report.text(*top),
        Format::Json => text::json(&report),
    })?;
    Ok(status)
}
