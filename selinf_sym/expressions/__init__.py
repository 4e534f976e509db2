"""What a formula means. The prover, `checked`, derivations and weights all start here.

`table` has a row for each function. `binders` has the one `substitute`, and `derivatives` the one
`differentiate`. `reading` and `parse` take a user's input, and `enclosure` gives a formula's value.
Nothing here proves anything: a condition that takes a proof is handed to the caller.
"""
