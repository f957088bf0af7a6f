"""The stubs describe the extension as it is."""

import ast
import importlib
import re
import typing
from pathlib import Path

import pytest
import twistate

STUBS = sorted((Path(twistate.__file__).parent / "_core").glob("*.pyi"))


def declared(body, classes):
    """Each name in a module or class, inherited ones too, with its last declaration."""
    names = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] = node
    for name, node in names.items():
        if isinstance(node, ast.ClassDef):
            classes[name] = node
    return names


def members(node, classes):
    names = {}
    for base in node.bases:
        name = (base.value if isinstance(base, ast.Subscript) else base).id
        if name != "Generic":
            names |= members(classes[name], classes)
    return names | declared(node.body, classes)


def parameters(function):
    arguments = function.args
    return [a.arg for a in arguments.args if a.arg != "cls"], [a.arg for a in arguments.kwonlyargs]


def assert_same_parameters(node, function):
    for signature, *_ in getattr(function, "__nb_signature__", ()):
        # Defaults are spelled \0, \=1 and so on, and R's need not come last.
        inside = signature[signature.index("(") + 1 : signature.rindex(") ->")]
        if "**" not in inside:
            names = [part.split(":")[0].strip() for part in inside.split(",") if part]
            positional, keywords = parameters(node)
            star = [f"*{node.args.vararg.arg}"] if node.args.vararg else ["*"] * bool(keywords)
            assert names == positional + star + keywords, signature


def public(names):
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize("stub", STUBS, ids=lambda path: path.stem)
def test_names_and_parameters_match(stub):
    classes = {}
    declared(ast.parse((stub.parent / "__init__.pyi").read_text()).body, classes)
    names = declared(ast.parse(stub.read_text()).body, classes)
    module = importlib.import_module(f"twistate._core.{stub.stem}".removesuffix(".__init__"))
    assert public(names) == public(name for name, value in vars(module).items() if callable(value))
    for name in public(names):
        node, value = names[name], getattr(module, name)
        if isinstance(node, ast.FunctionDef):
            assert_same_parameters(node, value)
            continue
        methods = members(node, classes)
        assert public(methods) == public(vars(value)), name
        for method, declaration in methods.items():
            assert_same_parameters(declaration, getattr(value, method))


def test_every_row_is_bound():
    tables = Path(__file__).parents[2] / "src" / "dialects"
    for table in tables.glob("*/calls.h"):
        classes = vars(getattr(twistate, table.parent.name)).values()
        for row in re.findall(r"TWISTATE_MEMBER\((\w+)\)", table.read_text()):
            assert any(hasattr(kind, row) for kind in classes), row


def test_the_package_is_marked_as_typed():
    assert len(STUBS) == 6
    assert (Path(twistate.__file__).parent / "py.typed").exists()


def test_the_dialect_type_lists_the_librarys_table():
    names = typing.get_args(twistate._types.Dialect)
    with pytest.raises(twistate.Error, match=f"choose from {', '.join(names)}$"):
        twistate.Snapshot(twistate.Engine().snapshot(), "none")
