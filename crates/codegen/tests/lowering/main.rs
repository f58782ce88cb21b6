//! Compiles IR from text, and runs it.

mod machine;

use cortado_codegen::metadata::SiteKind;
use cortado_ir::TrapReason;
use machine::{Machine, TRAPPED};

const INTS: [i32; 9] = [0, 1, -1, 7, -33, 32, 123_456_789, i32::MAX, i32::MIN];
const DOUBLES: [f64; 7] = [0.0, -0.0, 1.5, -2.5, 1e300, f64::NEG_INFINITY, f64::NAN];

#[test]
fn int_operators_have_javas_semantics() {
    type Operator = fn(i32, i32) -> i32;
    let operators: [(&str, Operator); 10] = [
        ("div", i32::wrapping_div),
        ("rem", i32::wrapping_rem),
        ("shl", |x, y| x.wrapping_shl(y as u32)),
        ("ushr", |x, y| (x as u32).wrapping_shr(y as u32) as i32),
        ("rotate_left", |x, y| x.rotate_left(y as u32)),
        ("mul_high", |x, y| ((i64::from(x) * i64::from(y)) >> 32) as i32),
        ("min", i32::min),
        ("order", |x, y| x.cmp(&y) as i32),
        ("lt", |x, y| (x < y).into()),
        ("ult", |x, y| ((x as u32) < y as u32).into()),
    ];
    for (name, expected) in operators {
        let machine =
            Machine::new(&format!("fn T.f \"(II)I\" {{\nb(x: int, y: int):\nr: int = {name} x, y\nreturn r\n}}"));
        for (x, y) in INTS.into_iter().flat_map(|x| INTS[1..].iter().map(move |&y| (x, y))) {
            assert_eq!(machine.call_ints(&[x, y]), expected(x, y), "{name} {x}, {y}");
        }
    }
}

#[test]
fn doubles_compare_and_convert_as_in_java() {
    type Operator = fn(f64, f64) -> i32;
    let operators: [(&str, Operator); 4] = [
        ("order x, y", |x, y| x.partial_cmp(&y).map_or(-1, |order| order as i32)),
        ("order_nan_greater x, y", |x, y| x.partial_cmp(&y).map_or(1, |order| order as i32)),
        ("ne x, y", |x, y| (x != y).into()),
        ("convert x", |x, _| x as i32),
    ];
    for (inst, expected) in operators {
        let machine =
            Machine::new(&format!("fn T.f \"(DD)I\" {{\nb(x: double, y: double):\nr: int = {inst}\nreturn r\n}}"));
        for (x, y) in DOUBLES.into_iter().flat_map(|x| DOUBLES.map(|y| (x, y))) {
            assert_eq!(machine.call(&[x.to_bits(), y.to_bits()]) as i32, expected(x, y), "{inst} with {x}, {y}");
        }
    }
}

#[test]
fn a_switch_takes_its_default_outside_the_table() {
    let machine = Machine::new(
        r#"fn T.f "(I)I" {
        b0(x: int):
          switch x -> done(10), done(20), done(10), done(x)
        done(r: int):
          return r
        }"#,
    );
    assert_eq!([-1, 0, 1, 2, 3].map(|x| machine.call_ints(&[x])), [-1, 10, 20, 10, 3]);
    assert!(machine.dumps.assembly.render(|_| String::new()).contains(".case"));
}

#[test]
fn a_failed_guard_describes_every_inlined_frame() {
    let machine = Machine::new(
        r#"fn T.f "(II)I" {
          inlined 1 = T.g @4
        b0(x: int, y: int):
          next: int = add x, 1
          zero: int = eq y, 0
          frame outer = in-call @4 [x, _, 5000000000L]
          guard_not divide-by-zero zero before @2/1 [next | y] in outer
          q: int = div x, y
          return q
        }"#,
    );
    assert_eq!(machine.call_ints(&[42, 6]), 7);
    assert_eq!(machine.call(&[42, 0]), TRAPPED);
    assert_eq!(*machine.exits.borrow(), [SiteKind::Trap(TrapReason::DivideByZero)]);
    assert_eq!(*machine.trap_frames.borrow(), [vec![43, 0], vec![42, 0, 5_000_000_000]]);
    assert!(machine.dumps.assembly.render(|_| String::new()).contains("uncommon trap: divide-by-zero"));
}

#[test]
fn a_list_survives_collections_at_allocations_polls_and_calls() {
    let machine = Machine::new(
        r#"field Node.next: Node
        field Node.value: int
        fn T.f "(I)I" {
        b0(n: int):
          first: Node = new Node {Node.value} 1000 before @0 [n]
          jump -> build(first, 0)
        build(head: Node, i: int):
          node: Node = new Node {Node.next, Node.value} head, i before @1 [head, i, first]
          poll before @2 [node, i]
          next: int = add i, 1
          more: int = lt next, n
          branch more -> build(node, next) 90%, built
        built:
          store_field Node.next barrier first, node
          start: int = call T.sum "(II)I" n, 1 in-call @3 []
          jump -> walk(node, start)
        walk(at: Node, sum: int):
          value: int = load_field Node.value at
          total: int = add sum, value
          rest: Node = load_field Node.next at
          poll before @4 [rest, total]
          again: int = ne rest, node
          branch again -> walk(rest, total) 90%, done
        done:
          return total
        }"#,
    );
    let expected = 41 + 1000 + (0..40).sum::<i32>();
    assert_eq!([(); 2].map(|()| machine.call_ints(&[40])), [expected; 2]);
    assert!(machine.exits.borrow().contains(&SiteKind::Allocate));
    machine.stop_at_polls();
    assert_eq!(machine.call_ints(&[40]), expected);
}

#[test]
fn arrays_are_zeroed_copied_and_summed_by_vectors() {
    let machine = Machine::new(
        r#"fn T.f "(I)I" {
        b0(n: int):
          a: int[] = new_array int hub(int[]), n, 1, 2, 3 before @0 [n]
          size: int = add n, 4
          b: int[] = copy_of int hub(int[]), size, a, 1, 2 before @1 [a]
          array_copy int a, 0, b, 4, n
          zeros: vector int = splat 0
          jump -> loop(0, zeros)
        loop(i: int, sums: vector int):
          lanes: vector int = load_vector int b, i
          added: vector int = add sums, lanes
          next: int = add i, 4
          more: int = lt next, size
          branch more -> loop(next, added) 90%, done
        done:
          total: int = reduce add added
          return total
        }"#,
    );
    assert_eq!([4, 8, 64, 1000].map(|n| machine.call_ints(&[n])), [11; 4]);
}

#[test]
fn arguments_beyond_the_registers_pass_both_ways() {
    let machine = Machine::new(
        r#"fn T.f "(IIIIIIIID)D" {
        b0(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int, x: double):
          sum: double = call T.sum "(IIIIIIIIDDDDDDDDD)D" h, g, f, e, d, c, b, a, x, x, x, x, x, x, x, x, 0.25d in-call @0 []
          r: double = sub sum, x
          return r
        }"#,
    );
    assert_eq!(f64::from_bits(machine.call(&[1, 2, 4, 8, 16, 32, 64, 128, 1000f64.to_bits()])), 7255.25);
}

#[test]
fn a_poll_is_one_comparison_and_a_short_jump() {
    let machine = Machine::new("fn T.f \"(I)I\" {\nb(x: int):\npoll entry @0 [x]\nreturn x\n}");
    let lines = &machine.dumps.assembly.lines;
    let poll = lines.iter().position(|line| line.note.as_deref() == Some("poll")).unwrap();
    assert_eq!(lines[poll].text.trim(), "cmp     rsp, [r15+0x10]");
    assert_eq!(lines[poll + 2].offset.unwrap() - lines[poll + 1].offset.unwrap(), 2);
    machine.stop_at_polls();
    assert_eq!(machine.call_ints(&[7]), 7);
}

#[test]
fn a_landing_pad_gets_the_exception_and_the_live_values() {
    let machine = Machine::new(
        r#"fn T.f "(I)I" {
        b0(x: int):
          twice: int = mul x, 2
          invoke T.sum "(I)I" x in-call @0 [] -> returned, threw
        returned:
          r: int = returned
          s: int = add r, twice
          return s
        threw:
          exception: ref = caught
          none: int = eq exception, null
          t: int = select none, 0, twice
          return t
        }"#,
    );
    assert_eq!([5, -5].map(|x| machine.call_ints(&[x])), [15, -10]);
}

#[test]
fn a_call_comes_back_into_invalidated_code_with_its_result() {
    let mut machine = Machine::new(
        r#"fn T.f "(I)D" {
        b0(x: int):
          sum: double = call T.sum "(ID)D" x, 0.5d in-call @0 [x]
          r: double = neg sum
          return r
        }"#,
    );
    assert_eq!(f64::from_bits(machine.call(&[3])), -3.5);
    machine.invalidates = true;
    assert_eq!(f64::from_bits(machine.call(&[3])), 3.5);
    assert_eq!(*machine.trap_frames.borrow(), [[3]]);
}
