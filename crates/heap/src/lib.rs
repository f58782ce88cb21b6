//! Object layout, allocation and garbage collection for Cortado.
