"""The rules of any weight: from its moments to its recurrence, and from that to the nodes."""
