"""Kernels: a few operations on two or three variables, each run on dozens of inputs."""
