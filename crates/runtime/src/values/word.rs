//! How Java values sit in the untagged 64-bit words of a frame.

use cortado_heap::Ref;

/// A value in a word. A 32-bit value is in the low half, and the high half means nothing.
pub trait Word: Copy {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

macro_rules! words {
    ($($type:ty: |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

words! {
    u64: |word| word, |value| value;
    i64: |word| word as i64, |value| value as u64;
    f64: |word| f64::from_bits(word), |value| value.to_bits();
    i32: |word| word as i32, |value| u64::from(value as u32);
    f32: |word| f32::from_bits(word as u32), |value| u64::from(value.to_bits());
    Ref: |word| Ref::from_raw(word as u32), |value| u64::from(value.raw());
    i16: |word| word as i16, |value| i32::from(value).to_word();
    u16: |word| word as u16, |value| u64::from(value);
    i8: |word| word as i8, |value| i32::from(value).to_word();
    u8: |word| word as u8, |value| u64::from(value);
    bool: |word| word & 1 != 0, |value| u64::from(value);
}
