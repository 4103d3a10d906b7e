"""Tables with a feature in each row."""

import io
import warnings

import pandas as pd
import pytest

from skfrank import DataWarning
from skfrank.datasets import read_table

NAMES, LABELS = "gene,s1,s2,s3\n", "kind,ill,well,ill\n"
GENES = "TP53,1.5,2.5,?\nMYC,4,5,6\nEGFR,0.1,0.2,0.3\nKRAS,7,8,9\n"
EXPECTED = pd.DataFrame(
    {"TP53": [1.5, 2.5, None], "MYC": [4, 5, 6], "EGFR": [0.1, 0.2, 0.3], "KRAS": [7, 8, 9]}
)


def sheet(text):
    pd.read_csv(io.StringIO(text)).to_excel(book := io.BytesIO(), index=False)
    return book.getvalue()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (NAMES + GENES + LABELS, {}),
        (NAMES + LABELS + GENES, {"target": "kind"}),
        (LABELS + GENES, {}),
        (",1,2,3\n" + GENES + LABELS, {}),
        (GENES + LABELS, {"notes": ["line 1: this looks like data"]}),
        (GENES + LABELS, {"header": None}),
        ((NAMES.removeprefix("gene,") + GENES + LABELS).replace(",", "\t"), {}),
        ((NAMES + GENES + LABELS).replace("\n", ",\n"), {}),
        (sheet(NAMES + GENES + LABELS), {}),
    ],
    ids=range(9),
)
def test_genes_in_rows(read, content, options):
    X, y = read(content, transpose=True, **options)
    pd.testing.assert_frame_equal(X, EXPECTED)
    assert (y.name, y.tolist()) == ("kind", ["ill", "well", "ill"])


def test_many_genes(read):
    genes = "".join(f"g{i},{i},{i + 0.5},0\n" for i in range(8000))
    X, _ = read(NAMES + genes + LABELS, transpose=True)
    assert (X.shape, X["g7999"].tolist()) == ((3, 8000), [7999, 7999.5, 0])


def test_a_note_gives_the_line_of_the_gene(read):
    content = NAMES + GENES.replace("5,6", "5,low") + LABELS
    read(content, transpose=True, notes=["line 3: column 'MYC' has 'low'"])


@pytest.mark.parametrize(
    ("content", "target", "suggested"),
    [
        (NAMES + GENES + LABELS, None, True),
        (NAMES + GENES + "kind,0,1,0\n", None, True),
        ("gene,Ann,Bo,Cy\n" + GENES + LABELS, None, True),
        ("gene,Ann,Bo,Cy\n" + LABELS + GENES, None, True),
        (NAMES + GENES, "s3", False),
        ("firm,staff,sales,profit\n" + GENES, None, False),
        (NAMES + GENES + GENES, None, False),
    ],
)
def test_the_option_is_suggested(tmp_path, content, target, suggested):
    (tmp_path / "t.csv").write_text(content)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        read_table(tmp_path / "t.csv", target)
    assert any("pass transpose=True" in str(note.message) for note in caught) == suggested
