//! Drives Cranelift for one graph at a time.

use cortado_ir::Graph;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use target_lexicon::{Architecture, Triple};

use crate::dump::{self, Dumps, Listings};
use crate::error::CompileError;
use crate::lower::{Target, lower};
use crate::machine_code::MachineCode;
use crate::plan::Plan;
use crate::tidy::tidy;

/// This machine's instruction set, with all the extensions that it has.
pub(crate) fn host_isa() -> Result<OwnedTargetIsa, CompileError> {
    fn unsupported(cause: impl ToString) -> CompileError {
        CompileError::UnsupportedHost(cause.to_string())
    }
    let host = Triple::host();
    if host.architecture != Architecture::X86_64 {
        return Err(unsupported(host));
    }
    let mut flags = settings::builder();
    for (name, value) in [
        // Cranelift's own optimiser would undo the placement that ours has chosen.
        ("opt_level", "none"),
        ("enable_pinned_reg", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
    ] {
        flags.set(name, value).map_err(unsupported)?;
    }
    let mut builder = isa::lookup(host).map_err(unsupported)?;
    cranelift_native::infer_native_flags(&mut builder).map_err(unsupported)?;
    builder.finish(settings::Flags::new(flags)).map_err(unsupported)
}

/// Keeps its buffers from one compilation to the next.
pub struct Compiler {
    isa: OwnedTargetIsa,
    target: Target,
    context: cranelift_codegen::Context,
    builder_context: FunctionBuilderContext,
}

impl Compiler {
    pub fn new(target: Target) -> Result<Self, CompileError> {
        let (context, builder_context) = (cranelift_codegen::Context::new(), FunctionBuilderContext::new());
        Ok(Self { isa: host_isa()?, target, context, builder_context })
    }

    /// Compiles a graph that has been through the optimizer's last step.
    pub fn compile(
        &mut self,
        graph: &Graph,
        listings: Option<Listings>,
    ) -> Result<(MachineCode, Option<Dumps>), CompileError> {
        self.context.clear();
        let plan = Plan::new(graph);
        let builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        let lowered = lower(graph, &plan, &self.target, builder, self.isa.frontend_config());
        let clif = (listings == Some(Listings::All)).then(|| self.context.func.display().to_string());
        if let Err(error) = self.context.compile(&*self.isa, &mut ControlPlane::default()) {
            return Err(CompileError::Cranelift(cranelift_codegen::print_errors::pretty_error(
                error.func,
                error.inner,
            )));
        }
        let compiled = self.context.take_compiled_code().expect("the compilation succeeded");
        let mut code = MachineCode::new(graph, &self.context.func, &compiled, lowered)?;
        tidy(&mut code);
        let dumps = listings.map(|_| dump::dumps(graph, &self.target, &clif.unwrap_or_default(), &code));
        Ok((code, dumps))
    }
}
