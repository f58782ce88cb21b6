//! A zlib stream.
//!
//! This is zlib itself, as in the JDK. Its faster descendants compress to other bytes, and programs can see that.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr::null_mut;

use libz_sys::{self as z, z_stream};

const WINDOW_BITS: c_int = 15;
const MEMORY_LEVEL: c_int = 8;

#[derive(Clone, Copy)]
enum Direction {
    Inflate,
    Deflate,
}

/// Always boxed, since zlib's state points back to it.
pub struct Stream {
    raw: z_stream,
    direction: Direction,
}

// SAFETY: zlib keeps no state outside the stream, and its pointers to buffers are set afresh for each call.
unsafe impl Send for Stream {}

/// What one call did. `code` is zlib's.
pub struct Progress {
    pub code: c_int,
    pub read: usize,
    pub written: usize,
}

impl Stream {
    pub fn inflater(bare: bool) -> Result<Box<Self>, c_int> {
        let mut stream = Self::blank(Direction::Inflate);
        // SAFETY: the stream has its allocator, and stays where it is.
        let code = unsafe {
            z::inflateInit2_(&raw mut stream.raw, window(bare), z::zlibVersion(), size_of::<z_stream>() as c_int)
        };
        if code == z::Z_OK { Ok(stream) } else { Err(code) }
    }

    pub fn deflater(level: c_int, strategy: c_int, bare: bool) -> Result<Box<Self>, c_int> {
        let (mut stream, size) = (Self::blank(Direction::Deflate), size_of::<z_stream>() as c_int);
        // SAFETY: as above.
        let code = unsafe {
            z::deflateInit2_(
                &raw mut stream.raw,
                level,
                z::Z_DEFLATED,
                window(bare),
                MEMORY_LEVEL,
                strategy,
                z::zlibVersion(),
                size,
            )
        };
        if code == z::Z_OK { Ok(stream) } else { Err(code) }
    }

    fn blank(direction: Direction) -> Box<Self> {
        let raw = z_stream {
            next_in: null_mut(),
            avail_in: 0,
            total_in: 0,
            next_out: null_mut(),
            avail_out: 0,
            total_out: 0,
            msg: null_mut(),
            state: null_mut(),
            zalloc: allocate,
            zfree: free,
            opaque: null_mut(),
            data_type: 0,
            adler: 0,
            reserved: 0,
        };
        Box::new(Self { raw, direction })
    }

    pub fn checksum(&self) -> u32 {
        self.raw.adler as u32
    }

    pub fn message(&self) -> Option<String> {
        // SAFETY: zlib's messages are static C strings.
        (!self.raw.msg.is_null()).then(|| unsafe { CStr::from_ptr(self.raw.msg) }.to_string_lossy().into_owned())
    }

    pub fn reset(&mut self) {
        // SAFETY: the stream was initialised in this direction.
        unsafe { self.choose(z::inflateReset as Simple, z::deflateReset)(&raw mut self.raw) };
    }

    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> c_int {
        let set = self.choose(z::inflateSetDictionary as unsafe extern "C" fn(_, _, _) -> _, z::deflateSetDictionary);
        // SAFETY: as above, and zlib copies the dictionary.
        unsafe { set(&raw mut self.raw, dictionary.as_ptr(), dictionary.len() as c_uint) }
    }

    /// # Safety
    /// `input` can be read and `output` written. They may overlap.
    pub unsafe fn process(&mut self, input: *mut [u8], output: *mut [u8], action: Action) -> Progress {
        (self.raw.next_in, self.raw.avail_in) = (input.cast(), input.len() as c_uint);
        (self.raw.next_out, self.raw.avail_out) = (output.cast(), output.len() as c_uint);
        // SAFETY: the caller's promise. zlib refuses a stream of the other direction.
        let code = unsafe {
            match action {
                Action::Inflate => z::inflate(&raw mut self.raw, z::Z_SYNC_FLUSH),
                Action::Deflate { flush } => z::deflate(&raw mut self.raw, flush),
                Action::Configure { level, strategy } => z::deflateParams(&raw mut self.raw, level, strategy),
            }
        };
        Progress {
            code,
            read: input.len() - self.raw.avail_in as usize,
            written: output.len() - self.raw.avail_out as usize,
        }
    }

    fn choose<T>(&self, inflating: T, deflating: T) -> T {
        match self.direction {
            Direction::Inflate => inflating,
            Direction::Deflate => deflating,
        }
    }
}

pub enum Action {
    Inflate,
    Deflate {
        flush: c_int,
    },
    /// Compresses what is pending with the old settings first.
    Configure {
        level: c_int,
        strategy: c_int,
    },
}

type Simple = unsafe extern "C" fn(*mut z_stream) -> c_int;

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream was initialised in this direction, or has no state, which zlib checks.
        unsafe { self.choose(z::inflateEnd as Simple, z::deflateEnd)(&raw mut self.raw) };
    }
}

/// A negative size asks for data with no header and no checksum.
fn window(bare: bool) -> c_int {
    if bare { -WINDOW_BITS } else { WINDOW_BITS }
}

extern "C" fn allocate(_: *mut c_void, count: c_uint, size: c_uint) -> *mut c_void {
    // SAFETY: any size may be asked for.
    unsafe { libc::malloc(count as usize * size as usize) }
}

unsafe extern "C" fn free(_: *mut c_void, block: *mut c_void) {
    // SAFETY: zlib frees what `allocate` gave it, once.
    unsafe { libc::free(block) }
}
