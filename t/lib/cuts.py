"""Checks that a recording cut short yields exactly the whole samples before the cut.

usage: cuts.py file|pipe|zstd    a made-up recording, cut at every offset
       cuts.py PATH              one of perf's, cut at seeded offsets
"""

import random
import struct
import subprocess
import sys

from perfdata import USER, ZSTD_FRAME_START, Recording, save, zstd_block


def made_up(form):
    """The bytes, and for each sample the offset of its end and its time."""
    r = Recording(attr_size=64)
    r.mmap(1, 7, 0x1000, 0x1000, "/a")
    for time in (3, 2, 0, 5, 4):
        if time:
            r.sample(time, 7, 0x1000, [USER, 0x1000 + time])
        else:
            r.round()
    if form == "zstd":
        # The decoder can give a stored block's bytes as they come, so a cut one loses no more.
        inner, r.records = b"".join(r.records), []
        r.add(81, ZSTD_FRAME_START + zstd_block(inner))
        start = len(r.file_start()) + len(r.records[0]) - len(inner)
        return r.file(), samples_of(r.file(), start, start + len(inner))
    data, start = (r.pipe(), r.pipe_start()) if form == "pipe" else (r.file(), r.file_start())
    return data, samples_of(data, len(start), len(start) + sum(map(len, r.records)))


def samples_of(data, at, end):
    """For samples that start with ip, tid and time."""
    found = []
    while at < end:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        if kind == 9:
            found.append((at + size, struct.unpack_from("<Q", data, at + 24)[0]))
        at += size
    return found


def pipe_boundaries(data):
    """Where the pipe form may end with no sign of a cut."""
    at, found = 16, set()
    while at < len(data):
        at += struct.unpack_from("<H", data, at + 6)[0]
        found.add(at)
    return found


def check(data, samples, offset, may_look_whole, piped):
    save("cut.data", data[:offset])
    command = ["pd-decode", "-" if piped else "cut.data"]
    run = subprocess.run(command, input=data[:offset] if piped else b"", capture_output=True)
    lines = [line for line in run.stdout.splitlines() if not line.startswith(b"#")]
    times = [int(line.split(b"\t")[0].replace(b".", b"")) for line in lines]
    expected = sorted(time for end, time in samples if end <= offset)
    assert times == expected, f"at {offset}: {len(times)} samples, not {len(expected)}"
    assert run.returncode == (0 if may_look_whole else 2), f"at {offset}: {run}"
    if not may_look_whole and offset >= 4:
        assert b"at offset %d" % offset in run.stderr, f"at {offset}: {run.stderr}"
        assert b"#end" not in run.stdout, f"at {offset}: the stream looks whole"


def main(subject):
    if subject in ("file", "pipe", "zstd"):
        data, samples = made_up(subject)
        offsets = range(len(data))
    else:
        with open(subject, "rb") as source:
            data = source.read()
        start, size = struct.unpack_from("<QQ", data, 40)
        samples = samples_of(data, start, start + size)
        offsets = random.Random(1).sample(range(len(data)), 60)
    assert len(samples) >= 4
    boundaries = pipe_boundaries(data) if subject == "pipe" else ()
    for offset in offsets:
        check(data, samples, offset, offset in boundaries, piped=offset % 2)


main(sys.argv[1])
