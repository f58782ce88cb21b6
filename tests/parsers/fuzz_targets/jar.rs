#![no_main]

use cortado_parser_fuzz::{JAR, plant_seeds, run};

libfuzzer_sys::fuzz_target!(init: plant_seeds(&JAR), |input: &[u8]| run(&JAR, input));
