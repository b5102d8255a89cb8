"""Where each program comes from, and the process that it runs in."""
