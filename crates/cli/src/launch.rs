//! From a command line to a running VM.

use std::process::ExitCode;

use cortado_library::sources::{Jdk, Program};

use crate::arguments::Invocation;
use crate::error::{Error, Result};

pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let jdk = Jdk::find(&invocation.jdk_choice())?;
    let program = Program::open(&invocation.target(), invocation.class_path.as_deref(), jdk.as_ref())?;
    let _ = (invocation.vm_options(), invocation.system_properties());
    Err(Error::Other(format!("cannot run {}: this build has no runtime", program.main_class)))
}
