"""Each platform's own JSON, turned into records. One module a format."""
