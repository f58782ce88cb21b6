//! The machine's time zone.

use std::{env, fs};

use cortado_runtime::Vm;

use crate::natives::table::natives;

natives! {
    "java/util/TimeZone" {
        "getSystemTimeZoneID" => zone_name,
        "getSystemGMTOffsetID" => offset_name,
    }
}

fn zone_name(_: &Vm) -> Option<String> {
    let linked = || {
        let target = fs::read_link("/etc/localtime").ok()?;
        Some(target.to_str()?.split_once("zoneinfo/")?.1.to_owned())
    };
    let written = || Some(fs::read_to_string("/etc/timezone").ok()?.lines().next()?.to_owned());
    let name = env::var("TZ").ok().filter(|name| !name.is_empty()).or_else(linked).or_else(written)?;
    Some(name.trim_start_matches(':').trim_start_matches("posix/").to_owned())
}

/// Such as `GMT+05:30`, for a zone whose name the library does not know.
fn offset_name(_: &Vm) -> String {
    // SAFETY: zeroes are a valid `tm`, and the calls write only to our variables.
    let seconds = unsafe {
        let (now, mut local) = (libc::time(std::ptr::null_mut()), std::mem::zeroed());
        libc::localtime_r(&raw const now, &raw mut local);
        local.tm_gmtoff
    };
    let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
    if minutes == 0 { "GMT".into() } else { format!("GMT{sign}{:02}:{:02}", minutes / 60, minutes % 60) }
}
