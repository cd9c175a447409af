"""From a table and its schema to cases: stretches of readings, one clock, and windows."""
