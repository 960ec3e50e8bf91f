"""What each layer encodes."""
