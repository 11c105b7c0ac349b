"""Models of tables with mixed columns."""
