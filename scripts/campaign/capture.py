"""Turns many source cases into captures in one process, with the corpus's tools as libraries.

    capture.py TOOLS LIBSHADERC < [{"source": FOLDER, "compiler": NAME, "out": FOLDER}, ...]

Prints a JSON list: null for each job that was done, and otherwise why not. The compiler `lavapipe`
runs the source and writes its expected/. Starting glslang and the disassemblers would take most of
the time, so GLSL goes through libshaderc, and captures have no listings.
"""
import ctypes
import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

TOOLS = Path(sys.argv[1])
sys.dont_write_bytecode = True
sys.path.insert(0, str(TOOLS / "lib"))
import cases
import rdna2

SHADERC_STAGES = ["vert", "frag", "comp", "geom", "tesc", "tese"]
VULKAN_1_2 = 1 << 22 | 2 << 12


def tool(name: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = str(TOOLS / name)
    SourceFileLoader(name, module.__file__).exec_module(module)
    return module


def shaderc(name: str, *arguments: object) -> int:
    function = getattr(SHADERC, f"shaderc_{name}")
    function.restype = ctypes.c_void_p
    return function(*(ctypes.c_void_p(each) if isinstance(each, int) else each for each in arguments)) or 0


@cache
def spirv_of(text: bytes, stage: str) -> bytes:
    result = shaderc("compile_into_spv", COMPILER, text, len(text), SHADERC_STAGES.index(stage), b"main", b"main", OPTIONS)
    spirv = ctypes.string_at(shaderc("result_get_bytes", result), shaderc("result_get_length", result))
    complaint = ctypes.string_at(shaderc("result_get_error_message", result)).decode(errors="replace")
    shaderc("result_release", result)
    if not spirv:
        raise cases.Failure(complaint)
    return spirv


def quicker(run):
    """Wraps a tool's way of running programs."""

    def wrapped(*command, **options):
        words = command[0] if isinstance(command[0], list) else command
        if words[0] == "glslangValidator":
            source, _, target = words[-3:]
            target.write_bytes(spirv_of(source.read_bytes(), source.suffix[1:]))
            return None
        return run(*command, **options)

    return wrapped


def add_unlisted_shader(capture, stage: str, header: bytes, code: bytes, state: dict) -> None:
    (capture.folder / f"{stage}.bin").write_bytes(header + code)
    capture.shaders.append({"stage": stage, "code": f"{stage}.bin", "state": state})


def make(source: Path, compiler: str, out: Path, scratch: Path) -> None:
    case, mesa = cases.Case(source), os.environ["CORPUS_MESA"]
    if compiler == "lavapipe":
        case.json["tags"] = []
        REFERENCE.process(case, cases.driver_environment("lvp", mesa), False)
    elif compiler in MAXWELL.VARIANTS:
        MAXWELL.remake(source, case.json, compiler, out)
    elif compiler.startswith("clang"):
        threads = case.json["cuda"]["workgroup_size"][0]
        capture = OPENCL.compile_for_gpu(case, threads, int(compiler[-2:]), scratch)
        for output, rule in case.json["compare"].items():
            capture.expect(output, (source / "expected" / f"{output}.bin").read_bytes(), rule)
        capture.write(out)
    else:
        case.compile(scratch)
        RADV.record(case, compiler, scratch, mesa).write(out)


def attempt(job: dict[str, str]) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            make(Path(job["source"]), job["compiler"], Path(job["out"]), Path(scratch))
        except (cases.Failure, MAXWELL.Refused, subprocess.TimeoutExpired) as error:
            return str(error)
    return None


SHADERC = ctypes.CDLL(sys.argv[2])
COMPILER, OPTIONS = shaderc("compiler_initialize"), shaderc("compile_options_initialize")
shaderc("compile_options_set_target_env", OPTIONS, 0, VULKAN_1_2)

REFERENCE, RADV, OPENCL, MAXWELL = map(tool, ["reference", "capture-rdna2", "capture-opencl", "capture-maxwell"])
cases.run, MAXWELL.run = quicker(cases.run), quicker(MAXWELL.run)
rdna2.disassemble = lambda *_: ""
MAXWELL.Capture.add_shader = add_unlisted_shader
MAXWELL.run_on_host = lambda *_: None  # The case comes with its answer.

print(json.dumps([attempt(job) for job in json.load(sys.stdin)]))
