// mica-fuzz 0.2.0
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}
uses math;

function bits(x: double): uint64;
begin if IsNan(x) then result := $7FF8000000000000 else move(x, result, 8) end;

var a: int32;

procedure body;
begin
  write('<float ', hexstr(bits(double(a) * double(-0.0) + double(0.0)), 16), '>');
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
