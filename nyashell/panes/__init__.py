"""Background panes: sessions inside a private tmux server, and the events that they publish."""
