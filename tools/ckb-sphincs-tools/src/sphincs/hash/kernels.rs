//! The choice of code for the primitives.

#[derive(Clone, Copy)]
pub struct Kernels;

impl Kernels {
    pub fn fastest() -> Self {
        Self
    }
}
