"""Other machines, over SSH with paramiko. Nothing is installed or left on them."""
