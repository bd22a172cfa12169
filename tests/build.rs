//! Lets the tests find libtorch at run time. This is the build script of the first release's docs.

fn main() {
    println!("cargo::rustc-link-arg={}", std::env::var("DEP_COMPSEM_TENSOR_LINK_ARG").unwrap());
}
