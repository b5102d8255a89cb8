"""What a program does that eager code would do in another way. Each file finds one kind in a trace."""
