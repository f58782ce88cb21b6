#![no_main]

use cortado_parser_fuzz::{CLASS_FILE, plant_seeds, run};

libfuzzer_sys::fuzz_target!(init: plant_seeds(&CLASS_FILE), |input: &[u8]| run(&CLASS_FILE, input));
