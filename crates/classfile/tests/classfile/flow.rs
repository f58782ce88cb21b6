//! Blocks, kinds, liveness and the removal of subroutines.

use cortado_classfile::flow::{ControlFlow, Liveness, TypeFlow};
use cortado_classfile::{Kind, Opcode, inline_subroutines};

use crate::{class, code, with_method};

#[test]
fn blocks_leave_out_what_cannot_be_reached() {
    let class = class(&with_method("static f(I)V", "Loop: iload_0 | ifne Loop | return | nop"));
    let flow = ControlFlow::new(&code(&class)).unwrap();
    assert_eq!(Vec::from_iter(flow.blocks().iter().map(|block| block.range())), [0..4, 4..5]);
    assert!(flow.is_loop_header(0) && !flow.is_reachable(5));
    assert_eq!(flow.depth_at(1), Some(1));
}

#[test]
fn a_local_with_two_kinds_has_none() {
    let class = class(&with_method("static f(IF)V", "iload_0 | ifeq Join | aconst_null | astore_1 | Join: return"));
    let (code, flow) = (code(&class), ControlFlow::new(&code(&class)).unwrap());
    let types = TypeFlow::new(&code, &flow).unwrap();
    assert_eq!(types.before(&code, &flow, 5).unwrap().stack, [Some(Kind::Reference)]);
    assert_eq!(types.before(&code, &flow, 6).unwrap().locals, [Some(Kind::Int), None]);
}

#[test]
fn confused_kinds_are_refused() {
    let cases = [
        ("iconst_0 | arraylength | return", "expected reference on the stack, found int"),
        ("lconst_0 | lstore_0 | iconst_0 | istore_1 | lload_0 | return", "expected long in local 0"),
        ("lconst_0 | pop | return", "split a long"),
        ("iconst_0 | ireturn", "expected void"),
    ];
    for (body, phrase) in cases {
        let class = class(&with_method("static f()V", body));
        let error = TypeFlow::new(&code(&class), &ControlFlow::new(&code(&class)).unwrap()).err().unwrap();
        assert!(error.to_string().contains(phrase), "{error}");
    }
}

#[test]
fn a_local_that_only_a_handler_reads_is_live() {
    let body = ".catch all from A to B using B | A: invokestatic T/g()I | ireturn | B: iload_1 | ireturn";
    let class = class(&with_method("static f(II)I", body));
    let flow = ControlFlow::new(&code(&class)).unwrap();
    assert_eq!(Vec::from_iter(Liveness::new(&code(&class), &flow).unwrap().before(&flow, 0).iter()), [1]);
}

#[test]
fn a_subroutine_is_copied_for_each_caller() {
    let body = "iconst_0 | istore_0 | jsr S | iload_0 | pop | aconst_null | astore_0 | jsr S | aload_0 | areturn \
        | S: astore_1 | invokestatic T/g()V | ret 1";
    let class = inline_subroutines(class(&with_method("static f()Ljava/lang/Object;", body))).unwrap();
    let code = code(&class);
    let count = |opcode| code.instructions().flatten().filter(|decoded| decoded.opcode == opcode).count();
    assert_eq!([Opcode::Jsr, Opcode::Ret, Opcode::Invokestatic].map(count), [0, 0, 2]);
    assert!(TypeFlow::new(&code, &ControlFlow::new(&code).unwrap()).is_ok());
}

#[test]
fn a_return_address_is_not_a_value() {
    let class = class(&with_method("static f()V", "jsr S | return | S: astore_0 | aload_0 | athrow"));
    assert!(inline_subroutines(class).unwrap_err().to_string().contains("return address"));
}
