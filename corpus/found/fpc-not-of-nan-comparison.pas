// mica-fuzz 0.2.0, from seed 121535113768238
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}
uses math;

var starts: array[0..1] of int32 = (0, 1);
var floats: array[0..0] of double = (NaN);
var run, position: int32;
    a: double;

function read_float: double;
var at: int32;
begin
  at := 0;
  at := starts[run] + position;
  position := position + 1;
  if at < starts[run + 1] then exit(floats[at]);
  exit(double(0.0));
end;

procedure body;
begin
  a := read_float();
  write(not (a > a));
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
