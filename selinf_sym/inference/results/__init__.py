"""What `infer` returns: its table, its sentences and its plot."""
