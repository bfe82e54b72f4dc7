// mica-fuzz 0.2.0, from seed 149672373667626
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

type shape = record x: int8; y: int8 end;
var starts: array[0..1] of int32 = (0, 1);
var integers: array[0..0] of int64 = (1);
var run, position: int32;
    a, b: int8;
    c: shape;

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
  b := int8(read_integer());
  c.x := c.x;
  c.y := ord((a <> b) or ((c.x and 1) <> 0));
  write(c.y);
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
