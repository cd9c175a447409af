"""From a source to one table: find its files, stack their tables, and join second files."""
