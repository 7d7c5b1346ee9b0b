"""Lints random functions, and runs each on all its inputs: every finding must really happen.

usage: random_functions.py FERRY [COUNT]
"""
import itertools
import json
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

POINTERS = ["p", "q", "s.m"]
FLAGS = ["a", "b", "c"]
HEAD = """int cudaMalloc(void *out, unsigned long size), cudaFree(void *);
int cudaMemset(void *to, int byte, unsigned long size);
char *other(void);
static void release(char **slot) { cudaFree(*slot); *slot = other(); }"""
SIMPLE = {
    "allocate": "cudaMalloc(&{0}, 8);",
    "free": "cudaFree({0});",
    "release": "release(&{0});",
    "use": "cudaMemset({0}, 0, 8);",
    "copy": "{0} = {1};",
}


@dataclass
class Statement:
    kind: str
    words: list[str]
    line: int
    body: list["Statement"] = field(default_factory=list)
    other: list["Statement"] = field(default_factory=list)


def write_block(dice: random.Random, text: list[str], depth: int, in_loop: bool) -> list[Statement]:
    block = []
    for _ in range(dice.randint(1, 5 - depth)):
        kinds = list(SIMPLE) + ["allocate", "free"] + ["if", "if", "for"] * (depth < 2)
        made = Statement(dice.choice(kinds), dice.sample(POINTERS, 2), len(text) + 1)
        if made.kind == "if":
            tests = FLAGS + ["!" + flag for flag in FLAGS] + ["i == 0", "i == n - 1"] * in_loop
            made.words = [dice.choice(tests)]
            text.append(f"if ({made.words[0]}) {{")
            made.body = write_block(dice, text, depth + 1, in_loop)
            if dice.random() < 0.3:
                jump = dice.choice(["return"] + ["break", "continue"] * in_loop)
                text.append(jump + ";")
                made.body.append(Statement(jump, [], len(text)))
            text.append("} else {")
            made.other = write_block(dice, text, depth + 1, in_loop) if dice.random() < 0.3 else []
            made.other.append(Statement("nothing", [], len(text) + 1))
            text.append("}")
        elif made.kind == "for":
            text.append("for (int i = 0; i < n; i++) {")
            made.body = write_block(dice, text, depth + 1, True)
            text.append("}")
        else:
            text.append(SIMPLE[made.kind].format(*made.words))
        block.append(made)
    return block


@dataclass
class Run:
    """A block is an index into `allocated_at`, which has line 0 for those from other()."""

    numbers: dict[str, int]
    reached: set[int]
    mistakes: set[tuple[int, str]]
    pointers: dict[str, int] = field(default_factory=lambda: dict(zip(POINTERS, range(3))))
    allocated_at: list[int] = field(default_factory=lambda: [0] * 3)
    freed: set[int] = field(default_factory=set)

    def holds(self, test: str) -> bool:
        if test.startswith("i =="):
            return self.numbers["i"] == (0 if test == "i == 0" else self.numbers["n"] - 1)
        return bool(self.numbers[test[-1]]) != test.startswith("!")

    def act(self, step: Statement) -> None:
        name = step.words[0]
        block = self.pointers[name]
        if block in self.freed and step.kind in ("free", "release", "use"):
            kind = "use-after-free" if step.kind == "use" else "double-free"
            self.mistakes.add((step.line, kind))
        if step.kind in ("free", "release"):
            self.freed.add(block)
        if step.kind in ("allocate", "release"):
            self.pointers[name] = len(self.allocated_at)
            self.allocated_at.append(step.line if step.kind == "allocate" else 0)
        if step.kind == "copy":
            self.pointers[name] = self.pointers[step.words[1]]

    def loop(self, body: list[Statement]) -> str:
        outer, jump = self.numbers["i"], ""
        for self.numbers["i"] in range(self.numbers["n"]):
            jump = self.run(body)
            if jump in ("return", "break"):
                break
        self.numbers["i"] = outer
        return jump if jump == "return" else ""

    def run(self, block: list[Statement]) -> str:
        """Returns the jump that left the block, if one did."""
        for step in block:
            self.reached.add(step.line)
            jump = step.kind if step.kind in ("return", "break", "continue") else ""
            if step.kind == "if":
                jump = self.run(step.body if self.holds(step.words[0]) else step.other)
            elif step.kind == "for":
                jump = self.loop(step.body)
            elif step.kind in SIMPLE:
                self.act(step)
            if jump:
                return jump
        return ""


def lines_of(block: list[Statement]) -> set[int]:
    return {line for step in block for line in {step.line} | lines_of(step.body + step.other)}


def add_function(dice: random.Random, text: list[str]) -> set[tuple[int, str]]:
    """Returns its mistakes. One with code that can never run is not kept."""
    start = len(text)
    text.append(f"void f{start}(int a, int b, int c, int n) {{")
    text.append("char *p = other(), *q = other(); struct { char *m; } s = {other()};")
    body = write_block(dice, text, 0, False)
    text.append("}")
    reached: set[int] = set()
    mistakes: set[tuple[int, str]] = set()
    for a, b, c, n in itertools.product([0, 1], [0, 1], [0, 1], range(4)):
        once = Run({"a": a, "b": b, "c": c, "n": n, "i": 0}, reached, mistakes)
        once.run(body)
        live = set(range(len(once.allocated_at))) - once.freed
        mistakes |= {(once.allocated_at[each], "leak") for each in live if once.allocated_at[each]}
    if reached == lines_of(body):
        return mistakes
    del text[start:]
    return set()


def main() -> int:
    dice, text = random.Random(1), HEAD.split("\n")
    real: set[tuple[int, str]] = set()
    for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 1500):
        real |= add_function(dice, text)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.c")
        path.write_text("\n".join(text) + "\n")
        command = [sys.argv[1], "lint", "--json", str(path)]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    found = {(each.get("line", 0), each["kind"]) for each in report["findings"]}
    for line, kind in sorted(found - real)[:5]:
        first = max(i for i in range(line) if text[i].startswith("void"))
        last = next((i for i in range(line, len(text)) if text[i].startswith("void")), len(text))
        print(f"a false {kind} at line {line - first} of:", *text[first:last], sep="\n")
    print(f"{len(found & real)} of {len(real)} mistakes found, and {len(found - real)} false ones")
    return 1 if found - real or 3 * len(found) < len(real) else 0


if __name__ == "__main__":
    sys.exit(main())
