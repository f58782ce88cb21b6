//! What Cortado leaves out fails with an exception that says so.

use cortado_library::sources::Jdk;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan};
use crate::support::jdks;

const OUT_OF_SCOPE: &str = r#"
import java.nio.channels.*;
import java.util.concurrent.Callable;
public class OutOfScope {
    static void show(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Exception | UnsatisfiedLinkError e) {
            System.out.println(e);
        }
    }
    public static void main(String[] args) {
        show(SocketChannel::open);
        show(DatagramChannel::open);
        show(Selector::open);
        show(() -> { System.loadLibrary("absent"); return null; });
        show(() -> System.inheritedChannel() + " " + new java.awt.Color(1, 2, 3).getBlue());
    }
}"#;

pub fn add_to(plan: &mut Plan) {
    for jdk in jdks::installed() {
        plan.add(format!("command_line::unsupported::is_named_on_{}", jdk.version()), || is_named(jdk));
    }
}

fn is_named(jdk: &'static Jdk) -> Outcome {
    let output = Desk::with_jdk(jdk).write("OutOfScope.java", OUT_OF_SCOPE).output("OutOfScope.java");
    let sockets = "SocketException: sockets are not supported";
    let expected = [sockets, sockets, sockets, "JNI libraries are not supported", "null 3"];
    assert_eq!(output.lines().count(), expected.len(), "{output}");
    output.lines().zip(expected).for_each(|(line, phrase)| assert_mentions(line, &[phrase]));
    Ok(())
}
