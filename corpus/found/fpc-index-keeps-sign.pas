// mica-fuzz 0.3.0
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

type shape = array[-128..255] of int32;
var starts: array[0..1] of int32 = (0, 1);
var integers: array[0..0] of int64 = (-1);
var run, position, x: int32;
    t: shape;

function read_integer: int64;
var at: int32;
begin
  at := 0;
  at := starts[run] + position;
  position := position + 1;
  if at < starts[run + 1] then exit(integers[at]);
  exit(0);
end;

procedure body;
begin
  x := int32(read_integer());
  t[-1] := -1;
  writeln(t[uint8(x)]);
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
