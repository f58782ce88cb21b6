//! `verify`.

use std::process::ExitCode;

use cortado_inspect::text;
use cortado_inspect::verdicts::Verdicts;
use cortado_library::sources::{Batch, Found, Inventory, Jdk};
use cortado_library::{Jvm, Settings, application_loader};
use cortado_runtime::Options;

use crate::arguments::{Format, Verify};
use crate::error::{Error, Result};
use crate::launch::find_jdk;
use crate::output::Output;

pub fn verify(Verify { paths, class_path, jdk, format }: &Verify) -> Result<ExitCode> {
    let mut output = Output::new()?;
    let jdk = find_jdk(jdk.as_deref())?;
    let mut verdicts = Verdicts::default();
    for batch in Inventory::of(paths)?.batches(class_path.as_deref(), jdk.as_ref()) {
        verdicts = judge(batch?, jdk.clone(), verdicts)?;
    }
    output.print(&match format.format {
        Format::Text => verdicts.text(),
        Format::Json => text::json(&verdicts),
    })?;
    Ok(if verdicts.has_rejections() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Each batch has a VM of its own, because two may have classes of the same name.
fn judge(Batch { class_path, mut classes }: Batch, jdk: Option<Jdk>, mut verdicts: Verdicts) -> Result<Verdicts> {
    let jvm = Jvm::new(Options::default(), Settings::new(jdk, class_path));
    let outcome = jvm.map_err(|error| Error::Other(error.to_string()))?.run(move |vm| {
        let mut judge = |Found { place, class }| verdicts.judge(vm, application_loader(vm), place, class);
        Ok(classes.try_for_each(|found| found.map(&mut judge)).map(|()| verdicts))
    });
    Ok(outcome.map_err(|failure| Error::Other(failure.to_string()))??)
}
