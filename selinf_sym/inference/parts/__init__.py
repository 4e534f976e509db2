"""What the methods are built from: their requirements, and the shapes of their answers."""
