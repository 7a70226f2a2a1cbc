"""The dashboard, its JSON API and the report. They show the records of `insights` and hold no logic."""
