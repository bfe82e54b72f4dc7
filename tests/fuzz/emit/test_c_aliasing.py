"""What the sanitizers cannot see in the emitted C: a false `restrict`, and a breach of strict aliasing."""

import re
from pathlib import Path

import pytest

from fuzz.emit import emit_batch, open_emitter
from fuzz.emit.aliasing import Aliasing
from fuzz.emit.c.plan import Plan
from tests.fuzz.emit.c_programs import (
    EVERYWHERE,
    assert_right,
    build_and_run,
    generated,
    mixed,
    respelled,
    shell,
    spelled,
)

GNU = open_emitter("c", {"extensions": True})
TRACED = (
    "gcc -w -fsanitize=thread -D_Atomic=volatile -Dmemmove=traced_memmove -c case.c"
    f" && gcc case.o '{Path(__file__).with_name('restrict.c')}' -o case -lm"
)

DECLARATIONS = """
type A = array[0..1] of int32;
var g, h: int32; v: A;
procedure two(var x, y: int32); begin x := x + 1; write(y) end;
procedure onward(var x, y: int32); begin two(x, y) end;
procedure looks(var x, y: int32); begin write(x, y, g) end;
procedure bump; begin inc(g) end;
procedure around(var x: int32); begin write(x); bump; write(x) end;
procedure lends(var x: int32); begin two(g, h); write(x) end;
procedure part(var whole: A; var x: int32); begin x := 1; write(whole[1]) end;
procedure copied(value: A; var x: int32); begin x := 1; write(value[1]) end;
procedure deep(n: int32; var x, y: int32); begin x := n; write(y); if n > 0 then deep(n - 1, y, y) end;
"""
OVERLAPPING = [
    "two(g, g)",
    "two(v[h], v[0])",
    "onward(g, g)",
    "around(g)",
    "lends(g)",
    "part(v, v[1])",
    "copied(v, v[1])",
    "deep(1, g, h)",
]
APART = ["two(g, h)", "two(v[0], v[1])", "onward(g, h)", "looks(g, g)", "around(h)", "part(v, g)"]


def calling(call):
    return spelled(f"{DECLARATIONS} begin {call} end.", "restrict")


def with_restrict_checked(source):
    """Gives each restrict parameter a scope of restrict.c."""

    def checked(heading):
        names = re.findall(r"\*restrict (\w+)", heading[0])
        return heading[0] + "".join(
            f" __attribute__((cleanup(leave))) void *{name}_scope = enter({name}, sizeof *{name});"
            f" {name} = {name}_scope;"
            for name in names
        )

    prototypes = "void *enter(const void *, unsigned long); void leave(void *);\n"
    return prototypes + re.sub(r"^\w.*\*restrict .*\{$", checked, source, flags=re.MULTILINE)


def test_every_restrict_is_true(tmp_path):
    samples = generated(16, never=("traps",), always=("routines", "var_parameters"))
    subjects = [*map(calling, OVERLAPPING + APART)]
    subjects += [respelled(each, (*each.source.spelling, "restrict")) for each in mixed(samples)]
    source = with_restrict_checked(emit_batch(subjects, GNU))
    assert source.count("_scope") > 20
    assert_right(build_and_run(tmp_path, source, TRACED), subjects)


@pytest.mark.parametrize("call", APART)
def test_parameters_that_do_not_overlap_are_restricted(call):
    source = emit_batch([calling(call)], GNU)
    assert "*restrict x" in source
    assert not re.search(r"int32_t \*[xy]", source)


@pytest.mark.parametrize("call", OVERLAPPING)
def test_a_false_restrict_is_seen(call, tmp_path, monkeypatch):
    monkeypatch.setattr(Aliasing, "is_restricted", lambda *_: True)
    source = with_restrict_checked(emit_batch([calling(call)], GNU))
    assert build_and_run(tmp_path, source, TRACED).stderr == "restrict is violated\n"


def breaches(folder, subjects):
    """Without these, each object is reached only as its declared type, or as a member of its union.

    They are a pointer that changes its type or loses `const`, and a pointer into a union or a packed struct.
    The compiler finds one into a union if the union is packed.
    """
    source = emit_batch(subjects, GNU)
    (folder / "case.c").write_text(source.replace("union {", "union __attribute__((packed)) {"))
    warnings = (
        "incompatible-pointer-types pointer-sign discarded-qualifiers int-conversion address-of-packed-member"
    )
    flags = " ".join(f"-Werror={each}" for each in warnings.split())
    errors = re.findall("error: .*", shell(folder, f"gcc -std=c11 -fsyntax-only {flags} case.c").stderr)
    return errors + re.findall(r"\*\)|void \*", source)


def test_no_object_is_reached_as_another_type(tmp_path):
    subjects = [*generated(12), *map(calling, OVERLAPPING + APART)]
    assert breaches(tmp_path, [*mixed(subjects), *(respelled(each, EVERYWHERE) for each in subjects)]) == []


@pytest.mark.parametrize("spelling", ["unions", "int128"])
def test_a_pointer_of_the_wrong_type_is_seen(spelling, tmp_path, monkeypatch):
    case = ("var a: int64; begin a := 1; write(a) end.", "moving-pointers", spelling)
    assert breaches(tmp_path, [spelled(*case)]) == []
    monkeypatch.setattr(Plan, "can_point_at", lambda *_: True)
    assert breaches(tmp_path, [spelled(*case)]) != []
