"""Everything that knows Kafka. Importing this package imports no Kafka client."""
