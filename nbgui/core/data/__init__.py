"""Data sets in memory: pictures, tables and splits. It knows no file format."""
