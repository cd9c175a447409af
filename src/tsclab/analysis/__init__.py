"""Statistics of results: tables in, tables out."""
