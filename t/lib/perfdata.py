"""Writes perf.data by hand, for what perf on the test machine cannot be made to record."""

import os
import struct

SAMPLE_BITS = """ip tid time addr read callchain id cpu period stream_id raw branch_stack regs_user
    stack_user weight data_src identifier transaction regs_intr phys_addr aux cgroup data_page_size
    code_page_size weight_struct""".split()
SAMPLE_ORDER = """identifier ip tid time addr id stream_id cpu period read callchain raw branch_stack
    regs_user stack_user weight weight_struct data_src transaction regs_intr phys_addr cgroup
    data_page_size code_page_size aux""".split()
SAMPLE_ID_ORDER = "tid time id stream_id cpu identifier".split()
FLAG_BITS = {"inherit": 1, "freq": 10, "precise": 16, "sample_id_all": 18, "use_clockid": 25, "defer_callchain": 38}

KERNEL_MODE, USER_MODE, GUEST_MODE = 1, 2, 4
HYPERVISOR, KERNEL, USER, DEFERRED = (2**64 - n for n in (32, 128, 512, 640))
BUILD_ID, HOSTNAME, OSRELEASE, ARCH, CMDLINE, EVENT_DESC, DIR_FORMAT = 2, 3, 4, 6, 11, 12, 24
TEXT = 0xFFFFFFFF81000000
USUAL = "ip tid time period callchain"

ZSTD_FRAME_START = bytes.fromhex("28b52ffd0058")


def zstd_block(data):
    """A stored block that is not the last of its frame."""
    return (len(data) << 3).to_bytes(3, "little") + data


def padded(text):
    data = text if isinstance(text, bytes) else text.encode()
    return data + bytes(8 - len(data) % 8)


class Event:
    def __init__(self, name="cpu-clock", fields=USUAL, kind=1, config=0, ids=(), flags="", **attr):
        self.name, self.fields, self.kind, self.config = name, fields.split(), kind, config
        self.ids, self.attr = list(ids), attr
        self.flags = flags.split() + ["sample_id_all"]


class Recording:
    """The methods named for records append them. Times are in nanoseconds."""

    def __init__(self, *events, order="<", attr_size=128):
        self.events = list(events) or [Event()]
        self.order, self.attr_size = order, attr_size
        self.records = []
        self.features = {HOSTNAME: self.string("example"), ARCH: self.string("x86_64")}
        self.features[EVENT_DESC] = self.pack("II", len(self.events), attr_size) + b"".join(
            self.attr(e) + self.pack("I", len(e.ids)) + self.string(e.name) + self.words(e.ids)
            for e in self.events
        )

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def attr(self, event):
        def get(name):
            return event.attr.get(name, 0)

        sample_type = sum(1 << SAMPLE_BITS.index(field) for field in event.fields)
        bits = [FLAG_BITS[flag] for flag in event.flags]
        flags = sum(1 << (bit if self.order == "<" else 63 - bit) for bit in bits)
        data = self.pack("IIQQ", event.kind, self.attr_size, event.config, get("period"))
        data += self.words([sample_type, get("read_format"), flags, 0, 0, 0])
        data += self.pack("QQIi", get("branch_type"), get("regs_user"), 0, get("clockid"))
        data += self.pack("QIH", get("regs_intr"), 0, get("max_stack"))
        return data.ljust(self.attr_size, b"\0")[: self.attr_size]

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.record(kind, body, misc))

    def fields(self, event, order, values):
        """A value in bytes goes in as it is."""
        first_id = event.ids[0] if event.ids else 0
        values = {"id": first_id, "identifier": first_id, **values}
        values["tid"] = self.pack("ii", values["pid"], values.get("tid", values["pid"]))
        values["cpu"] = self.pack("II", values.get("cpu", 0), 0)
        chosen = [values.get(name, 0) for name in order if name in event.fields]
        return b"".join(v if isinstance(v, bytes) else self.words([v]) for v in chosen)

    def side(self, kind, body, time, pid=0, misc=0, **values):
        sample_id = self.fields(self.events[0], SAMPLE_ID_ORDER, dict(values, time=time, pid=pid))
        self.add(kind, body + sample_id, misc)

    def sample(self, time, pid, ip, chain=(), event=0, mode=USER_MODE, period=1, **values):
        values.update(time=time, pid=pid, ip=ip, period=period)
        values["callchain"] = self.words([len(chain), *chain])
        self.add(9, self.fields(self.events[event], SAMPLE_ORDER, values), mode)

    def mmap(self, time, pid, start, length, path, offset=0, mode=USER_MODE, build_id=None, code=True):
        body = self.pack("iiQQQ", pid, pid, start, length, offset)
        if build_id:
            body += self.pack("B3x20sII", len(build_id) // 2, bytes.fromhex(build_id), 5, 0)
            self.side(10, body + padded(path), time, pid, mode | 1 << 14)
        else:
            self.side(1, body + padded(path), time, pid, mode | (0 if code else 1 << 13))

    def kernel(self, base=TEXT, symbol="_text", **more):
        self.mmap(0, -1, base, 1 << 24, "[kernel.kallsyms]" + symbol, base, KERNEL_MODE, **more)

    def comm(self, time, pid, name, tid=None, execs=False):
        self.side(3, self.pack("ii", pid, tid or pid) + padded(name), time, pid, execs << 13)

    def fork(self, time, pid, parent, tid=None, made_up=False):
        body = self.pack("iiiiQ", pid, parent, tid or pid, parent, time)
        self.side(7, body, time, parent, made_up << 13)

    def exit(self, time, pid, tid=None):
        self.side(4, self.pack("iiiiQ", pid, 1, tid or pid, 1, time), time, pid)

    def bpf(self, time, start, length, name, removed=False):
        self.side(17, self.pack("QIHH", start, length, 1, removed) + padded(name), time)

    def deferred(self, time, pid, cookie, chain):
        self.side(22, self.words([cookie, len(chain), *chain]), time, pid)

    def round(self):
        self.add(68)

    def build_id(self, path, build_id, mode=USER_MODE):
        """A record, or an entry of the feature."""
        body = self.pack("i20sB3x", -1, bytes.fromhex(build_id), len(build_id) // 2)
        return self.record(67, body + padded(path), mode | 1 << 15)

    def compress(self, piece=4000, kind=81):
        """Turn the records so far into compressed ones, split wherever the pieces end."""
        data, self.records = b"".join(self.records), []
        for start in range(0, len(data), piece):
            payload = (b"" if start else ZSTD_FRAME_START) + zstd_block(data[start : start + piece])
            if kind == 83:
                payload = self.words([len(payload)]) + payload + b"\xff" * (-len(payload) % 8)
            self.add(kind, payload)

    def magic(self):
        return b"PERFILE2" if self.order == "<" else b"2ELIFREP"

    def pipe_start(self):
        attrs = [self.record(64, self.attr(e) + self.words(e.ids)) for e in self.events]
        features = [self.record(80, self.words([n]) + data) for n, data in self.features.items()]
        return self.magic() + self.words([16]) + b"".join(attrs + features)

    def pipe(self):
        return self.pipe_start() + b"".join(self.records)

    def file_start(self):
        ids, attrs = b"", b""
        for event in self.events:
            attrs += self.attr(event) + self.words([104 + len(ids), 8 * len(event.ids)])
            ids += self.words(event.ids)
        attrs_at, bits = 104 + len(ids), sum(1 << number for number in self.features)
        sections = [attrs_at, len(attrs), attrs_at + len(attrs), sum(map(len, self.records)), 0, 0]
        bitmap = [bits >> shift & 2**64 - 1 for shift in range(0, 256, 64)]
        return self.magic() + self.words([104, self.attr_size + 16, *sections, *bitmap]) + ids + attrs

    def file(self):
        data = self.file_start() + b"".join(self.records)
        table, sections = b"", b""
        for _, section in sorted(self.features.items()):
            table += self.words([len(data) + 16 * len(self.features) + len(sections), len(section)])
            sections += section
        return data + table + sections


def save(path, data):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as out:
        out.write(data)
