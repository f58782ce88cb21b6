#![no_main]

use cortado_parser_fuzz::{IR, plant_seeds, run};

libfuzzer_sys::fuzz_target!(init: plant_seeds(&IR), |input: &[u8]| run(&IR, input));
