"""What the recipes for the fragment and ink-mask networks share."""
