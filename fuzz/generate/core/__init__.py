"""What every production builds on: random choices, the profile, the swarm and the builder."""
