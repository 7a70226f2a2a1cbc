"""Questions answered as plain records. The command line, the dashboard and the report only show them."""
