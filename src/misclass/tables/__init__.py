"""Users' tables: reading files, column types and encoding."""
