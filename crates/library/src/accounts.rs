//! The system's users and groups.

use std::ffi::{CStr, CString, c_char, c_int};
use std::mem::MaybeUninit;

pub struct User {
    pub id: u32,
    pub name: CString,
    pub home: CString,
}

pub struct Group {
    pub id: u32,
    pub name: CString,
}

impl User {
    pub fn with_id(id: u32) -> Option<Self> {
        look_up(libc::getpwuid_r, id, Self::copy)
    }

    pub fn named(name: &CStr) -> Option<Self> {
        look_up(libc::getpwnam_r, name.as_ptr(), Self::copy)
    }

    fn copy(entry: &libc::passwd) -> Self {
        // SAFETY: only `look_up` has an entry, and it still holds the strings.
        unsafe { Self { id: entry.pw_uid, name: copy_text(entry.pw_name), home: copy_text(entry.pw_dir) } }
    }
}

impl Group {
    pub fn with_id(id: u32) -> Option<Self> {
        look_up(libc::getgrgid_r, id, Self::copy)
    }

    pub fn named(name: &CStr) -> Option<Self> {
        look_up(libc::getgrnam_r, name.as_ptr(), Self::copy)
    }

    fn copy(entry: &libc::group) -> Self {
        // SAFETY: only `look_up` has an entry, and it still holds the strings.
        Self { id: entry.gr_gid, name: unsafe { copy_text(entry.gr_name) } }
    }
}

type Query<Key, Entry> = unsafe extern "C" fn(Key, *mut Entry, *mut c_char, usize, *mut *mut Entry) -> c_int;

fn look_up<Key: Copy, Entry, T>(query: Query<Key, Entry>, key: Key, copy: fn(&Entry) -> T) -> Option<T> {
    let mut strings = vec![0; 1024];
    loop {
        let (mut entry, mut found) = (MaybeUninit::uninit(), std::ptr::null_mut());
        // SAFETY: the query writes within `entry` and `strings`, and leaves `found` null or pointing to `entry`.
        match unsafe {
            (query(key, entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &raw mut found), found.as_ref())
        } {
            (libc::ERANGE, _) => strings.resize(2 * strings.len(), 0),
            (_, found) => return found.map(copy),
        }
    }
}

/// # Safety
/// `text` is a C string, or null, as some name services leave a field.
unsafe fn copy_text(text: *const c_char) -> CString {
    // SAFETY: the caller's promise.
    if text.is_null() { CString::default() } else { unsafe { CStr::from_ptr(text) }.to_owned() }
}
