//! Uses up the low 4 GiB, so it needs a process of its own.

use cortado_heap::{Config, CreateError, FieldKind, Heap, Ref, Shape};

const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;

fn heap(max_size: usize) -> Result<Heap, CreateError> {
    let (mut heap, mut buffer) = Heap::new(&Config { max_size, ..Config::default() })?;
    let longs = heap.new_hub(Shape::array(FieldKind::Bits64)).unwrap();
    let length = (heap.max_size() / 10 * 9 / 8) as u32;
    let mut array = heap.allocate(&mut buffer, longs, length, &mut |_| {}).unwrap();
    let last = Ref::element_offset::<u64>(length - 1);
    // SAFETY: that is the array's last element.
    unsafe { array.store(last, 7_u64) };
    for _ in 0..10_000 {
        heap.allocate(&mut buffer, longs, 100, &mut |visit| visit(&mut array)).unwrap();
    }
    // SAFETY: as above.
    assert_eq!(unsafe { array.load::<u64>(last) }, 7);
    Ok(heap)
}

#[test]
fn heaps_share_the_low_addresses_and_give_them_back() {
    let whole = heap(usize::MAX).unwrap();
    assert!((3 * GIB..4 * GIB).contains(&whole.max_size()));
    assert!(matches!(heap(8 * MIB), Err(CreateError::NoAddressSpace)));
    drop(whole);

    let (first, second) = (heap(2 * GIB).unwrap(), heap(2 * GIB).unwrap());
    assert_eq!(first.max_size(), 2 * GIB);
    assert!((GIB..2 * GIB).contains(&second.max_size()));
    drop(first);

    // SAFETY: without MAP_FIXED this replaces nothing.
    let foreign = unsafe { libc::mmap((64 * MIB) as *mut _, MIB, 0, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0) };
    assert_eq!(foreign.addr(), 64 * MIB);
    assert_eq!(heap(GIB).unwrap().max_size(), GIB);
}
