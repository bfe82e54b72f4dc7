// mica-fuzz 0.2.0, from seed 70414336726621
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

procedure f;
var a: int32;
begin
  a := 0;
  if a <> 0 then a := 0 div a;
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
