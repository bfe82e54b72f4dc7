// mica-fuzz 0.2.0, from seed 153019650797298
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}
uses math;

function bits(x: double): uint64;
begin if IsNan(x) then result := $7FF8000000000000 else move(x, result, 8) end;

var starts: array[0..1] of int32 = (0, 1);
var integers: array[0..0] of int64 = (-9223372036854774783);
var run, position: int32;
    a: uint64;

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
  a := uint64(read_integer());
  write('<float ', hexstr(bits(double(a)), 16), '>');
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  SetExceptionMask([low(TFPUException)..high(TFPUException)]);
  make_run(0);
end.
