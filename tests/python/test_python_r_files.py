"""The .rds and .RData files of the real R."""

import struct
import subprocess

import pytest
import twistate

# seed(k) is R's state three words after set.seed(k). words.txt has the word that R draws next.
SCRIPT = r"""
seed <- function(k, ...) { set.seed(k, ...); runif(3); .Random.seed }
writeLines(sapply(1:30, function(k) { seed(k); sprintf("%.0f", runif(1) * 2^32) }), "words.txt")
put <- function(name, value, ...) saveRDS(value, paste0(name, ".rds"), compress = FALSE, ...)
wrapped <- function(x) .Internal(wrap_meta(x, 0L, 0L))

w <- new.env()
w$copy <- seed(2)
w$runs <- list(step = 3, list(seed(3), "text", seed(4)), "a b\n\u00e9" = seed(5))
w$e <- new.env(parent = list2env(list(above = seed(6)), parent = globalenv()))
w$e$inside <- seed(7)
w$e$self <- w$e
w$same_e <- w$e
w$f <- compiler::cmpfun((function(kept) { force(kept); function(x, ...) {
  for (i in x) if (i) return(function(y = i) switch(y, a = stats::sd(y), kept))
} })(seed(8)))
w$simulated <- structure(data.frame(a = factor(1:2)), seed = seed(9))
w$s4 <- setClass("Run", representation(state = "integer"))(state = seed(10))
w$doubles <- as.numeric(seed(11))
w$wrapper <- wrapped(seed(12))
w$by_id <- setNames(list(seed(13), seed(14)), 7:8)
w$by_size <- setNames(list(seed(15), 0), c(20, 0.5))
w$columns <- sapply(16:17, seed)
w$rows <- rbind(seed(18), seed(19), NA)
w$packed <- serialize(list(x = seed(20)), NULL)
w$cells <- pairlist(1, tag = seed(21))
w$others <- list(
  lm(mpg ~ wt, mtcars), stats::glm, sum, `if`, 1i, c(NA, NaN, -Inf), NA_character_, "", raw(3),
  1:9, as.character(1:3), sort(c(2, 1)), expression(a + b), alist(a = ), new("externalptr"),
  asNamespace("stats"), as.environment("package:stats"), baseenv(), emptyenv(), .BaseNamespaceEnv,
  (function(...) environment())(1, b = 2), getClass("numeric"), reformulate(paste0("x", 1:1500)),
  403L, c(401, 402, 403), c(3L, 5L, rep(1L, 624)), rep(403, 1252))
delayedAssign("never", stop("evaluated"), globalenv(), w$e)
makeActiveBinding("active", function() stop("called"), w$e)
w$.Random.seed <- seed(1)
for (version in 2:3) for (ascii in c(FALSE, TRUE, NA)) {
  suppressWarnings(save(list = ls(w, all.names = TRUE), envir = w, version = version, ascii = ascii,
                        compress = FALSE, file = paste0(version, ascii, ".RData")))
}
writeBin(suppressWarnings(serialize(w, NULL, xdr = FALSE)), "native.rds")
for (kind in c("gzip", "bzip2", "xz")) saveRDS(seed(1), paste0(kind, ".rds"), compress = kind)

put("lone", seed(1))
put("ascii", seed(1), ascii = TRUE)
put("only_seeds", list(a = seed(1), seed(2)))
put("more", list(seed(1), step = 3))
put("none", mtcars)
put("hook", list(new.env(), seed(1)), refhook = function(e) "name")
put("na_word", replace(seed(1), 6, NA))
put("bad_position", replace(seed(1), 2, 700L))
put("bad_copy", list(good = seed(1), bad = seed(2)[1:600], cut = serialize(seed(3), NULL)[1:99]))
put("bare", list(good = seed(1), words = seed(2)[3:626], rest = seed(3)[-1], times = 1.7e9 + 1:624))
put("late", list(columns = cbind(NA, seed(1), 0L, seed(2)), rows = rbind(0L, seed(3)),
                 wide = cbind(matrix(7L, 626, 700), seed(4)), counts = matrix(0:3, 626, 700)))
for (k in 1:2) put(paste0("packed", k), c(
  list(good = seed(1), text = memCompress(charToRaw("text"), "xz")),
  zstd = list(c(as.raw(c(0x28, 0xb5, 0x2f, 0xfd)), serialize(seed(k), NULL))),
  late = list(memCompress(serialize(list(runif(2e5), seed(k)), NULL))),
  sapply(c("gzip", "bzip2", "xz"), function(how) memCompress(serialize(seed(k), NULL), how))))
put("deep", Reduce(function(inner, i) list(inner), 1:2000, NULL))
both <- file("two.rds", "wb"); saveRDS(seed(1), both); saveRDS(seed(2), both); close(both)
put("kinds", suppressWarnings(list(
  old = seed(1, normal.kind = "Box-Muller", sample.kind = "Rounding"),
  parallel = seed(1, "L'Ecuyer-CMRG", "Inversion", "Rejection"))))
.Random.seed <- w$copy[1:600]
save(.Random.seed, file = "short.RData", compress = FALSE)
"""

NAMES = [
    ".Random.seed",
    "copy",
    "runs[[2]][[1]]",
    "runs[[2]][[3]]",
    "runs$a b\né",
    "parent.env(e)$above",
    "e$inside",
    "environment(f)$kept",
    'attr(simulated, "seed")',
    "s4@state",
    "doubles",
    "wrapper",
    "by_id$7",
    "by_id$8",
    "by_size$20",
    "columns[,1]",
    "columns[,2]",
    "rows[1,]",
    "rows[2,]",
    "unserialize(packed)$x",
    "cells$tag",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("r")
    subprocess.run(["Rscript", "-"], input=SCRIPT, text=True, cwd=path, check=True)
    return path


@pytest.fixture
def words(folder):
    return [int(word) for word in (folder / "words.txt").read_text().split()]


def next_words(contents):
    return {name: twistate.Engine(stream.state)() for name, stream in contents.streams.items()}


@pytest.mark.parametrize(
    "file", [f"{v}{form}.RData" for v in "23" for form in ("FALSE", "TRUE", "NA")] + ["native.rds"]
)
def test_every_seed_is_found_whatever_else_is_there(folder, words, file):
    contents = twistate.load(folder / file)
    assert next_words(contents) == dict(zip(NAMES, words, strict=False))
    assert contents.format == file.split(".")[1].lower()
    assert contents.holds_more and not (contents.warnings or contents.unread or contents.others)


@pytest.mark.parametrize("name", ["lone", "ascii", "gzip", "bzip2", "xz"])
def test_a_lone_seed(folder, words, name):
    contents = twistate.load(folder / f"{name}.rds")
    assert next_words(contents) == {"default": words[0]}
    assert contents.lone_state and contents.streams["default"].dialect == "r"


def test_ascii_with_the_line_ends_of_windows(folder, words):
    text = (folder / "3TRUE.RData").read_bytes().replace(b"\n", b"\r\n")
    assert next_words(twistate.decode(text)) == dict(zip(NAMES, words, strict=False))


def test_an_environment_that_a_hook_named(folder, words):
    assert next_words(twistate.load(folder / "hook.rds")) == {"[[2]]": words[0]}


def test_a_matrix_that_does_not_start_with_a_seed(folder, words):
    names = ["columns[,2]", "columns[,4]", "rows[2,]", "wide[,701]"]
    assert next_words(twistate.load(folder / "late.rds")) == dict(zip(names, words, strict=False))


def test_na_is_a_word(folder):
    assert twistate.load_snapshot(folder / "na_word.rds").state.state[3] == 2**31


def test_other_kinds_are_reported(folder, words):
    contents = twistate.load(folder / "kinds.rds")
    assert next_words(contents) == {"old": words[0]}
    assert contents.streams["old"].sample_kind == "rounding"
    assert "Box-Muller" in contents.warnings[0]
    assert contents.others["parallel"].generator == "R's L'Ecuyer-CMRG"


def test_what_was_not_read_is_reported(folder):
    contents = twistate.load(folder / "bad_copy.rds")
    assert (list(contents.streams), list(contents.unread)) == (["good"], ["bad", "cut"])
    assert list(twistate.load(folder / "bare.rds").unread) == ["rest", "words"]
    assert list(twistate.load(folder / "two.rds").unread) == ["other data"]


def test_what_memcompress_packed_is_unread(folder):
    one, again, other = (twistate.load(folder / f"packed{k}.rds") for k in (1, 1, 2))
    assert twistate.diff(one, again).identical
    assert list(twistate.diff(one, other).unread) == ["bzip2", "gzip", "late", "xz", "zstd"]


@pytest.mark.parametrize(
    ("file", "code", "text"),
    [
        ("bad_position.rds", "invalid_state", "position"),
        ("short.RData", "invalid_format", r"'\.Random\.seed'.*cut short"),
        ("none.rds", "invalid_format", "found no MT19937 state"),
        ("deep.rds", "limit_exceeded", "2000 levels"),
    ],
)
def test_refusals(folder, refused, file, code, text):
    with refused(code, text):
        twistate.load(folder / file)


@pytest.mark.parametrize("name", ["only_seeds", "ascii"])
def test_a_file_that_is_cut_short_is_refused(folder, refused, name):
    whole = (folder / f"{name}.rds").read_bytes()
    for size in (*range(20, len(whole), 97), *range(len(whole) - 9, len(whole))):
        with refused("invalid_format", "cut short"):
            twistate.decode(whole[:size])


def test_a_save_replaces_only_seeds(folder, tmp_path, refused):
    path = tmp_path / "old"
    for file in "more.rds", "none.rds", "two.rds", "kinds.rds", "3TRUE.RData", "short.RData":
        path.write_bytes(old := (folder / file).read_bytes())
        with refused("would_lose_data"):
            twistate.save(path, twistate.Engine(1))
        assert path.read_bytes() == old
    path.write_bytes((folder / "only_seeds.rds").read_bytes())
    twistate.save(path, twistate.Engine(1))
    assert twistate.load(path).format == "json"


def test_an_ascii_file_without_seeds_is_not_replaced(tmp_path, refused):
    path = tmp_path / "old"
    path.write_text("A\n2\n262658\n131840\n14\n1\n2.5\n")  # saveRDS(2.5, ascii = TRUE, version = 2)
    with refused("would_lose_data"):
        twistate.save(path, twistate.Engine(1))


def test_a_result_does_not_replace_a_file_without_seeds(folder, cli_path, tmp_path):
    path = tmp_path / "old"
    path.write_bytes(old := (folder / "none.rds").read_bytes())
    done = subprocess.run([cli_path, "draw", "words", "-n", "1", "--seed", "1", "-o", path])
    assert (done.returncode, path.read_bytes()) == (2, old)


def test_a_state_of_pytorch_whose_seed_spells_the_header():
    state = twistate.pytorch.Generator(int.from_bytes(b"B\n\x03", "little"))
    assert twistate.decode(twistate.encode(state, format="pytorch")).format == "pytorch"


def test_a_long_vector_is_passed_over(folder, words, tmp_path):
    lone = (folder / "lone.rds").read_bytes()
    header, seed = lone[: -8 - 4 * 626], lone[-8 - 4 * 626 :]
    with open(tmp_path / "sparse.rds", "wb") as file:
        file.write(header + struct.pack(">iiiiII", 19, 2, 14, -1, 1, 2**31))  # a list, and doubles
        file.seek(8 * (2**32 + 2**31), 1)
        file.write(seed)
    assert next_words(twistate.load(file.name)) == {"[[2]]": words[0]}
