// mica-fuzz 0.2.0, from seed 87577752864796
{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}

procedure trap(const kind: shortstring; line: int32);
begin writeln('<trap ', kind, ' ', line, '>'); halt end;

var a: int8;

procedure body;
label n2;
begin
  n2: ;
  case int64(2) of
    2: begin
      if (int64(a) + 1 < (-128)) or (int64(a) + 1 > 127) then trap('overflow', 7);
      a := a + 1;
      goto n2;
    end;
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
