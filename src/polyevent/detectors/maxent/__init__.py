"""`wei2017`: a maximum-entropy IOB classifier over features from the parse, from lexicons and from translations."""
