"""One adapter per agent: its records go in, agent-neutral events come out."""
