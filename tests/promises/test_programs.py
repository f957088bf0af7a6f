"""Programs written against each release work unchanged, and give the same values.

tools/record/release.py wrote each tests/fixtures/release-* from a build of that release.
"""

import json
from pathlib import Path

import pytest
from examples import WatchedPage, precompile_prelude, promised_in, read_page
from interfaces import command_lines, describe

ROOT = Path(__file__).resolve().parents[2]
RELEASES = sorted((ROOT / "tests" / "fixtures").glob("release-*"))
PAGES = [page for release in RELEASES for page in sorted(release.glob("*/*.txt"))]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_the_first_release_is_kept():
    assert {"manual", "programs"} <= {p.parent.name for p in PAGES if p.match("release-1.0/*/*")}


def first_missing(wanted, found):
    """The first item of `wanted` that does not follow the others in `found`."""
    rest = iter(found)
    return next((item for item in wanted if item not in rest), None)


@pytest.fixture(scope="module")
def prelude(tmp_path_factory):
    return precompile_prelude(tmp_path_factory.mktemp("prelude"), ROOT / "include")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: "/".join(path.parts[-3:]))
def test_examples(path, tmp_path, build_dir, prelude):
    page = WatchedPage(tmp_path, build_dir, ROOT / "include", prelude)
    examples = read_page(path)
    assert examples
    for language, code, printed, written in examples:
        print(code)
        now = page.watch(language, code)
        print(*now.printed, sep="\n")
        lost = first_missing(promised_in(language, printed), promised_in(language, now.printed))
        assert lost is None, f"it no longer prints {lost}"
        assert set(written) <= set(page.digests())


def takes_every_call(new, old):
    """Whether each call that fits the parameters `old` fits `new`, and means the same."""

    def by_place(parameters):
        return [p for p in parameters if p[1] in ("positional", "either")]

    if len(by_place(new)) < len(by_place(old)):
        return False
    heirs = {o[0]: n for o, n in zip(by_place(old), by_place(new), strict=False)}
    for name, kind, *default in old:
        if kind in ("*", "**"):
            heir = next((p for p in new if p[1] == kind), None)
        else:
            heir = heirs.setdefault(name, next((p for p in new if p[0] == name), None))
        if heir is None or (default and heir[2:] != default):
            return False
        if kind in ("either", "keyword") and (heir[0] != name or heir[1] not in (kind, "either")):
            return False
    return all(p[2:] or p[1] in ("*", "**") for p in new if p not in heirs.values())


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("a either, b either 1, c keyword 2", True),
        ("a either 0, b either 1, c either 2, d keyword 3", True),
        ("b either 1, a either, c keyword 2", False),
        ("z either, b either 1, c keyword 2", False),
        ("a positional, b either 1, c keyword 2", False),
        ("a either, b keyword 1, c keyword 2", False),
        ("a either, b either 5, c keyword 2", False),
        ("a either, b either 1, c keyword", False),
        ("a either, b either 1", False),
        ("a either, b either 1, c keyword 2, d keyword", False),
    ],
)
def test_the_comparison_of_signatures(new, fits):
    old = [["a", "either"], ["b", "either", "1"], ["c", "keyword", "2"]]
    assert takes_every_call([part.split() for part in new.split(", ")], old) == fits


def breaks(name, old, new):
    for key, was in old.items():
        now = new.get(key, [])
        match key:
            case "includes":
                is_kept = set(was) <= set(now)
            case "signatures":
                is_kept = all(any(takes_every_call(n, o) for n in now) for o in was)
            case "needs":
                is_kept = set(now) <= set(was)
            case _:
                is_kept = now == was
        if not is_kept:
            yield f"{name}: '{key}' was {was}, and is {now}"


def test_the_default_format_is_still_json(twistate, tmp_path):
    state, path = twistate.snapshot(twistate.Engine(1)), tmp_path / "state.safetensors"
    for source in state, twistate.Checkpoint({"a": state}), twistate.Contents("pt", {"a": state}):
        twistate.save(path, source)
        assert path.read_bytes() == twistate.encode(source)
        assert json.loads(path.read_bytes())["version"] == 1


@each_release
def test_python_names(release, twistate):
    text = (release / "python.json").read_text()
    # In save and encode, None has the effect of 1.0's default, as the test above shows.
    text = text.replace("""["format", "keyword", "'json'"]""", """["format", "keyword", "None"]""")
    broken = []
    for name, old in json.loads(text).items():
        try:
            broken += breaks(name, old, describe(twistate, name, "signatures" in old))
        except AttributeError:
            broken.append(f"{name} is gone")
    assert not broken, "\n".join(broken)


@each_release
def test_commands_and_flags(release, cli_path):
    now, broken = command_lines(cli_path), []
    for name, old in json.loads((release / "command.json").read_text()).items():
        broken += breaks(name, old, now[name]) if name in now else [f"{name} is gone"]
    assert not broken, "\n".join(broken)
