#!/usr/bin/env python3
"""Loads shaderlift's GLASM into NVIDIA's OpenGL driver, through EGL and without a window.

    glasm-on-nvidia.py --load FILE.glasm...
    glasm-on-nvidia.py --out DIR CAPTURE...

The second form is a runner for the corpus's judge. It loads every module of each capture. If all of
the capture's passes are dispatches that use only buffers, it also runs them and writes the outputs.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_int, c_ssize_t, c_uint, c_void_p
from ctypes import create_string_buffer, string_at
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

EGL_PLATFORM_DEVICE, EGL_OPENGL_API, EGL_NONE = 0x313F, 0x30A2, 0x3038
EXTENSIONS, RENDERER = 0x1F03, 0x1F01
PROGRAM_FORMAT_ASCII, PROGRAM_ERROR_STRING = 0x8875, 0x8874
COMPUTE_PROGRAM, COMPUTE_PARAMETER_BUFFER, STORAGE_BUFFER = 0x90FB, 0x90FC, 0x90D2
DYNAMIC_COPY, ALL_BARRIER_BITS = 0x88EA, 0xFFFFFFFF
TARGETS = {"!!NVcp5.0": COMPUTE_PROGRAM, "!!NVvp5.0": 0x8620, "!!NVfp5.0": 0x8804}


class Failure(Exception):
    """What went wrong, for the user."""


class Driver:
    """An OpenGL context on the first device that has NV_compute_program5."""

    def __init__(self) -> None:
        try:
            self.egl = CDLL("libEGL.so.1")
        except OSError as error:
            raise Failure(f"there is no EGL: {error}") from error
        self.egl.eglGetProcAddress.restype = c_void_p
        devices, count = (c_void_p * 16)(), c_int()
        self.call("eglQueryDevicesEXT", len(devices), devices, byref(count))
        if not any(self.open(c_void_p(device)) for device in devices[: count.value]):
            raise Failure("no EGL device has NV_compute_program5, which only NVIDIA's driver offers")
        print(f"on {self.text(RENDERER)}", file=sys.stderr)

    def call(self, name: str, *arguments: Any, gives: Any = c_uint) -> Any:
        """Plain integers are passed as unsigned, and all that is not a ctypes number as a pointer."""
        address = self.egl.eglGetProcAddress(name.encode())
        if not address:
            raise Failure(f"the driver lacks {name}")
        types = [
            c_uint if isinstance(argument, int) else c_ssize_t if isinstance(argument, c_ssize_t) else c_void_p
            for argument in arguments
        ]
        return CFUNCTYPE(gives, *types)(address)(*arguments)

    def open(self, device: c_void_p) -> bool:
        display = c_void_p(self.call("eglGetPlatformDisplayEXT", EGL_PLATFORM_DEVICE, device, None, gives=c_void_p))
        if not self.call("eglInitialize", display, None, None) or not self.call("eglBindAPI", EGL_OPENGL_API):
            return False
        # The default context has the compatibility profile, which assembly programs need.
        context = c_void_p(self.call("eglCreateContext", display, None, None, (c_int * 1)(EGL_NONE), gives=c_void_p))
        is_current = bool(context) and self.call("eglMakeCurrent", display, None, None, context)
        return bool(is_current) and "GL_NV_compute_program5" in self.text(EXTENSIONS).split()

    def text(self, name: int) -> str:
        return (self.call("glGetString", name, gives=c_char_p) or b"").decode(errors="replace")

    def gl(self, name: str, *arguments: Any) -> None:
        self.call(name, *arguments, gives=None)
        if error := self.call("glGetError"):
            detail = self.text(PROGRAM_ERROR_STRING) if name == "glProgramStringARB" else ""
            raise Failure(f"{name} gave the error {error:#x}\n{detail}".strip())

    def create(self, function: str) -> int:
        name = c_uint()
        self.gl(function, 1, byref(name))
        return name.value

    def load(self, code: str) -> int:
        if code[:9] not in TARGETS:
            raise Failure("this is not GLASM")
        target, program, text = TARGETS[code[:9]], self.create("glGenProgramsARB"), code.encode()
        self.gl("glBindProgramARB", target, program)
        self.gl("glProgramStringARB", target, PROGRAM_FORMAT_ASCII, len(text), text)
        return program

    def upload(self, buffer: dict[str, Any]) -> int:
        name, data = self.create("glCreateBuffers"), bytes(buffer["data"]).ljust(buffer["size"], b"\0")
        self.gl("glNamedBufferData", name, c_ssize_t(len(data)), data, DYNAMIC_COPY)
        return name

    def download(self, name: int, size: int) -> bytes:
        data = create_string_buffer(size)
        self.gl("glGetNamedBufferSubData", name, c_ssize_t(0), c_ssize_t(size), data)
        return string_at(data, size)


def dispatch(driver: Driver, job: dict[str, Any], step: dict[str, Any], program: int, buffers: list[int]) -> None:
    bound = {f"{binding['group']}:{binding['binding']}": binding["resource"]["buffer"] for binding in step["bindings"]}
    driver.gl("glEnable", COMPUTE_PROGRAM)
    driver.gl("glBindProgramARB", COMPUTE_PROGRAM, program)
    code = job["modules"][step["module"]]["code"]
    for space, point, binding in re.findall(r"^# bind (\w+)\[(\d+)\] (?:words )?(\S+)$", code, re.MULTILINE):
        buffer = bound[binding]
        if space == "buffer":
            driver.gl("glBindBufferBaseNV", COMPUTE_PARAMETER_BUFFER, int(point), buffers[buffer])
        elif space == "storage":
            driver.gl("glBindBufferBase", STORAGE_BUFFER, int(point), buffers[buffer])
        else:
            words = job["buffers"][buffer]["size"] // 4
            driver.gl("glProgramLocalParameterI4uiNV", COMPUTE_PROGRAM, int(point), words, 0, 0, 0)
    driver.gl("glDispatchCompute", *step["workgroups"])
    driver.gl("glMemoryBarrier", ALL_BARRIER_BITS)


def assemble(output: dict[str, Any], readbacks: list[bytes]) -> bytes:
    data = bytearray(output["initial"]).ljust(output["size"], b"\0")
    for copy in output["copies"]:
        size = copy["rowBytes"]
        for row in range(copy["rows"]):
            source, target = copy["from"] + row * size, copy["to"] + row * copy["pitch"]
            data[target : target + size] = readbacks[copy["readback"]][source : source + size]
    return bytes(data)


def run_capture(driver: Driver, capture: Path, out: Path) -> None:
    name = capture.resolve().parent.name
    with tempfile.TemporaryDirectory() as folder:
        cargo = ["cargo", "run", "--quiet", "--release", "--package", "shaderlift-glasm-eval"]
        export = ["--example", "run_glasm", "--", "--jobs", folder, str(capture.resolve())]
        if subprocess.run([*cargo, *export], cwd=ROOT, check=False).returncode:
            raise Failure("it was not translated")
        prepared = json.loads((Path(folder) / name / "job.json").read_text())
    job = prepared["job"]
    programs = [driver.load(module["code"]) for module in job["modules"]]
    if job["textures"] or any(step["kind"] != "compute" for step in job["passes"]):
        print(f"{capture}: loaded, but not run, as it draws or uses textures", file=sys.stderr)
        return
    buffers = [driver.upload(buffer) for buffer in job["buffers"]]
    for step in job["passes"]:
        dispatch(driver, job, step, programs[step["module"]], buffers)
    read = [readback["buffer"] for readback in job["readbacks"]]
    readbacks = [driver.download(buffers[buffer], job["buffers"][buffer]["size"]) for buffer in read]
    driver.gl("glDeleteBuffers", len(buffers), (c_uint * len(buffers))(*buffers))
    (out / name).mkdir(parents=True, exist_ok=True)
    for output in prepared["outputs"]:
        (out / name / f"{output['name']}.bin").write_bytes(assemble(output, readbacks))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--load", action="store_true", help="only load program texts")
    mode.add_argument("--out", type=Path, help="run captures, and write their outputs here")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    try:
        driver = Driver()
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 2
    failures = 0
    for path in arguments.files:
        try:
            if arguments.load:
                driver.load(path.read_text())
            else:
                run_capture(driver, path, arguments.out)
        except (Failure, OSError) as failure:
            print(f"{path}: {failure}", file=sys.stderr)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
