"""Compiles the GPU kernel with NVRTC, which needs no GPU.

The PTX is committed, so that users need only a driver. With --check, a stale copy is an error.
NVRTC comes from the `kernel` dependency group. It is old, since a driver cannot read PTX newer than itself.
"""

import ctypes
import sys
from importlib.metadata import distribution
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "crates/tepui/src/device/sift.cu"
TARGET = SOURCE.with_suffix(".ptx")


def compiled(architecture: str) -> bytes:
    """The PTX for one architecture. A real one, such as sm_90, is assembled too."""
    library = distribution("nvidia-cuda-nvrtc-cu12").locate_file("nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    nvrtc, program, size = ctypes.CDLL(str(library)), ctypes.c_void_p(), ctypes.c_size_t()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.read_bytes(), SOURCE.name.encode(), 0, None, None)
    options = (ctypes.c_char_p * 2)(f"--gpu-architecture={architecture}".encode(), b"--std=c++17")
    failed = nvrtc.nvrtcCompileProgram(program, len(options), options)
    part = "ProgramLog" if failed else "PTX"
    getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{part}")(program, text)
    if failed:
        sys.exit(text.value.decode())
    return text.value


def main() -> None:
    """Writes the PTX, or checks it."""
    ptx = compiled("compute_80")
    if sys.argv[1:] != ["--check"]:
        TARGET.write_bytes(ptx)
    elif TARGET.read_bytes() != ptx:
        sys.exit(f"{TARGET.name} is stale; run scripts/kernel.py")
    compiled("sm_90")


if __name__ == "__main__":
    main()
