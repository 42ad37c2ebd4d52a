"""GDB views of lodkit's levels, handles, cubes and results. Load them with `source lodkit_gdb.py`."""

from dataclasses import dataclass

import gdb

STATES = {253: "hidden", 254: "unloaded", 255: "no level"}


@dataclass
class Printer:
    shown: str

    def to_string(self) -> str:
        return self.shown


def error_text(error: gdb.Value) -> str:
    position = int(error["position"])
    has_position = position != 2 ** (8 * error["position"].type.sizeof) - 1
    entry = f"[{position}]" if has_position else ""
    code = str(error["code"]).rpartition("::")[2]
    return f"{error['field'].string()}{entry}: {code}"


def result_view(result: gdb.Value, name: str) -> str | None:
    if name == "lodkit::Result<void>":
        accepted = not result["failed_"]
    else:
        try:
            payload = result["value_"]["_M_payload"]
        except gdb.error:
            return None  # Not libstdc++: GDB's own view is shown.
        if payload["_M_engaged"]:
            return str(payload["_M_payload"]["_M_value"])
        accepted = False
    return "accepted" if accepted else f"refused: {error_text(result['error_'])}"


def view(value: gdb.Value) -> str | None:
    if value.type.unqualified().name == "lodkit::Level":
        return STATES.get(int(value), f"level {int(value)}")
    name = value.type.strip_typedefs().unqualified().name or ""
    if name.startswith("lodkit::BasicHandle<"):
        return f"slot {value['index']}, generation {value['generation']}"
    if name == "lodkit::Cube":
        return f"({value['x']}, {value['y']}, {value['z']})"
    if name == "lodkit::Error":
        return error_text(value)
    if name.startswith("lodkit::Result<"):
        return result_view(value, name)
    return None


def printer_for(value: gdb.Value) -> Printer | None:
    shown = view(value)
    return None if shown is None else Printer(shown)


gdb.pretty_printers.append(printer_for)
