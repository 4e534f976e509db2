"""What a formula means."""
