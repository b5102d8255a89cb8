"""Everything that the old code did is still done, apart from TF1 plumbing."""
