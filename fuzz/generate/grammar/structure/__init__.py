"""The frame of a program, which productions fill: declarations, routines and the ending."""
