//! Lets this package's tests find libtorch at run time.

fn main() {
    if let Ok(argument) = std::env::var("DEP_COMPSEM_TENSOR_LINK_ARG") {
        println!("cargo::rustc-link-arg={argument}");
    }
}
