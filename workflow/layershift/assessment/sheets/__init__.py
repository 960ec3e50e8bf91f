"""The texts to label as files, and those files when they come back."""
