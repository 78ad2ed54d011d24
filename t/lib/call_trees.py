"""Programs whose call trees are known, and a check of sampled stacks against them.

call_trees.py build SEED       writes ./app and ./tree.json
call_trees.py check < FOLDED   prints the samples and the whole ones; fails on a false stack

Each function has one caller, so a stack's innermost function decides all the rest.
"""

import json
import random
import re
import subprocess
import sys

FUNCTIONS = 60
UNITS = 8
KINDS = ["plain"] * 5 + ["assembly"] * 3 + ["alloca", "aligned", "buffer", "recursive"]
EDGES = ["call"] * 12 + ["pointer"] * 3 + ["signal", "qsort", "thread"]
FLAGS = [
    ["-O0", "-O1", "-O2", "-O2", "-O3", "-Os"],
    ["-fomit-frame-pointer", "-fno-omit-frame-pointer"],
    ["", "", "-fno-asynchronous-unwind-tables -fno-unwind-tables"],
    ["", "-fstack-protector-all", "-fcf-protection"],
]
PRELUDE = """#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>
#define SPIN(n) for (volatile int i = 0; i < (n); i++)
#define KEEP(p) __asm__ volatile("" : : "r"(p) : "memory")
"""


def make_tree(rng: random.Random) -> dict:
    tree = {"main": {"parent": None, "kind": "plain", "edge": "root", "repeats": 1}}
    # pd trusts chains less in a program that makes fibers, so half of them make none.
    edges = EDGES + rng.choice([[], ["fiber"]])
    for number in range(FUNCTIONS):
        parent = rng.choice(list(tree)[-rng.choice([2, 8, FUNCTIONS]) :])
        kind = rng.choice(KINDS)
        tree[f"f{number}"] = {
            "parent": parent,
            "kind": kind,
            "edge": "call" if tree[parent]["kind"] == "assembly" else rng.choice(edges),
            "repeats": rng.choice([3, 40, 700]) if kind == "recursive" else 1,
        }
    return tree


def c_call(name: str, node: dict) -> str:
    return {
        "call": f"{name}();",
        "pointer": f"{{ int (*volatile p)() = {name}; p(); }}",
        "signal": f"{{ struct sigaction a = {{ .sa_handler = (void (*)(int)){name}, "
        ".sa_flags = SA_NODEFER }; sigaction(SIGUSR1, &a, 0); raise(SIGUSR1); }",
        "qsort": f"{{ int v[2] = {{ 0 }}; qsort(v, 2, sizeof *v, {name}); }}",
        "thread": f"{{ pthread_t t; pthread_create(&t, 0, (void *(*)(void *)){name}, 0); "
        "pthread_join(t, 0); }",
        "fiber": "{ static ucontext_t back, fiber; static char room[1 << 21]; getcontext(&fiber); "
        "fiber.uc_link = &back; fiber.uc_stack.ss_sp = room; fiber.uc_stack.ss_size = sizeof room; "
        f"makecontext(&fiber, (void (*)(void)){name}, 0); swapcontext(&back, &fiber); }}",
    }[node["edge"]]


def c_function(rng: random.Random, name: str, node: dict, children: dict) -> str:
    calls = " ".join(c_call(*child) for child in children.items())
    work = f"{calls} SPIN({rng.choice([5, 3000, 30000])});"
    body = {
        "plain": work,
        "alloca": f"volatile int n = 200; char *p = alloca(n); KEEP(p); {work} KEEP(p);",
        "aligned": f"_Alignas(64) char p[64]; KEEP(p); {work} KEEP(p);",
        "buffer": f"char p[{rng.choice([500, 9000, 40000])}]; KEEP(p); {work} KEEP(p);",
        "recursive": f"static int depth; char p[40]; KEEP(p); if (++depth < {node['repeats']}) "
        f"{name}(); else {{ {work} }} depth--; KEEP(p);",
    }[node["kind"]]
    if name == "main":
        body = f"while (clock() < CLOCKS_PER_SEC / 2) {{ {body} }}"
    return f"__attribute__((noinline)) int {name}() {{ {body} KEEP(0); return 0; }}\n"


def assembly_function(rng: random.Random, name: str, children: dict) -> str:
    """It has no call-frame information, and leaves dead words in its frame."""
    saved = rng.sample(["rbp", "r12", "r13", "r14"], rng.randrange(4)) + ["rbx"]
    room = 16 * rng.randrange(6) + 8 * (1 - len(saved) % 2)
    lines = [f".globl {name}", f".type {name},@function", f"{name}:"]
    lines += [f"push %{register}" for register in saved] + [f"sub ${room},%rsp"]
    if "rbp" in saved:
        lines.append(rng.choice(["mov $-1,%rbp", "mov %rsp,%rbp", "lea -64(%rsp),%rbp", "nop"]))
    lines += [f"call {child}" for child in children]
    lines += [f"mov ${rng.choice([5, 10000, 100000])},%ebx", "1: dec %ebx", "jnz 1b"]
    lines += [f"add ${room},%rsp"] + [f"pop %{register}" for register in reversed(saved)]
    return "\n".join(lines + ["xor %eax,%eax", "ret", f".size {name},.-{name}", ""])


def build(seed: int) -> None:
    rng = random.Random(seed)
    tree = make_tree(rng)
    units = [PRELUDE + "".join(f"int {name}();\n" for name in tree)] * UNITS
    assembly = '.section .note.GNU-stack,"",@progbits\n.text\n'
    for name, node in tree.items():
        children = {child: other for child, other in tree.items() if other["parent"] == name}
        if node["kind"] == "assembly":
            assembly += assembly_function(rng, name, children)
        else:
            units[rng.randrange(UNITS)] += c_function(rng, name, node, children)
    for number, unit in enumerate(units):
        flags = " ".join(rng.choice(choices) for choices in FLAGS).split()
        compiler = [rng.choice(["gcc", "clang"]), "-std=gnu11", "-w", "-fPIE", *flags]
        subprocess.run([*compiler, "-c", "-xc", "-o", f"{number}.o", "-"], input=unit.encode(), check=True)
    objects = [f"{number}.o" for number in range(UNITS)]
    link = ["gcc", "-pthread", "-o", "app", *objects, "-xassembler", "-"]
    subprocess.run(link, input=assembly.encode(), check=True)
    with open("tree.json", "w") as out:
        json.dump(tree, out)


def true_stack(tree: dict, name: str) -> list:
    """From the root down, with * for one or more frames of the C library."""
    node = tree[name]
    if node["edge"] in ("root", "thread"):
        above = ["*"]
    elif node["edge"] == "fiber":
        above = []
    else:
        above = true_stack(tree, node["parent"]) + ["*"] * (node["edge"] in ("signal", "qsort"))
    return above + [name] * node["repeats"]


def simplify(tree: dict, frames: list) -> list:
    kept = []
    for frame in frames:
        frame = frame if frame in tree or frame in ("[gap]", "[truncated]") else "*"
        if frame != "*" or kept[-1:] != ["*"]:
            kept.append(frame)
    return kept


def is_true(tree: dict, frames: list) -> bool:
    own = [at for at, frame in enumerate(frames) if frame in tree]
    if not own:
        return True
    leaf, after = frames[own[-1]], frames[own[-1] + 1 :]
    uses_library = leaf == "main" or any(
        node["parent"] == leaf and node["edge"] not in ("call", "pointer") for node in tree.values()
    )
    if after and after[0] == "*" and not uses_library:
        return False
    # A recursion may be sampled at any depth, and a mark stands for any number of frames.
    shown = frames[: own[-1] + 1]
    while shown[-2:] == [leaf, leaf]:
        shown.pop()
    truth = true_stack(tree, leaf)
    truth = ";".join(truth[: truth.index(leaf) + 1]) + ";"
    if leaf in shown[:-1]:
        shown = shown[: shown.index(leaf) + 1]
    parts = [r"(?:[^;]+;)*" if frame[0] == "[" else re.escape(frame) + ";" for frame in shown]
    # A mark can fall within the library's frames.
    pattern = "".join(parts).replace(r"\*;(?:[^;]+;)*\*;", r"\*;(?:(?:[^;]+;)*\*;)?")
    return bool(re.fullmatch(pattern, truth))


def check() -> int:
    with open("tree.json") as source:
        tree = json.load(source)
    samples = whole = false = 0
    for line in sys.stdin:
        stack, count = line.rsplit(" ", 1)
        frames = simplify(tree, stack.split(";")[1:])
        samples += int(count)
        whole += int(count) * ("[gap]" not in frames and "[truncated]" not in frames)
        if not is_true(tree, frames):
            false += 1
            print("false:", re.sub(r"(;[^;]+)\1{3,}", r"\1...", line.strip()), file=sys.stderr)
    print(samples, whole)
    return int(false > 0)


if __name__ == "__main__":
    sys.exit(build(int(sys.argv[2])) if sys.argv[1] == "build" else check())
