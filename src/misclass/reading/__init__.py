"""From users' files and frames to typed columns.

A file passes through these modules, which `tables` joins together:

1. `formats` tells the format from the first bytes, and opens the file as a `Source` of untyped chunks. Each format has
   a module: `delimited`, `json_lines`, `weka`, `workbook`, `parquet` and `statistics_packages`. Before them,
   `archives` unpacks the file, and for the formats that are text, `text_size` measures it and `text` decodes it.
2. `header` and `grid` find the names and the rows among the cells of delimited text or of a sheet.
3. In training, `type_inference` decides what each column holds. `cells` knows the missing values, `numbers` and
   `dates` know the spellings, `lookalikes` tells codes from dates, and `notation` settles what is left ambiguous.
4. What was decided is the `schema`, which is saved with the model. `schema_reader` reads all later rows by it.

`frames` and `typing_frames` do the same for a table that is already in memory.
"""
