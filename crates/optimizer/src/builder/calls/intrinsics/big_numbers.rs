//! `BigInteger`'s multiplications, each of which becomes one [`Kernel`].

use cortado_ir::{BinaryOp, Condition, Element, Kernel, Op, Type};

use super::{Expanded, Expansion, Intrinsic, Stop};
use crate::emit::Exit;

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    Some(match (class, name, descriptor) {
        ("java/math/BigInteger", "implMultiplyToLen", "([II[II[I)[I") => |call| multiply(call, 2, 4),
        ("java/math/BigInteger", "implSquareToLen", "([II[II)[I") => |call| multiply(call, 0, 2),
        ("java/math/BigInteger", "implMontgomeryMultiply", "([I[I[IIJ[I)[I") => |call| montgomery(call, 1),
        ("java/math/BigInteger", "implMontgomerySquare", "([I[IIJ[I)[I") => |call| montgomery(call, 0),
        _ => return None,
    })
}

/// Each factor is an array and a count. The first is argument zero, and the others are at these indices.
fn multiply(call: &mut Expansion<'_, '_, '_>, second: usize, product: usize) -> Expanded {
    call.may_guard()?;
    let ints = call.emit.cx.vm.array_class(&mut call.emit.graph.symbols, Element::Int, None).ok_or(Stop::Declined)?;
    let (counts, offered) = ([call.arg(1), call.arg(second + 1)], call.arg(product));
    let (x, y) = (call.prefix_arg(0, counts[0])?, call.prefix_arg(second, counts[1])?);
    let count = call.binary(BinaryOp::Add, counts[0], counts[1]);
    let is_length = call.compare_with(Condition::Ge, count, 0);
    let proof = call.require(is_length)?;

    // Some releases leave it to this method to replace an array that is missing or too short.
    let exists = call.is_not_null(offered);
    let [present, missing] = call.fork(exists, 0.5);
    call.block = present;
    let anchor = call.anchor();
    let offered = call.narrow(offered, Type::exactly(ints), Some(anchor));
    let length = call.length(offered);
    let fits = call.compare(Condition::Ge, length, count);
    let [kept, short] = call.fork(fits, 0.5);
    call.merge(&[missing, short].map(|block| Exit { block, value: None }))?;
    let (args, state) = ([call.hub(ints), count], call.emit.state_before(call.site));
    let allocation = call.inst(Op::NewArray(Element::Int), &args, Type::exactly(ints));
    let made = call.emit.emit(allocation.with_state(state).depending_on(proof));
    let exits = [call.exit(Some(made)), Exit { block: kept, value: Some(offered) }];
    let product = call.merge(&exits)?.expect("both ways have an array");

    call.kernel(Kernel::Multiply, &[x, y, [product, x[1]]], &counts);
    Ok(Some(product))
}

/// `(x, y, modulus, count, inverse, product)`, where `y` is at the given index, which is zero for a square.
/// The library has checked that the count is even, and that the modulus is odd.
fn montgomery(call: &mut Expansion<'_, '_, '_>, second: usize) -> Expanded {
    let (count, inverse) = (call.arg(second + 2), call.arg(second + 3));
    let mut place = |index| call.prefix_arg(index, count);
    let places = [place(0)?, place(second)?, place(second + 1)?, place(second + 4)?];
    call.kernel(Kernel::MontgomeryMultiply, &places, &[count, inverse]);
    Ok(Some(places[3][0]))
}
