#![no_main]

use cortado_parser_fuzz::{JASMIN, plant_seeds, run};

libfuzzer_sys::fuzz_target!(init: plant_seeds(&JASMIN), |input: &[u8]| run(&JASMIN, input));
