import pytest

from fuzz import subject
from fuzz.subject import Source, Subject


def test_a_lack_of_memory_does_not_make_a_text_invalid(monkeypatch):
    def exhaust(_):
        raise MemoryError

    monkeypatch.setattr(subject, "parse", exhaust)
    with pytest.raises(MemoryError):
        Subject.of_any_text(Source("begin end."))
