"""A process in which a compiler that is a library, and the machine code that it makes, can crash or hang.

The client sends it jobs. A job is a generator function, whose first argument is the watchdog.
"""
