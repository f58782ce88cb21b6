//! `dump` and `explain`.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use cortado_inspect::dump;
use cortado_inspect::explain::{Focus, Observer, Saved};
use cortado_inspect::recording::{Recorder, Sources};
use cortado_inspect::text;
use cortado_library::sources::Program;
use cortado_runtime::Listings;

use crate::arguments::{Dump, Explain, Format, SourcePath};
use crate::error::{Error, Result};
use crate::launch::Launch;
use crate::messages;
use crate::output::{Output, Page};

/// The exit code of a run that `--deny` fails, which is neither an error's nor wrong usage's.
const DENIED: u8 = 3;

pub fn dump(Dump { method, stage, sources, invocation }: &Dump) -> Result<ExitCode> {
    let mut output = Output::reserved()?;
    let (mut launch, method) = (Launch::for_report(invocation)?, &method.join(","));
    Recorder::prepare(&mut launch.options, method, Listings::All, stage.needs_steps());
    let (sources, classes) = (find_sources(sources, &launch.program), launch.program.classes());
    let mut session = launch.start()?;
    let focus = Focus(Some(method.clone()));
    let recorder = Recorder::attach(session.vm(), move |method| focus.includes(method));
    let status = session.run()?;
    let dump = dump::Dump { vm: session.vm(), recording: &recorder.finish(), sources: &sources, classes: &classes };
    output.print(&dump.text(method, stage).map_err(Error::Other)?)?;
    Ok(status)
}

pub fn explain(arguments: &Explain) -> Result<ExitCode> {
    let Explain { method, html, all, invocation, .. } = arguments;
    let saved = arguments.compare.as_deref().map(read_saved).transpose()?;
    let mut output = Output::reserved()?;
    let mut launch = Launch::for_report(invocation)?;
    let page = Page::reserve(html.as_deref())?;
    Recorder::prepare(&mut launch.options, "*", Listings::Assembly, html.is_some());
    let (sources, classes) = (find_sources(&arguments.sources, &launch.program), launch.program.classes());
    let focus = Focus(if method.is_empty() { launch.methods_of_jdk_tool() } else { Some(method.join(",")) });
    let mut session = launch.start()?;
    let observer = Observer::attach(session.vm(), focus);
    let status = session.run()?;
    let analysis = observer.finish(session.vm(), sources, &classes).map_err(Error::Other)?;

    let explanation = analysis.explanation();
    let top = arguments.top.unwrap_or(if *all { usize::MAX } else { Explain::DEFAULT_TOP });
    let printed =
        output.print(&match (saved.map(|saved| saved.compare(&explanation, *all)), arguments.format.format) {
            (None, Format::Text) => explanation.text(top, *all),
            (None, Format::Json) => text::json(&explanation),
            (Some(comparison), Format::Text) => comparison.text(),
            (Some(comparison), Format::Json) => text::json(&comparison),
        });
    // The page and the verdict are wanted even if the reader of the report has left.
    page.write(|| analysis.page(&invocation.program.to_string_lossy()))?;
    let breaches = analysis.breaches(&arguments.deny);
    breaches.iter().for_each(messages::error);
    if breaches.is_empty() { printed.map(|()| status) } else { Ok(ExitCode::from(DENIED)) }
}

fn read_saved(path: &Path) -> Result<Saved> {
    let text =
        fs::read_to_string(path).map_err(|cause| Error::Other(format!("cannot read {}: {cause}", path.display())))?;
    let wrong =
        |cause| Error::Other(format!("{} is not from `cortado explain --format json`: {cause}", path.display()));
    Saved::parse(&text).map_err(wrong)
}

fn find_sources(chosen: &SourcePath, program: &Program) -> Sources {
    let chosen = chosen.source_path.iter().flat_map(std::env::split_paths);
    let usual = ["", "src", "src/main/java"].map(Into::into);
    Sources::new(
        chosen.chain(program.source_root.clone()).chain(program.class_path.listed().to_vec()).chain(usual).collect(),
    )
}
