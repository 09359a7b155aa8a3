"""fast_align, through the systran-align package.

As a program: ``python fast_align.py TEXT PREFIX`` trains both directions as ``-d -o -v`` does,
and writes the tables and the package's merged links to files that start with PREFIX.
"""

import struct
import sys
from pathlib import Path

# The package's defaults.
TENSION, NULL, UNSEEN = 4.0, 0.08, 1e-9


def main(path, prefix):
    import systran_align

    tables = f"{prefix}.forward", f"{prefix}.reverse"
    systran_align.generate_alignment_probabilities(
        path, *tables, favor_diagonal=True, optimize_tension=True, variational_bayes=True
    )
    aligner = systran_align.Aligner(*tables)
    with open(path, encoding="utf-8") as lines, open(f"{prefix}.links", "w") as output:
        for line in lines:
            found = aligner.align(*(side.split() for side in line.split(" ||| ")))
            print(*(f"{i}-{j}" for i, j in found["alignments"]), file=output)


def read_table(path):
    """The probabilities in one of the package's binary tables, by (given, generated) word."""
    data = Path(path).read_bytes()
    *words, rows = data[8:].split(b"\0", struct.unpack_from("i", data, 4)[0])
    words, table, at = ["", *(word.decode() for word in words)], {}, 4
    while at < len(rows):
        given, count = struct.unpack_from("ii", rows, at)
        for generated, probability in struct.iter_unpack("if", rows[at + 8 : at + 8 + 8 * count]):
            table[words[given], words[generated]] = probability
        at += 8 + 8 * count
    return table


def directional_links(path, text):
    """One direction's links, which the package does not give, for trying every heuristic."""
    import numpy as np

    from alignlib.corpus import Links

    table = read_table(path)

    def links(given, generated):
        places = np.arange(1, len(given) + 1) / len(given)
        for j, word in enumerate(generated):
            prior = np.exp(-TENSION * abs(places - (j + 1) / len(generated)))
            scores = [table.get((other, word), UNSEEN) for other in given] * prior / prior.sum()
            if (1 - NULL) * scores.max() > NULL * table.get(("<eps>", word), UNSEEN):
                yield int(scores.argmax()), j

    return Links.from_lists(links(*pair) for pair in text)


if __name__ == "__main__":
    main(*sys.argv[1:])
