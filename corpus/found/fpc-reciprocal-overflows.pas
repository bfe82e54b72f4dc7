// mica-fuzz 0.2.0, from seed 135222644682309
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}
uses math;

function bits(x: double): uint64;
begin if IsNan(x) then result := $7FF8000000000000 else move(x, result, 8) end;

var a: int32;

procedure body;
begin
  write('<float ', hexstr(bits(double(a) / double(4.9406564584124654418e-324)), 16), '>');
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
