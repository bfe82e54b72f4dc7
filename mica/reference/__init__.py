"""The interpreter that is the oracle. It shares no arithmetic with the optimizer or the backends."""
