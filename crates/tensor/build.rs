//! Publishes, as `DEP_COMPSEM_TENSOR_LINK_ARG`, the linker argument that lets a binary find
//! libtorch at run time. Cargo passes no linker argument on to dependent crates by itself.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let Ok(folder) = env::var("DEP_TCH_LIBTORCH_LIB") else {
        return;
    };
    // Dependent crates pass on a single argument, so the path cannot have one of its own.
    if folder.contains(',') {
        println!(
            "cargo::error=libtorch is in {folder}, and the linker splits a path at a comma: \
             set LIBTORCH to a link to it from a path with no comma"
        );
        return;
    }
    let is_linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux");
    // An archive from `cargo xtask dist` has its own copy beside the binary.
    let binary = if is_linux { "$ORIGIN" } else { "@executable_path" };
    let mut argument = format!("-Wl,-rpath,{binary}/../lib/compsem,-rpath,{folder}");
    if is_linux {
        // No symbol refers to libtorch's CUDA half, so the linker would otherwise drop it.
        argument += ",--push-state,--no-as-needed,-ltorch,--pop-state";
    }
    println!("cargo::metadata=link_arg={argument}");
    println!("cargo::rustc-link-arg={argument}");
}
