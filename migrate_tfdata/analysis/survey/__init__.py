"""What the summaries of a program show, before any of its code is followed."""
