"""Damage R's files at random, and read them under a cap on memory. Anything but an InputError ends the run.

python -m tests.migrate.fuzz_r_files SCRATCH_FILE SEED TIMES
"""

import gzip
import lzma
import random
import resource
import sys
import warnings
from pathlib import Path

import rfmetrics as rf

OBJECTS = Path(__file__).with_name("from_r") / "objects"
MEMORY = 3 * 2**30


def originals():
    """Most are unpacked first, or the checksum would catch every change before the parser met it."""
    for name in "plain", "hexadecimal", "little_endian", "gzip", "bzip2", "xz", "zstd":
        yield rf.read_rds, (OBJECTS / f"{name}.rds").read_bytes()
    for name in "kinds", "weighted":
        yield rf.read_rds, gzip.decompress((OBJECTS / f"{name}.rds").read_bytes())
    yield rf.read_rdata, lzma.decompress((OBJECTS / "ascii.rda").read_bytes())


def changed(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3])):
        at = rng.randrange(len(data))
        data[at] = rng.choice([data[at] ^ 1 << rng.randrange(8), rng.randrange(26), 255])
    return data


def main(path, seed, times):
    rng, opened, refused = random.Random(seed), 0, 0
    for read, data in originals():
        for turn in range(times):
            is_cut = turn % 5 == 0
            path.write_bytes(data[: rng.randrange(len(data) - 1)] if is_cut else changed(data, rng))
            try:
                read(path)
            except rf.InputError:
                refused += 1
            else:
                assert not is_cut, "a file that was cut short opened"
                opened += 1
    print(opened, refused)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", rf.MetricWarning)
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
