// mica-fuzz 0.2.0, from seed 57349199065446
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

var a: int32;

procedure body;
var c1: int32;
begin
  for c1 := 2 to 0 do a := c1;
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
