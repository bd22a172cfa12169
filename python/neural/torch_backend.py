"""maturin's build backend, with `LIBTORCH` set to the PyTorch that pip installs for the build."""

import os
from importlib.metadata import distribution

import maturin


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Builds the wheel, and returns its file's name. A `LIBTORCH` that is already set wins."""
    if "LIBTORCH" not in os.environ:
        os.environ["LIBTORCH"] = str(distribution("torch").locate_file("torch"))
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
get_requires_for_build_wheel = maturin.get_requires_for_build_wheel
build_sdist = maturin.build_sdist
