"""The prover behind `check_identity`."""
