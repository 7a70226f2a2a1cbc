"""A streaming monitor of vaccine concerns on social media."""
