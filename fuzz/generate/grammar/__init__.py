"""Large programs from a typed grammar: its productions, the frame that they fill, and their inputs."""
