"""Tables from text files, spreadsheets and Parquet, as people save them."""
