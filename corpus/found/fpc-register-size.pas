// mica-fuzz 0.2.0, from seed 266807113934012
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

function f: int32;
var a: int32;
begin
  a := 0;
  result := 0;
  result := int32(result - int32(a - result));
  exit(result);
end;

procedure body;
begin
  f();
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
