// mica-fuzz 0.2.0, from seed 33288952269070
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

procedure trap(const kind: shortstring; line: int32);
begin writeln('<trap ', kind, ' ', line, '>'); halt end;

var a: uint64;

procedure body;
begin
  a := 18446744073709551614;
  if uint64(a + uint64(2)) < a then trap('overflow', 4);
  write(a + uint64(2));
end;

procedure make_run(number: int32);
begin
  body();
  writeln('<end>');
end;

begin
  make_run(0);
end.
