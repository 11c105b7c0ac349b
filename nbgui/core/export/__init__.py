"""Results for other people and programs: answers, sorted folders and the report."""
