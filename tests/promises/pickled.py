"""One of each class that tests/python/test_python_pickles.py leaves out, as Python code.

Releases' pickles are compared with what these give today, so add to them and change none.
"""

import numpy as np

SNAPSHOT = "Snapshot(Engine(1).snapshot(), 'numpy', 0.25)"
ENTRY = "UnsupportedEntry('b', 'c')"
STREAM_DIFF = "StreamDiff('both', -2, True, False, 'a hint', False)"
SAMPLES = {
    "Audit": "Audit(9, [['a', 'b']], [Overlap('a', 'c', 5)], False)",
    "Batch": "Batch(np.arange(4.0), np.arange(2), np.array([7, 3]))",
    "Box": "Box(0.125, 0.25, 0.5, 0.75)",
    "Contents": f"Contents('pt', {{'a': {SNAPSHOT}}}, [{ENTRY}], ['d'], True, '1')",
    "Crop": "Crop(1, 2, 3, 4, Box(0.125, 0.25, 0.5, 0.75), True)",
    "Diff": f"Diff(9, {{'a': {STREAM_DIFF}}}, False)",
    "Error": "Error(ErrorCode.not_found, 'a message')",
    "ErrorCode": "ErrorCode.would_lose_data",
    "Kernel": "Kernel('avx2', True)",
    "Overlap": "Overlap('a', 'c', 5)",
    "StreamDiff": STREAM_DIFF,
    "UnsupportedEntry": ENTRY,
    "ArrayDiff": "ArrayDiff('both', False, 'row 3')",
    "ArrayInfo": "ArrayInfo('float32', (2, 3))",
    "Bookmark": "Bookmark(1, 2, 2**63)",
    "MultivariateNormal": "MultivariateNormal([1, 2], [[2, 1], [1, 3]])",
    "OtherDiff": "OtherDiff('both', 'PCG64', False, 7, 'state')",
    "OtherState": "OtherState('PCG64', {'inc': '1'})",
    "RecoveredSeed": "RecoveredSeed(42, 'init_genrand', 7)",
    "UnreadPart": "UnreadPart('a reason', 'a digest')",
}


def sample(twistate, name):
    return eval(SAMPLES[name], {**vars(twistate), "np": np})
