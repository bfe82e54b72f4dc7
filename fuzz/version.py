"""The version. With a seed it fixes a program, so raise it with any change to what the generator writes."""

VERSION = "0.1.0"
