//! Verifies a class before any of its code can run.

use cortado_classfile::ClassFile;
use cortado_classfile::verify::{Rejection, VerifyError, verify};

use super::ClassRef;
use crate::{JavaResult, Vm};

/// No other class has a dot in its internal name.
const HIDDEN_ENDING: &str = ".hidden";

impl Vm {
    /// Verifies a class and its supertypes, unless they are trusted or have passed before.
    pub fn verify(&self, class: ClassRef) -> JavaResult<()> {
        if class.is_verified() {
            return Ok(());
        }
        // A hidden class's name means itself in its code, but in a descriptor it means whatever its loader finds.
        let renamed = class.is_hidden.then(|| class.class_file().with_name_ending(HIDDEN_ENDING)).transpose();
        let renamed = renamed.map_err(|error| self.throw(error.java_class(), error.to_string()))?;
        let verdict = self.check_code(class, renamed.as_ref().unwrap_or(class.class_file()))?;
        verdict.map_err(|rejection| self.throw(rejection.java_class(), rejection.to_string()))?;
        class.verified.set(true);
        Ok(())
    }

    /// The verifier's verdict on `file`, in the place of `class`. It throws if a class that this needs cannot be linked.
    pub fn check_code(&self, class: ClassRef, file: &ClassFile) -> JavaResult<Result<(), Box<Rejection>>> {
        self.check_stack()?;
        class.superclass.iter().chain(class.direct_interfaces).try_for_each(|&supertype| self.verify(supertype))?;
        let mut failure = None;
        let outcome = verify(file, &mut |name| {
            let file_of =
                |ancestor: ClassRef| if ancestor == class { Some(file) } else { ancestor.get().file.as_deref() };
            let loaded = if name == file.name() { Ok(class) } else { self.load_class(class.loader, name) };
            let loaded = loaded.map_err(|thrown| failure = Some(thrown)).ok()?;
            loaded.ancestors().map(file_of).collect()
        });
        match outcome {
            Ok(()) => Ok(Ok(())),
            // For want of stack or memory, it may have taken a class for one that has no name here.
            Err(VerifyError::Rejected(rejection)) => {
                failure.filter(|thrown| thrown.is("java/lang/VirtualMachineError")).map_or(Ok(Err(rejection)), Err)
            }
            Err(error) => Err(failure.unwrap_or_else(|| self.throw(error.java_class(), error.to_string()))),
        }
    }
}
