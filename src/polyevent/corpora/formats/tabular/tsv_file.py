"""TSV: CSV, written with tabs. Reading finds the separator for itself."""

from functools import partial

from polyevent.corpora.formats.tabular import csv_file

read = csv_file.read
write = partial(csv_file.write, delimiter="\t")
