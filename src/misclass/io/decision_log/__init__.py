"""The decision log: the table `decisions` of a database, with a record of each row that was decided.

`table` has its columns, `rows` the JSON of a row, `writing` and `reading` the two ways in.

A text such as ``1.234`` or ``01/02/2024`` means what its file, the model's schema and the run's options made of it,
and one log gathers rows from many of these. So a record has the row twice. `row` holds every cell as it was given.
`parsed` holds the number or the date that the model made of each cell that it had to parse. Reading puts these in
place of the text, so the row is read as it was then and no notation is needed. A column that the model did not read
was never parsed, and stays text.
"""
