"""Runs clang-tidy on every file of a build: tidy.py BUILD_DIR JOBS.

Most of clang-tidy's time goes to the headers, so files that share a folder and flags are checked as one unit.
"""
import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FILES_IN_UNIT = 20

# These files define nothing for one another, so each gets a namespace and their names may clash.
INDEPENDENT = re.compile(r"tests/\w+_test\.cpp|bench/(?!main\.|race\.)\w+\.cpp")
# These are joined as they are, so the private names in a folder must differ.
PARTS_OF_A_PROGRAM = re.compile(r"examples/(flyover|starmap|viewer)/.*")
# Some checks see using-declarations, namespace aliases and conditionals only in the main file.
# A macro would reach the files that follow, and specialisations need their own namespace.
MUST_STAND_ALONE = re.compile(r"^\s*(using (?P<scope>\w*)::(?!(?P=scope);)|namespace \w+ =|#\s*(if|define)"
                              r"|(namespace|struct) (lodkit|std)\b)", re.M)


class Unit(NamedTuple):
    sources: list[Path]
    flags: tuple[str, ...]


def flags_of(command: str) -> tuple[str, ...]:
    """CMake writes `compiler flags -o object -c source`."""
    words = shlex.split(command)
    return tuple(words[1:words.index("-o")])


def matches(pattern: re.Pattern[str], source: Path) -> bool:
    return source.is_relative_to(ROOT) and bool(pattern.fullmatch(source.relative_to(ROOT).as_posix()))


def units_of(build: Path) -> Iterator[Unit]:
    groups = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        flags = flags_of(entry["command"])
        joins = matches(INDEPENDENT, source) or matches(PARTS_OF_A_PROGRAM, source)
        if joins and not MUST_STAND_ALONE.search(source.read_text()):
            groups[source.parent, flags].append(source)
        else:
            yield Unit([source], flags)
    for (_, flags), sources in groups.items():
        for first in range(0, len(sources), FILES_IN_UNIT):
            yield Unit(sources[first:first + FILES_IN_UNIT], flags)


def inclusion_of(source: Path) -> str:
    include = f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n'
    if not matches(INDEPENDENT, source):
        return include
    # The file's headers come first, so that they stay outside its namespace.
    text = source.read_text()
    headers = "".join(re.findall(r"^#include .*\n", text, re.M))
    reopened = "".join(f"namespace {name} {{ using namespace ::{name}; }}\n"
                       for name in re.findall(r"^namespace (\w+) {", text, re.M) if name != source.stem)
    return f"{headers}namespace file_{source.stem} {{\n{reopened}{include}}}\n"


def passes(unit: Unit, build: Path) -> bool:
    main = unit.sources[0]
    folder = main.parent
    flags = [*unit.flags, f"-iquote{folder}"]
    if len(unit.sources) == 1:
        # Skips the templates that the file never uses. The joined tests cover all of the library's.
        flags.append("-fdelayed-template-parsing")
    else:
        main = build / f"joined_{folder.name}_{main.name}"
        main.write_text("".join(map(inclusion_of, unit.sources)))
    command = ["clang-tidy", "--quiet", str(main), "--", *flags]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    longest_first = sorted(units_of(build), key=lambda unit: -len(unit.sources))
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        results = list(pool.map(lambda unit: passes(unit, build), longest_first))
    print(f"clang-tidy: {sum(results)} of {len(results)} units pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
