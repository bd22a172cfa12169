"""The native module of `compsem.neural`. Import that, which first loads libtorch."""
