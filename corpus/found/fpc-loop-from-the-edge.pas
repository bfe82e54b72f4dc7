// mica-fuzz 0.2.0, from seed 24592968240852
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

var a: int64;

procedure body;
var c1: int64;
begin
  for c1 := low(int64) to -9223372036854775807 do begin
    a := c1;
    write(a);
  end;
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
