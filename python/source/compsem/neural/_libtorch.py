"""Loads libtorch and then the native module, which would crash against any other version."""

from .. import __version__

TORCH_VERSION = "2.13.0"
ADVICE = (
    f"In a checkout of compsem, run `pip install ./python/neural`, which brings "
    f"torch=={TORCH_VERSION} and scikit-learn."
)

try:
    import torch
except ImportError as error:
    raise ImportError(f"compsem.neural needs PyTorch. {ADVICE}") from error

if torch.__version__.partition("+")[0] != TORCH_VERSION:
    raise ImportError(
        f"compsem.neural needs torch {TORCH_VERSION}, and this is {torch.__version__}. {ADVICE}"
    )

try:
    from compsem_neural import _native as native
except ImportError as error:
    raise ImportError(
        f"compsem.neural cannot load its native module ({error}). {ADVICE}"
    ) from error

if native.__version__ != __version__:
    raise ImportError(
        f"compsem is {__version__}, and compsem-neural is {native.__version__}. {ADVICE}"
    )

__all__ = ["native", "torch"]
