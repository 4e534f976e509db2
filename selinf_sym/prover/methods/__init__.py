"""The methods of proof."""
