"""From users' files and DataFrames to typed columns.

Start at `tables` for a file, and at `typed_frames` for a table that is already in memory. Both do two jobs: in training
they infer a `Schema`, which is saved with the model, and for new rows they read by that schema.

| Step | Where | What it does |
| --- | --- | --- |
| 1. Open | `formats.detection`, `queries` | Gives a `Source` of untyped chunks, from a file or a query |
| 2. Find the table | `formats.grid`, `formats.header` | Skips titles and empty rows in delimited text or a sheet |
| 3. Leave out | `totals`, `missing_codes` | Drops rows of totals, and blanks codes such as -999 |
| 4. Parse | `parsing.numbers`, `parsing.dates` | Reads each distinct text under every possible convention |
| 5. Choose the types | `type_inference`, `column_units` | In training only: numbers, dates or categories |
| 6. Settle | `parsing.notation` | Chooses the decimal mark and the order of day and month, or asks the user |
| 7. Convert | `schema_reader` | Gives the typed columns, with notes on what was assumed |

`locations` tells a file from an address, and `frames` turns arrays and lists into DataFrames, and typed columns into
floats. Output goes through `writing` to CSV and Parquet, through `sql_tables` to a database, and to the `decision_log`.
"""
