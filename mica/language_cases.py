"""Small programs whose outcomes were worked out from the language reference, not by running them.

The tests hold the reference and the compiler to them, and `mica-fuzz conform` holds an emitter to them.
A transcript is the output with each volatile or atomic access in its place.
"""

from dataclasses import dataclass

NORMAL = "normal end"
MIN64, MAX64, MAXU64 = "-9223372036854775808", "9223372036854775807", "18446744073709551615"


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    transcript: str
    ending: str = NORMAL
    input: str = ""


def trap(kind: str, line: int = 1) -> str:
    return f"trap {kind} at line {line}"


def expression(text: str, declarations: str, input: str, transcript: str, ending: str = NORMAL) -> Case:
    """`write(text)`, on variables that are read at run time so that no compiler can fold it."""
    names = ", ".join(group.split(":")[0] for group in declarations.split(";"))
    source = f"var {declarations}; begin read({names}); write({text}) end."
    return Case(f"{text} for {declarations} = {input}", source, transcript, ending, input)


def constant(text: str, transcript: str, ending: str = NORMAL) -> Case:
    return Case(text, f"begin write({text}) end.", transcript, ending)


def reading(type: str, input: str, transcript: str, ending: str = NORMAL) -> Case:
    return expression("x", f"x: {type}", input, transcript, ending)


OVERFLOW, DIVIDE, BOUNDS, RANGE = map(trap, ("overflow", "divide", "bounds", "range"))
SHOW = "function show(n: int32): int32; begin write(n, ' '); result := n end;"

PRECEDENCE = [
    constant("1 + 2 * 3, ' ', 7 - 2 - 1, ' ', 24 div 4 div 2", "7 4 3"),
    constant("1 + 1 shl 3, ' ', 6 or 1 and 2, ' ', 1 xor 3 + 1, ' ', 2 +% 3 *% 4", "9 6 3 14"),
    constant("not 1 + 1, ' ', not true and false, ' ', 1 + 1 = 2, ' ', 1 < 2 = true", "-1 FALSE TRUE TRUE"),
    constant("300 + 100 as uint8", "400"),
    constant("20 * 20 as uint8", "", RANGE),
    expression("-a div 2", "a: int8", "-128", "", OVERFLOW),
    expression("-a as uint8", "a: int8", "-5", "5"),
]

INTEGER_TYPING = [
    expression("a + b", "a, b: int8", "100 27", "127"),
    expression("a + b", "a, b: int8", "100 28", "", OVERFLOW),
    expression("a * b, ' ', a - b", "a: int8; b: uint8", "-128 255", "-32640 -383"),
    expression("a * b * 2", "a: int8; b: uint8", "-128 255", "", OVERFLOW),
    expression("a - b", "a: uint8; b: uint16", "1 2", "", OVERFLOW),
    expression("a - b", "a: int32; b: uint32", "-2147483648 4294967295", "-6442450943"),
    expression("a + b", "a: uint64; b: uint8", f"{MAX64} 1", "9223372036854775808"),
    expression("a < b, a = b", "a: int8; b: uint8", "-1 255", "TRUEFALSE"),
    expression("a > b", "a, b: uint64", f"{MAXU64} 1", "TRUE"),
    expression("a + 127", "a: int8", "1", "", OVERFLOW),
    expression("a + 128", "a: int8", "1", "129"),
    expression("(127) + a", "a: int8", "1", "", OVERFLOW),
    expression("a + -(128)", "a: int8", "-1", "", OVERFLOW),
    expression("a + (126 + 1)", "a: int8", "1", "128"),
    expression("a + -1", "a: uint8", "0", "-1"),
    expression("a - 1", "a: uint8", "0", "", OVERFLOW),
    expression(f"a + {MAXU64}", "a: uint8", "0", MAXU64),
    expression("a + 1", "a: integer", "2147483647", "", OVERFLOW),
    constant("2147483647 + 1", "2147483648"),
    constant(f"{MAX64} + 1", "", OVERFLOW),
    constant("9223372036854775808 + 1, ' ', $FFFFFFFFFFFFFFFF", f"9223372036854775809 {MAXU64}"),
    constant(f"{MIN64}, ' ', $ff", f"{MIN64} 255"),
    Case(
        "a named constant takes the other type, whatever its definition's",
        "const c = int64(100) + 27; var a: int8; begin write(c + a); a := 1; write(a + c) end.",
        "127",
        OVERFLOW,
    ),
    expression("not a, ' ', not b", "a: uint8; b: int16", "5 5", "250 -6"),
    expression("a and b, ' ', a or b, ' ', a xor b", "a: int8; b: uint8", "-2 255", "254 -1 -255"),
    expression("odd(a), odd(b), ord(a < b), ord(a > b)", "a, b: int8", "-3 4", "TRUEFALSE10"),
    expression("ord(a = 0) + 2147483647", "a: int8", "0", "", OVERFLOW),
]

CHECKED = [
    expression("-a", "a: int8", "-128", "", OVERFLOW),
    expression("-a", "a: uint8", "0", "0"),
    expression("-a", "a: uint8", "1", "", OVERFLOW),
    expression("abs(a), ' ', abs(b)", "a: int16; b: uint64", f"-32767 {MAXU64}", f"32767 {MAXU64}"),
    expression("abs(a)", "a: int16", "-32768", "", OVERFLOW),
    expression("sqr(a), ' ', sqr(b)", "a: int8; b: uint8", "-11 15", "121 225"),
    expression("sqr(a)", "a: int8", "12", "", OVERFLOW),
    expression("a * b", "a, b: uint64", "4294967296 4294967295", "18446744069414584320"),
    expression("a * a", "a: uint64", "4294967296", "", OVERFLOW),
    expression("a * b", "a, b: int64", f"{MIN64} -1", "", OVERFLOW),
    expression("a div b, ' ', a mod b, ' ', -a div -b, ' ', -a mod -b", "a, b: int32", "-7 2", "-3 -1 -3 1"),
    expression("a div 4, ' ', a mod 4", "a: int32", "-7", "-1 -3"),
    expression("a div b, ' ', a mod b", "a, b: uint64", f"{MAXU64} 10", "1844674407370955161 5"),
    expression("a mod b, a div b", "a, b: int8", "-128 -1", "0", OVERFLOW),
    expression("a mod b, a div b", "a, b: int64", f"{MIN64} -1", "0", OVERFLOW),
    expression("a div b", "a, b: int32", "0 0", "", DIVIDE),
    expression("a mod b", "a, b: uint8", "1 0", "", DIVIDE),
    constant("'x', 1 div 0", "x", DIVIDE),
]

WRAPPING_AND_SHIFTS = [
    expression("a +% 1, ' ', a *% a, ' ', -2 -% a", "a: int8", "127", "-128 1 127"),
    expression("a -% 1", "a: uint64", "0", MAXU64),
    expression(
        "int8(a), ' ', uint16(-a), ' ', uint64(-a)", "a: int32", "200", "-56 65336 18446744073709551416"
    ),
    expression("int64(a)", "a: uint64", MAXU64, "-1"),
    expression("a shl n, ' ', b shl n", "a: int8; b: uint8; n: int64", "3 3 7", "-128 128"),
    expression("a shr n, ' ', b shr n", "a: int8; b: uint8; n: uint64", "-128 128 7", "-1 1"),
    expression("1 shl n", "n: uint8", "63", MIN64),
    expression("1 shl n", "n: uint8", "64", "", RANGE),
    expression("a shl 8", "a: uint8", "0", "", RANGE),
    expression("a shr n", "a: int32; n: int8", "1 -1", "", RANGE),
    expression("a shr n", "a: int8; n: int64", "1 4294967296", "", RANGE),
]

NARROWING = [
    expression("a as uint8", "a: int32", "255", "255"),
    expression("a as uint8", "a: int32", "256", "", RANGE),
    expression("a as uint64", "a: int8", "-1", "", RANGE),
    expression("a as int64", "a: uint64", "9223372036854775808", "", RANGE),
    expression("a as int64 * 100", "a: int8", "100", "10000"),
    Case("assigning a literal that is too large", "var a: uint8; begin write(1); a := 300 end.", "1", RANGE),
    Case(
        "an argument is narrowed before the next is evaluated",
        f"{SHOW} procedure p(a: int8; b: int32); begin end; begin p(show(128), show(2)) end.",
        "128 ",
        RANGE,
    ),
    Case("exit narrows", "function f: int8; begin exit(128) end; begin write(f) end.", "", RANGE),
    Case("inc in the variable's type", "var a: int8; begin a := 127; inc(a) end.", "", OVERFLOW),
    Case(
        "inc in a wider type",
        "var a: int8; begin a := -100; inc(a, 200); write(a); inc(a, 200) end.",
        "100",
        RANGE,
    ),
    Case("dec", "var a: uint8; begin dec(a, -3); dec(a); write(a); dec(a, 3) end.", "2", OVERFLOW),
]

FLOATS = [
    constant(
        "1.5, ' ', 2e-3, ' ', 1e16, ' ', 1e15, ' ', 1e-5, ' ', -0.0",
        "1.5 0.002 1e+16 1000000000000000.0 1e-05 -0.0",
    ),
    expression("a / b, ' ', a / 0, ' ', -a / 0, ' ', 0 / (a - a)", "a, b: int32", "7 2", "3.5 inf -inf nan"),
    expression("a + b + c, ' ', a + (b + c)", "a, b, c: real", "0.1 0.2 0.3", "0.6000000000000001 0.6"),
    expression("a * b - c", "a, b, c: double", "0.1 10 1", "0.0"),
    expression("a * a, ' ', sqr(a), ' ', 1 / a / a", "a: real", "1e200", "inf inf 0.0"),
    expression(
        "-a, ' ', 0 - a, ' ', abs(-a), ' ', 1 / -a, ' ', a = -a", "a: real", "0", "-0.0 0.0 0.0 -inf TRUE"
    ),
    expression(
        "a = a, a <> a, a < a, a <= a, a > a, a >= a", "a: real", "nan", "FALSETRUEFALSEFALSEFALSEFALSE"
    ),
    expression("sqrt(a), ' ', sqrt(-a), ' ', sqrt(-0.0)", "a: int8", "16", "4.0 nan -0.0"),
    expression(
        "float64(a), ' ', a * 1.0", "a: uint64", MAXU64, "1.8446744073709552e+19 1.8446744073709552e+19"
    ),
    expression(
        "a as real, ' ', a = 9007199254740992.0", "a: int64", "9007199254740993", "9007199254740992.0 TRUE"
    ),
    expression("round(a), round(a + 1), round(-a), trunc(a), trunc(-a)", "a: real", "2.5", "24-22-2"),
    expression("round(a)", "a: real", "0.49999999999999994", "0"),
    expression("trunc(-a), trunc(a)", "a: real", "9223372036854775808", MIN64, RANGE),
    expression("round(a)", "a: real", "nan", "", RANGE),
    expression("trunc(a)", "a: real", "-inf", "", RANGE),
]

RANDOM = [
    constant("random(1000), ' ', random(1000), ' ', random(1000)", "535 700 679"),
    constant(f"random({MAX64})", "7070836379803831728"),
    constant("random(1), ' ', random(1000)", "0 700"),
    expression("random(n)", "n: int8", "0", "", RANGE),
    expression("random(n)", "n: int8", "-1", "", RANGE),
    Case(
        "an unused random still advances",
        "var a: int64; begin a := random(9); write(random(1000)) end.",
        "700",
    ),
]

READING = [
    reading("int8", "-128", "-128"),
    reading("int8", " \t\r\n+007 ", "7"),
    reading("uint8", "-0", "0"),
    reading("uint64", MAXU64, MAXU64),
    reading("int32", "", "0"),
    reading("real", "", "0.0"),
    reading("real", "-1.5e+2", "-150.0"),
    reading("real", "-0", "-0.0"),
    reading("real", "-inf", "-inf"),
    reading("real", "1e999", "inf"),
    *(
        reading("int8", token, "", RANGE)
        for token in ("128", "1.0", "1e1", "$7", "1_0", "-", "x", "nan", "٣")
    ),
    *(reading("uint64", token, "", RANGE) for token in ("-1", "18446744073709551616")),
    *(reading("real", token, "", RANGE) for token in (".5", "1.", "1e", "infinity", "1,5")),
    Case(
        "readln does not skip the rest of a line",
        "var a, b, c: int8; begin c := 9; readln(a); readln; readln(b, c); write(a, b, c) end.",
        "120",
        input="1 2\n",
    ),
    Case(
        "each target is found after the one before is read",
        "var i: int8; a: array[0..3] of int8; begin read(i, a[i]); write(a[0], a[2]) end.",
        "07",
        input="2 7",
    ),
    Case(
        "a target is found before it is read",
        "var a: array[0..3] of int8; begin read(a[4]) end.",
        "",
        BOUNDS,
        "x",
    ),
]

ORDER = [
    Case("operands", f"{SHOW} begin write(show(1) - show(2) * show(3)) end.", "1 2 3 -5"),
    Case("write prints as it goes", f"{SHOW} begin write('a', show(1), 'b', show(2)) end.", "a1 1b2 2"),
    Case(
        "an operand is read before the next one changes it",
        "var g: int32; function f: int32; begin inc(g, 10); f := 1 end;"
        " begin write(g + f, ' ', f + g, ' '); inc(g, f); write(g) end.",
        "1 21 21",
    ),
    Case(
        "an array argument is copied before the next is evaluated",
        "type T = array[1..2] of int8; var a: T; function f: int8; begin a[1] := 9 end;"
        " procedure p(v: T; n: int8; w: T); begin write(v[1], w[1]) end; begin p(a, f, a) end.",
        "09",
    ),
    Case(
        "a target's indices come first",
        f"var a: array[1..2, 1..2] of int32; {SHOW} begin a[show(1), show(2)] := show(3);"
        " a[show(3), show(1)] := show(4) end.",
        "1 2 3 3 ",
        BOUNDS,
    ),
    Case(
        "a target stays where it was found",
        "var i: int8; a: array[0..1] of int8; function f: int8; begin i := 1; f := 7 end;"
        " begin a[i] := f; write(a[0], a[1]) end.",
        "70",
    ),
    Case(
        "inc finds its place once",
        f"var a: array[1..2] of int32; {SHOW} begin inc(a[show(1)], show(5)); write(a[1]) end.",
        "1 5 5",
    ),
    Case(
        "and and or short-circuit, xor does not",
        f"{SHOW} begin write((show(1) = 0) and (show(2) = 2), (show(3) = 3) or (show(4) = 4),"
        " (show(5) = 5) xor (show(6) = 6)) end.",
        "1 FALSE3 TRUE5 6 FALSE",
    ),
    Case("integer and does not short-circuit", f"{SHOW} begin write(0 and show(2)) end.", "2 0"),
    expression("(a + a) + (a div b)", "a, b: int8", "100 0", "", OVERFLOW),
    expression("(a div b) + (a + a)", "a, b: int8", "100 0", "", DIVIDE),
    Case(
        "an unused value traps",
        "procedure p; var a, b: int8; begin a := 1 div b end; begin p; write(1) end.",
        "",
        DIVIDE,
    ),
]

MEMORY = [
    Case(
        "everything starts at zero, at every call",
        "var g: record b: boolean; f: real end;"
        " function f: int8; var n: int8; a: array[1..9] of int64; begin write(n, a[9], result);"
        " n := 1; a[9] := 1 end;"
        " begin write(g.b, g.f, f, f) end.",
        "FALSE0.000000000",
    ),
    Case(
        "arrays and records are assigned whole",
        "type R = record n: int8; a: array[-1..1] of int64 end; var p, q: R; m: array[1..2, -1..1] of int64;"
        " begin p.n := 1; p.a[-1] := 2; q := p; p.a[-1] := 3; m[2] := q.a; q := q;"
        " write(q.n, q.a[-1], m[2][-1], m[1, -1]) end.",
        "1220",
    ),
    Case(
        "a value parameter is a copy",
        "type T = array[1..2] of int8; var a: T;"
        " procedure p(v: T; var r: T); begin r[1] := 1; v[2] := 2; write(v[1], a[1]) end;"
        " begin p(a, a); write(a[2]) end.",
        "010",
    ),
    Case(
        "var parameters alias each other, globals and their parts",
        "type R = record x, y: int32 end; var g: R; procedure p(var r: R; var a, b: int32);"
        " begin a := 1; b := 2; write(a); r.y := 3; write(b); g.y := 4; write(a, r.y) end;"
        " begin p(g, g.y, g.y) end.",
        "2344",
    ),
    Case(
        "arrays match by shape",
        "type T = array[1..2] of int8; var a: array[1..2] of int8;"
        " procedure p(var v: T); begin v[2] := 5 end; begin p(a); write(a[2]) end.",
        "5",
    ),
    *(
        Case(
            f"index {index}: {type}",
            f"var a: array[-2..2] of int8; i: {type}; begin read(i); write(a[i]) end.",
            "0" if ending == NORMAL else "",
            ending,
            index,
        )
        for type, index, ending in [
            ("int8", "-2", NORMAL),
            ("uint8", "2", NORMAL),
            ("int8", "-3", BOUNDS),
            ("uint8", "255", BOUNDS),
            ("uint64", MAXU64, BOUNDS),
            ("int64", "4294967296", BOUNDS),
        ]
    ),
    Case(
        "a constant index traps at run time",
        "var a: array[1..9] of int8; begin write(1); a[99] := 0 end.",
        "1",
        BOUNDS,
    ),
]

ROUTINES = [
    Case(
        "recursion keeps each call's locals",
        "function f(n: int64): int64; var k: int64; begin k := n; if n < 2 then exit(1);"
        " f := f(n - 1) * k end;"
        " begin write(f(20)); write(f(21)) end.",
        "2432902008176640000",
        OVERFLOW,
    ),
    Case(
        "forward",
        "function even(n: int8): boolean; forward; function uneven(n: int8): boolean;"
        " begin uneven := (n <> 0) and even(n - 1) end; function even(n: int8): boolean;"
        " begin even := (n = 0) or uneven(n - 1) end; begin write(even(10), even(7)) end.",
        "TRUEFALSE",
    ),
    Case(
        "a function's bare name is its result, and with () a call",
        "var n: int8; function f: int8; begin inc(n); f := n; if n < 3 then f := f * 10 + f() end;"
        " begin write(f) end.",
        "33",
    ),
    Case(
        "exit keeps the result, and ends the program",
        "function f(): int8; begin result := 4; exit; result := 5 end; begin f; write(f()); exit;"
        " write(6) end.",
        "4",
    ),
    Case(
        "names hide outer and built-in ones",
        "type integer = int8; var x: integer; function abs(x: integer): integer; const true = 2;"
        " begin abs := x * true end;"
        " begin X := -4; write(ABS(x), true); write(abs(64)) end.",
        "-8TRUE",
        OVERFLOW,
    ),
    Case(
        "calls 10,000 deep",
        "function f(n: int32): int32; begin if n > 1 then f := f(n - 1); inc(result) end;"
        " begin write(f(10000)) end.",
        "10000",
    ),
    Case(
        "endless recursion is a limit",
        "var g: int64; procedure p; begin p; inc(g) end; begin write(1); p end.",
        "1",
        "out of stack",
    ),
    Case(
        "strings",
        "begin write('it''s', '', ' {é} ', '''', true); writeln; writeln(-1, 2) end.",
        "it's {é} 'TRUE\n-12\n",
    ),
]

CONTROL = [
    Case("else joins the nearest if", "begin if true then if false then write(1) else write(2) end.", "2"),
    Case(
        "case",
        "const c = 4; var i: int8; begin for i := -2 to 7 do case i of -1, 1: write('a');"
        " 2..c - 1, c: write('b'); 5: ;"
        " else write('c'); write('d') end end.",
        "cdacdabbbcdcd",
    ),
    Case(
        "case evaluates once, and may match nothing",
        f"{SHOW} begin case show(3) of 1: write('a'); 2: write('b') end;"
        " case 1 > 2 of false: write('f') end end.",
        "3 f",
    ),
    Case(
        "case on uint64",
        f"var a: uint64; begin read(a); case a of 0..9: write(1); 10..{MAXU64}: write(2) end end.",
        "2",
        input="9223372036854775808",
    ),
    Case(
        "while and repeat",
        "var i: int8; begin while i > 0 do write('w'); repeat write('r') until true;"
        " while i < 9 do begin inc(i); if i = 2 then continue; if i = 4 then break; write(i) end end.",
        "r13",
    ),
    Case(
        "continue in repeat goes to the test",
        "var i: int8; begin repeat inc(i); if i = 2 then continue; write(i) until i >= 2; write(i) end.",
        "12",
    ),
    Case(
        "break leaves the innermost loop, also from a case",
        "var i, j: int8; begin for i := 1 to 2 do for j := 1 to 5 do case j of 1: continue;"
        " 3: break else write(i, j) end;"
        " write(j) end.",
        "12223",
    ),
    Case(
        "for runs to the ends of its type",
        "var a: int8; b: uint64; begin for a := 126 to 127 do write(a);"
        " for a := -127 downto -128 do write(a);"
        f" for b := 1 downto 0 do write(b); for b := {MAXU64} to {MAXU64} do write(b) end.",
        f"126127-127-12810{MAXU64}",
    ),
    Case(
        "for counts on a hidden counter between bounds found once",
        "var i, n: int8; begin n := 3; for i := 1 to n do begin write(i); i := 50; n := 0 end; write(i) end.",
        "12350",
    ),
    Case(
        "for with no rounds leaves its variable, and else leaves the last value",
        "var i: int8; begin i := 7; for i := 1 to 0 do write('x'); write(i); for i := 1 to i do;"
        " write(i) end.",
        "77",
    ),
    Case(
        "for narrows its last bound before any round",
        "var i: int8; begin for i := 1 to 128 do write(i) end.",
        "",
        RANGE,
    ),
    Case(
        "for narrows its first bound before the last is evaluated",
        f"var i: uint8; {SHOW} begin for i := show(-1) to show(2) do end.",
        "-1 ",
        RANGE,
    ),
    Case(
        "for on a var parameter",
        "var g: int8; procedure p(var i: int8); begin for i := 1 to 2 do write(g) end; begin p(g) end.",
        "12",
    ),
    Case(
        "goto forwards, backwards and out of a for",
        "label 1, 2, done; var i: int8; begin goto 2; 1: write('a');"
        " for i := 1 to 5 do if i = 2 then goto done;"
        " 2: write('b'); goto 1; done: write(i) end.",
        "ba2",
    ),
    Case(
        "goto into a while",
        "label inside; var i: int8; begin i := 1; goto inside; while i < 3 do begin write('a');"
        " inside: write(i); inc(i) end end.",
        "1a2",
    ),
    Case(
        "goto into a repeat, a branch and an arm",
        "label a, b, c; begin goto a; repeat write(0); a: write(1) until true;"
        " goto b; if false then b: write(2) else write(0); goto c; case 1 of 1: write(0);"
        " 2: c: write(3) end; write(4) end.",
        "1234",
    ),
    Case(
        "goto within a for body, and back to the for itself",
        "label skip, again; var i, n: int8; begin again: for i := 1 to 3 do begin if i = 2 then goto skip;"
        " write(i); inc(n); if n = 2 then goto again; skip: end end.",
        "1313",
    ),
]

EVENTS = [
    Case(
        "every access is an event",
        "var Port: volatile uint8; n: uint8; begin port := 1; port := 1; n := port;"
        " write('a', port - port); inc(port, 2) end.",
        "<write port 1><write port 1><read port 1>a<read port 1><read port 1>0<read port 1><write port 3>",
    ),
    Case(
        "events show floats and booleans as write does",
        "var f: atomic real; b: volatile boolean; begin f := -0.0; f := 0 / f; b := not b end.",
        "<write f -0.0><read f -0.0><write f nan><read b FALSE><write b TRUE>",
    ),
    Case(
        "a store that traps is no event",
        "var v: volatile int8; begin read(v); v := v + 200 end.",
        "<write v 5><read v 5>",
        RANGE,
        "5",
    ),
    Case(
        "a selector and a bound are read once, and a skipped operand never",
        "var v: atomic int8; i: int8; begin case v of 1: ; 2: end; for i := -1 to v do;"
        " if false and (v = 0) then end.",
        "<read v 0><read v 0>",
    ),
]


def _spread(name: str, statement: str, kind: str, line: int) -> Case:
    """A statement that starts on line 2, with a line end at each `|`."""
    declarations = (
        "var n, z: int8; a: array[1..2, 1..2] of int8; procedure p(k: int8); begin end;"
        " function f: int8; begin exit(n + 200) end; begin n := 127;\n"
    )
    source = declarations + statement.replace("|", "\n") + " end."
    return Case(f"the line of {name}", source, "", trap(kind, line), "x")


TRAP_LINES = [
    _spread("an operator", "z :=|n|+|1", "overflow", 4),
    _spread("the second operator", "z := z|+ n|+ n", "overflow", 4),
    _spread("div", "z := (n|div|z)", "divide", 3),
    _spread("a sign", "z :=|-|(-n - 1)", "overflow", 3),
    _spread("a shift", "z := n|shl|n", "range", 3),
    _spread("as", "z := -n|as|uint8", "range", 3),
    _spread("a bracket", "z := a|[|n|]|[1]", "bounds", 3),
    _spread("a second bracket", "z := a[1]|[|n]", "bounds", 3),
    _spread("an index after a comma", "z := a|[1|,|n]", "bounds", 3),
    _spread(":=", "z|:=|n|+ 200", "range", 3),
    _spread("for", "for|z|:=|1|to|300 do", "range", 2),
    _spread("a called name", "p|(|300)", "range", 2),
    _spread("a built-in function", "z :=|sqr|(n)", "overflow", 3),
    _spread("random", "z :=|random|(z)", "range", 3),
    _spread("inc", "inc|(n,|1)", "overflow", 2),
    _spread("read", "read|(|z)", "range", 2),
    _spread("a trap in a callee", "z := f", "range", 1),
]

BIT_BUILT_INS = [
    expression("popcount(a), ' ', clz(a), ' ', ctz(a)", "a: int16", "-256", "8 0 8"),
    expression("popcount(a), ' ', clz(a), ' ', ctz(a)", "a: uint64", "0", "0 64 64"),
    expression("bswap(a), ' ', bitreverse(a), ' ', clz(a)", "a: int32", "129", "-2130706432 -2130706432 24"),
    expression("bswap(a), ' ', bitreverse(a)", "a: uint8", "6", "6 96"),
    expression("rotl(a, n), ' ', rotr(a, n), ' ', rotl(a, -1)", "a, n: int8", "-127 9", "3 -64 -64"),
    expression(
        "fshl(a, b, 4), ' ', fshr(a, b, 4), ' ', fshr(a, b, 16)",
        "a, b: uint16",
        "18 61440",
        "303 12032 61440",
    ),
    expression("min(a, b), ' ', max(a, b), ' ', max(a, 300)", "a: int8; b: uint8", "-1 255", "-1 255 300"),
    expression(
        "addsat(a, b), ' ', subsat(a, b), ' ', subsat(b, 100)", "a, b: int8", "100 -100", "0 127 -128"
    ),
    expression("addsat(a, b), ' ', subsat(a, b)", "a, b: uint64", f"2 {MAXU64}", f"{MAXU64} 0"),
    expression(
        "mulhi(a, a), ' ', mulhi(a, 3), ' ', mulhi(-1, b)",
        "a, b: int64",
        f"{MIN64} 1",
        "4611686018427387904 -2 -1",
    ),
    expression("mulhi(a, a)", "a: uint64", MAXU64, "18446744073709551614"),
    expression("rotl(a, n)", "a: uint8; n: int32", "1 256", "", RANGE),
    Case(
        "a program's own names hide the built-in ones",
        "var min, int8x4: int8; function load(n: int8): int8; begin load := max(n, 2) end;"
        " begin min := 1; int8x4 := load(min); write(int8x4) end.",
        "2",
    ),
]

VECTOR_OPERATIONS = [
    expression(
        "a +% b, ', ', a *% 2, ', ', -a, ', ', abs(a)",
        "a, b: int8x2",
        "-128 100 -1 100",
        "127 -56, 0 -56, -128 -100, -128 100",
    ),
    expression(
        "a shl n, ', ', a shr 17, ', ', not a and 6", "a, n: int16x2", "-4 5 -1 18", "0 20, -2 2, 2 2"
    ),
    expression(
        "a div int32x4(1, -2, 7, 8), ', ', a mod 7", "a: int32x4", "9 9 -9 -9", "9 -4 -1 -1, 2 2 -2 -2"
    ),
    expression("a < b, ', ', select(a < b, a, 9)", "a, b: uint8x2", "1 200 200 1", "-1 0, 1 9"),
    expression("select(m, a, -a)", "m: uint8x2; a: float64x2", "0 2 1.5 2.5", "-1.5 2.5"),
    expression(
        "a / 0 - 1, ', ', a <> a, ', ', sqrt(abs(a))", "a: float64x2", "-4 nan", "-inf nan, 0 -1, 2.0 nan"
    ),
    expression(
        "shuffle(a, b, 3, 0, 0, 2), ', ', shuffle(a, 7, 1, 3)", "a, b: int64x2", "1 2 3 4", "4 1 1 3, 2 7"
    ),
    expression(
        "uint8x2(a), ', ', int64x2(a), ', ', float64x2(a)",
        "a: int16x2",
        "-1 256",
        "255 0, -1 256, -1.0 256.0",
    ),
    expression(
        "int8x4(a), ', ', uint64x4(a)",
        "a: float64x4",
        "-128.9 128 1e19 nan",
        "-128 0 0 0, 0 128 10000000000000000000 0",
    ),
    expression(
        "reinterpret(a, uint8x4), ', ', reinterpret(a, int32)", "a: int16x2", "258 -1", "2 1 255 255, -65278"
    ),
    expression(
        "reinterpret(a, int8x2), ', ', reinterpret(uint16x4(a), uint32x2)",
        "a: uint16",
        "511",
        "-1 1, 33489407 33489407",
    ),
    expression(
        "reduceadd(a), ' ', reducemul(a), ' ', reducemin(a), ' ', reducexor(a)",
        "a: int8x4",
        "100 100 -1 2",
        "-55 -32 -1 -3",
    ),
    expression(
        "popcount(a), ', ', rotl(a, 1), ', ', addsat(a, a), ', ', mulhi(a, a)",
        "a: uint8x2",
        "129 7",
        "2 3, 3 14, 255 14, 65 0",
    ),
    expression("a[n], ' ', lane(a +% int8x2(n, 5), 1)", "a: int8x2; n: int8", "3 4 0", "3 9"),
    expression("a[n]", "a: int8x2; n: int8", "3 4 2", "", BOUNDS),
    expression("a", "a: int8x4", "1 2 128 4", "", RANGE),
    expression("int8x2(n)", "n: int32", "128", "", RANGE),
    *(
        Case(
            f"a load of two lanes at {index}",
            "var a: array[-1..2] of int16; n: int8; "
            "begin read(n, a[-1], a[0], a[1], a[2]); write(load(a, n, 2)) end.",
            lanes,
            NORMAL if lanes else BOUNDS,
            f"{index} 5 6 7 8",
        )
        for index, lanes in ((-2, ""), (-1, "5 6"), (1, "7 8"), (2, ""))
    ),
    Case(
        "vectors in records, arrays and parameters, and the order of their operands",
        "var r: record v: int32x2; w: array[1..2] of int32x2 end;"
        " function f(var x: int32x2; y: int32x2): int32; begin x := x +% y; y[0] := 9; f := x[1] end;"
        " begin read(r.v); r.w[2] := r.v +% f(r.v, r.v) +% r.v; r.w[2][0] := 0;"
        " while reducemax(r.w[1]) < 2 do r.w[1] := r.w[1] +% int32x2(0, 1); write(r.w[2], ' ', r.w[1]) end.",
        "0 10 0 2",
        input="1 2",
    ),
]

TOPICS = {
    "precedence": PRECEDENCE,
    "the types of operations": INTEGER_TYPING,
    "checked arithmetic": CHECKED,
    "wrapping and shifts": WRAPPING_AND_SHIFTS,
    "narrowing": NARROWING,
    "floats": FLOATS,
    "random": RANDOM,
    "reading": READING,
    "the order of evaluation": ORDER,
    "arrays, records and references": MEMORY,
    "routines": ROUTINES,
    "control flow": CONTROL,
    "volatile and atomic accesses": EVENTS,
    "the lines of traps": TRAP_LINES,
    "bit built-ins": BIT_BUILT_INS,
    "vectors": VECTOR_OPERATIONS,
}
CASES = [case for cases in TOPICS.values() for case in cases]
