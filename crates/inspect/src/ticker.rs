//! Does something on the Java thread at intervals.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use cortado_runtime::Vm;

/// Runs `task` at the first safepoint after each `pause`, for as long as the VM lives. The next pause starts when the
/// task is done, so ticks never pile up.
pub fn start(vm: &Vm, pause: Duration, task: impl Fn(&Vm) + Send + Sync + 'static) {
    let (remote, task) = (vm.remote().clone(), Arc::new(task));
    thread::spawn(move || {
        loop {
            thread::sleep(pause);
            let (task, (done, finished)) = (task.clone(), mpsc::channel());
            remote.post(move |vm| {
                task(vm);
                _ = done.send(());
            });
            // A VM that is gone drops the task, and the sender with it.
            if finished.recv().is_err() {
                return;
            }
        }
    });
}
