"""Describes a build's Python names and its command's flags. tools/record/release.py uses it too."""

import enum
import inspect
import re
import subprocess
import typing
from functools import reduce

Parameter = inspect.Parameter
KINDS = {
    Parameter.POSITIONAL_ONLY: "positional",
    Parameter.POSITIONAL_OR_KEYWORD: "either",
    Parameter.KEYWORD_ONLY: "keyword",
    Parameter.VAR_POSITIONAL: "*",
    Parameter.VAR_KEYWORD: "**",
}


def shown(default):
    """Options may gain fields, so the examples hold their defaults instead."""
    has_no_stable_text = hasattr(default, "to_json") or inspect.isfunction(default)
    return type(default).__name__ if has_no_stable_text else repr(default)


def nanobind_parameters(text, _doc, defaults):
    """inspect cannot hold these: in R's calls, a parameter without a default may come last."""
    inside = text[text.index("(") + 1 : text.rindex(") ->")]
    while (flatter := re.sub(r"\[[^][]*\]", "", inside)) != inside:
        inside = flatter
    parameters, kind = [], "either"
    for part in filter(None, inside.split(", ")):
        name = re.match(r"\**(\w*)", part)[1]
        if part == "/":
            parameters = [[p[0], "positional", *p[2:]] for p in parameters]
        elif part.startswith("*"):
            parameters += [[name, part[: part.index(name)]]] if name else []
            kind = "keyword"
        else:
            default = re.search(r"= \\=?(\d+)", part)
            parameters.append(
                [name, kind] + ([shown(defaults[int(default[1])])] if default else [])
            )
    return parameters


def signatures_of(function):
    """For each overload, a list of [name, kind] or [name, kind, default]."""
    if hasattr(function, "__nb_signature__"):
        overloads = [nanobind_parameters(*overload) for overload in function.__nb_signature__]
    else:
        overloads = [
            [
                [p.name, KINDS[p.kind]] + ([] if p.default is p.empty else [shown(p.default)])
                for p in inspect.signature(function).parameters.values()
            ]
        ]
    return [[p for p in parameters if p[0] != "self"] for parameters in overloads]


def resolve(package, name):
    return reduce(getattr, name.split(".")[1:], package)


def has_own_constructor(kind):
    return inspect.isfunction(kind.__init__) or hasattr(kind.__init__, "__nb_signature__")


def describe(package, name, with_signatures=True):
    """Lists under "signatures" and "includes" may grow. All else must stay as it is."""
    value = resolve(package, name)
    if inspect.ismodule(value):
        return {"is": "module", "includes": list(getattr(value, "__all__", []))}
    if isinstance(value, type):
        bases = [base.__name__ for base in value.__mro__[1:-1] if not is_ours(base)]
        found = {"is": "class", "includes": bases, "hashable": value.__hash__ is not None}
        if typing.is_typeddict(value):
            found["includes"] += list(value.__annotations__)
        elif issubclass(value, tuple):
            found |= {"fields": list(value._fields), "signatures": signatures_of(value)}
        elif has_own_constructor(value) and not issubclass(value, enum.Enum):
            found["signatures"] = signatures_of(value.__init__)
        return found
    if typing.get_origin(value) is typing.Literal:
        return {"is": "literal", "includes": list(typing.get_args(value))}
    if callable(value):
        return {"is": "callable"} | (
            {"signatures": signatures_of(value)} if with_signatures else {}
        )
    if inspect.isdatadescriptor(value):
        return {"is": "attribute", "includes": ["setter"] if getattr(value, "fset", None) else []}
    return {"is": "constant", "value": repr(value)}


def is_ours(kind):
    return kind.__module__.startswith("twistate")


def members_of(kind):
    """Those of twistate's making. The class's own description covers fields and constructors."""
    if typing.is_typeddict(kind):
        return []
    special = r"__(call|eq|iter|next|len|getitem|enter|exit)__"
    names = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    names -= {*getattr(kind, "_fields", ()), *getattr(kind, "__dataclass_fields__", ())}
    return sorted(name for name in names if re.fullmatch(rf"[^_].*|{special}", name))


def python_names(package, name="twistate"):
    value = resolve(package, name)
    yield name
    if inspect.ismodule(value):
        modules = [k for k, v in vars(package).items() if inspect.ismodule(v) and k[0] != "_"]
        for member in [*value.__all__, *(modules if value is package else [])]:
            yield from python_names(package, f"{name}.{member}")
    elif isinstance(value, type):
        yield from (f"{name}.{member}" for member in members_of(value))


def command_lines(cli_path):
    """For "COMMAND", "COMMAND --flag" and "COMMAND 1", its first argument, what it takes."""

    def output(*words):
        return subprocess.check_output([cli_path, *words], text=True)

    def rows(text, title):
        table = re.search(rf"^{title}:\n(.*?)(\n\n|\Z)", text, re.MULTILINE | re.DOTALL)
        lines = re.sub(r"\n {3,}", "  ", table[1]).splitlines() if table else []
        return [re.split(r" {2,}", line.strip(), maxsplit=1) for line in lines]

    def choices(meaning):
        listed = re.search(r": ([\w+-]+(, [\w+-]+)+)$", " ".join(meaning.split()))
        return listed[1].split(", ") if listed else []

    found = {}
    for command, _ in rows(output("--help"), "Commands"):
        text = output(command, "--help")
        needed = re.sub(r"\[.*?\]", "", text.splitlines()[0]).split()[3:]
        flags = [word for word in needed if word.startswith("-")]
        found[command] = {"needs": flags, "arguments": len(needed) - 2 * len(flags)}
        for place, (term, meaning) in enumerate(rows(text, "Arguments"), 1):
            repeats = ["..."] if term.endswith("...") else []
            found[f"{command} {place}"] = {"includes": repeats + choices(meaning)}
        for term, meaning in rows(text, "Options"):
            names = re.findall(r"(?<!\S)--?[\w-]+", term)
            for name in names:
                takes_value = not term.endswith(names[-1])
                found[f"{command} {name}"] = {"value": takes_value, "includes": choices(meaning)}
    return found
