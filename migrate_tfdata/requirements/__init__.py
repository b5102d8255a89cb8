"""What a project asks to have installed, and what it needs once it is migrated."""
