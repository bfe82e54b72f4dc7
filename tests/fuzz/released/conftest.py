# The cases in these folders are data for the tests beside them, not tests of their own.
collect_ignore_glob = ["[0-9]*"]
