"""Chooses the processor and the number format."""

import torch

from ape_engine.errors import UsageError


def find_device(name: str = "auto", index: int = 0) -> torch.device:
    """`name` is "cpu", "cuda", "mps" or "auto". `index` chooses among a machine's GPUs."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, there in present.items() if there)
    if not present.get(name):
        kinds = ", ".join(kind for kind, there in present.items() if there)
        raise UsageError(f"This machine has no device {name!r} that torch can use. Choose from: {kinds}.")
    if name != "cuda":
        return torch.device(name)
    if index >= torch.cuda.device_count():
        raise UsageError(f"There are more processes than GPUs ({torch.cuda.device_count()}). Start fewer.")
    torch.cuda.set_device(index)
    return torch.device(name, index)


def number_type(device: torch.device, name: str = "auto") -> torch.dtype:
    """The type of matrix products in training. Where bfloat16 is only emulated, it is slower than float32."""
    if name != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}[name]
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    features = torch.cpu.get_capabilities()
    native = device.type == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an error type of its own: the CPU's and MPS's allocators raise RuntimeError."""
    words = ("can't allocate memory", "not enough memory", "out of memory")
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(w in str(error) for w in words)
