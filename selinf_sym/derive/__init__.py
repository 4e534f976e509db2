"""From SymPy to code: derivations, `checked` and the emitter."""
