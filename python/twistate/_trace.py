"""twistate.trace: finds the generators' memory, and hooks the recorder into the interpreter."""

import ctypes
import fcntl
import os
import random
import stat
import struct
import sys
import sysconfig
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from twistate import _core
from twistate._records import Error, ErrorCode
from twistate._types import Path

_MAGIC = b"twistate-trace "
_RUNTIME, _PACKAGE, _USER = range(3)

_running: list[ExitStack] = []  # what ends the trace of this process


def _open(path: Path, stack: ExitStack) -> int:
    name = os.fsdecode(path)
    try:
        file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        stack.callback(os.close, file)
        is_regular = stat.S_ISREG(os.fstat(file).st_mode)
        if not is_regular or os.pread(file, len(_MAGIC), 0) not in (b"", _MAGIC):
            raise Error(ErrorCode.would_lose_data, f"{name}: it is not a trace, so it is kept")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"{name}: another process is writing this trace; give each rank its own"
            raise Error(ErrorCode.io, message) from None
        except OSError:
            pass  # some cluster file systems have no locks
        os.ftruncate(file, 0)
        os.write(file, _MAGIC + b"1\n")
    except OSError as error:
        raise Error(ErrorCode.io, f"{name}: {error.strerror}") from None
    return file


def _folders() -> list[tuple[str, int, int]]:
    """Beginnings of paths, shortest first: whose code lies there, and how many bytes to drop."""
    roots = {os.getcwd(): _USER, sysconfig.get_path("scripts"): _RUNTIME}
    roots[os.path.dirname(os.__file__)] = _RUNTIME
    roots |= {p: _PACKAGE for p in map(str, sys.path) if p.endswith("-packages")}
    found = [(os.path.join(root, ""), "", owner) for root, owner in roots.items()]
    libraries = [root for root, _, owner in found if owner == _PACKAGE]
    found += [(root, name, _RUNTIME) for root in libraries for name in ("numpy/", "torch/")]
    found.append((__file__.removesuffix("twistate/_trace.py"), "twistate/", _RUNTIME))
    compiled = os.path.join(os.environ.get("TMPDIR", "/tmp"), "torchinductor_")
    found += [("", made, _RUNTIME) for made in ("<frozen ", "<eval_with_key>", compiled)]
    folders = [(root + name, owner, len(os.fsencode(root))) for root, name, owner in found]
    return sorted(folders, key=lambda folder: len(folder[0]))


def _watch(stream: str, owner: Any, find: Callable[[Any], tuple[int, int] | None]) -> None:
    """`find` gives the addresses of the block and its counter, if what lies there proves them."""
    for _ in range(1000):  # another thread may draw while it looks
        if found := find(owner):
            _core._trace_watch(stream, owner, *found, stream == "pytorch")
            return
    raise Error(ErrorCode.unsupported, f"stream '{stream}': its state has an unknown layout")


def _find_cpython(generator: random.Random) -> tuple[int, int] | None:
    *block, position = generator.getstate()[1]
    offset = memory_of(generator).find(struct.pack("i624I", position, *block))
    return (id(generator) + offset + 4, id(generator) + offset) if offset >= 0 else None


def _find_numpy(bits: np.random.MT19937) -> tuple[int, int] | None:
    address, state = bits.ctypes.state_address, bits.state["state"]
    expected = struct.pack("624Ii", *state["key"], state["pos"])
    is_there = ctypes.string_at(address, len(expected)) == expected
    return (address, address + 4 * 624) if is_there else None


def _find_pytorch(generator: Any) -> tuple[int, int] | None:
    """Looks for the fields of a State. It makes no tensor, as PyTorch may be half imported."""
    for address in range(generator._cdata, generator._cdata + 512, 8):
        seed, left, seeded, next_ = struct.unpack("QiBI", ctypes.string_at(address, 20))
        if (seed, seeded) == (generator.initial_seed(), 1) and (left == 1 or left + next_ == 625):
            return address + 20, address + 8
    return None


def memory_of(value: object) -> bytes:
    return ctypes.string_at(id(value), type(value).__basicsize__)


def _numpy_bits() -> np.random.MT19937:
    bits = np.random.get_bit_generator()
    if not isinstance(bits, np.random.MT19937):
        message = f"stream 'numpy': its bit generator is {type(bits).__qualname__}"
        raise Error(ErrorCode.unsupported, f"{message}, not NumPy's MT19937")
    return bits


class _Watcher:
    """Keeps up with a PyTorch that is imported late, and with numpy.random.set_bit_generator."""

    def __init__(self) -> None:
        self.numpy: object = None
        self.has_torch = False
        self.failure = ""

    def start(self) -> None:
        _watch("cpython", random._inst, _find_cpython)
        self.update()
        legacy = np.random.mtrand._rand
        _core._trace_follow(id(legacy) + memory_of(legacy).index(struct.pack("P", id(self.numpy))))

    def update(self) -> None:
        if (bits := _numpy_bits()) is not self.numpy:
            self.numpy = bits
            _watch("numpy", bits, _find_numpy)
        torch = getattr(sys.modules.get("torch._C"), "default_generator", None)
        if torch is not None and not self.has_torch:
            self.has_torch = True
            _watch("pytorch", torch, _find_pytorch)

    def refresh(self) -> None:
        try:
            self.update()
        except Error as error:
            self.failure = _core._trace_stop() or str(error)


def _monitor(callbacks: tuple[Callable[..., None], ...], stack: ExitStack) -> None:
    monitoring = getattr(sys, "monitoring")  # noqa: B009
    free = [tool for tool in (4, 3) if monitoring.get_tool(tool) is None]
    if not free:
        raise Error(ErrorCode.unsupported, "other tools hold sys.monitoring's IDs 3 and 4")
    monitoring.use_tool_id(free[0], "twistate")
    stack.callback(monitoring.free_tool_id, free[0])
    groups = "CALL", "C_RETURN C_RAISE", "PY_START PY_RESUME", "PY_RETURN PY_YIELD"
    events = 0
    for names, callback in zip(groups, callbacks, strict=True):
        for event in (getattr(monitoring.events, name) for name in names.split()):
            monitoring.register_callback(free[0], event, callback)
            stack.callback(monitoring.register_callback, free[0], event, None)
            events |= event
    monitoring.set_events(free[0], events)
    stack.callback(monitoring.set_events, free[0], 0)


def _set_trace(stack: ExitStack) -> None:
    """Before Python 3.12. A debugger or coverage tool is suspended; a profiler keeps its hook."""
    profiles = sys.getprofile() is None
    stack.callback(sys.settrace, sys.gettrace())
    stack.callback(threading.settrace, threading.gettrace())
    if profiles:
        stack.callback(sys.setprofile, None)
    threading.settrace(lambda *_: _core._trace_thread(sys.getprofile() is None))
    _core._trace_thread(profiles)


@contextmanager
def trace(path: Path) -> Iterator[None]:
    """Records each call that moves the global generator of `random`, NumPy or PyTorch's CPU.

    `twistate diff` compares two traces. An earlier trace at `path` is replaced, and any other file
    refused. If recording fails midway, the block runs on, and a RuntimeWarning follows it.
    """
    if _running:
        raise Error(ErrorCode.invalid_argument, "this process is being traced already")
    with ExitStack() as stack:
        _running.append(stack)
        stack.callback(_running.clear)
        _numpy_bits()  # refuses before an earlier trace is lost
        file = _open(path, stack)
        watcher = _Watcher()
        callbacks = _core._trace_start(file, _folders(), watcher.refresh)
        stack.callback(_core._trace_stop)
        watcher.start()
        if hasattr(sys, "monitoring"):
            _monitor(callbacks, stack)
        else:
            _set_trace(stack)
        has_ended = False  # a crash or Ctrl-C cuts a trace short, as a kill does
        try:
            yield
            has_ended = True
        except SystemExit:
            has_ended = True
            raise
        finally:
            if stack in _running:  # not so in a forked child
                failure = _core._trace_stop() or watcher.failure
                try:
                    if has_ended and not failure:
                        os.write(file, b"end\n")
                except OSError as error:
                    failure = str(error.strerror)
                if failure:
                    message = f"{os.fsdecode(path)}: the trace is cut short: {failure}"
                    warnings.warn(message, RuntimeWarning, stacklevel=3)


def _leave_to_parent() -> None:
    if _running:
        _running[0].close()


os.register_at_fork(after_in_child=_leave_to_parent)
