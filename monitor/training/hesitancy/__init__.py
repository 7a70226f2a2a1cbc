"""Training and measuring the hesitancy model."""
