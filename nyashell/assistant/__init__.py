"""Ask, the agent loop, evidence and offline diagnosis. Requests in, events out."""
