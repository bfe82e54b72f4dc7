// mica-fuzz 0.2.0, from seed 144675088025242
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

var a: int32;

procedure body;
begin
  write(a - 1 - 2147483647);
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
