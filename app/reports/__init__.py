"""What `explain`, `evaluate --html` and `tune --plot` show. Plain translation imports none of it."""
