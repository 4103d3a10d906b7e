import pandas as pd
import pytest


def tab(*rows):
    return "".join(row.replace("|", "\t") + "\n" for row in rows)


def test_three_rows(read):
    X, y = read(
        tab(
            "kind|name|legs|size|seen|skip|w",
            r"wild\ cat NA bird|string|d|continuous|time|c|c",
            "class|meta|colour=red||| i|weight",
            "bird|tit|10|1.5|2024-01-31|oops|1",
            "NA|cod|2|?||2|1",
            "wild cat|lynx||~|2024-02-01|3|2",
        ),
        "zoo.tab",
        notes=["row weights in column 'w' are not used"],
    )
    assert list(X) == ["legs", "size", "seen"]
    assert (list(y.cat.categories), y.cat.codes.tolist()) == (["wild cat", "NA", "bird"], [2, 1, 0])
    assert (list(X["legs"].cat.categories), X["legs"].cat.codes.tolist()) == (
        ["2", "10"],
        [1, 0, -1],
    )
    assert X["size"].fillna(-1).tolist() == [1.5, -1, -1]
    assert X["seen"][0] == pd.Timestamp("2024-01-31")


@pytest.mark.parametrize(
    "header",
    [
        ["a|b|c", "c|d|d", ""],
        ["a|b|c", "c|d|d", "||"],
        ["a|b|c", "c|d|d", "", "||class"],
        ["a|b|c", "||", "||class"],
        ["a|b|c", "continuous|discrete|discrete", "x=1"],
        ["C#a|D#b|cD#c"],
    ],
)
def test_headers_that_say_less(read, header):
    X, y = read(tab(*header, "1|m|c", "2|c|m"), "t.tab")
    assert (X["a"].tolist(), X["b"].tolist(), y.tolist()) == ([1, 2], ["m", "c"], ["c", "m"])


def test_prefixes(read):
    X, y = read("cD#party,mS#name,i#skip,D#zip,age\nleft,Ann,1,90210,30\nright,Bo,2,1000,40\n")
    assert (list(X), y.name) == (["zip", "age"], "party")
    assert list(X["zip"].cat.categories) == ["1000", "90210"]
    assert list(read("C#,C#skill,class\n1,2,a\n")[0]) == ["C#", "C#skill"]


def test_letters_as_data_are_not_a_header(read):
    assert len(read(tab("a|b", "c|d", "m|c", "c|d"), "t.tab")[0]) == 3


def test_another_target_does_not_make_the_declared_class_a_feature(read):
    text = tab("a|b|c", "c|d|d", "|meta|class", "1|x|k", "2|y|l")
    X, y = read(text, "t.tab", target="b", notes=["'c' is declared as a class"])
    assert (list(X), y.tolist()) == (["a"], ["x", "y"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["continuous|d", "|klass", "1|x"], "line 3: 'klass' is not one of Orange's flags"),
        (["float|d", "|class", "1|x"], "line 2: 'float' is not one of Orange's types"),
        (
            ["c|d", "|class", "1|x", "one|y"],
            "line 5: column 'a' holds 'one', which is not a number",
        ),
        (["t|d", "|class", "soon|y"], "line 4: column 'a' holds 'soon', which is not a date"),
        (["c|x y", "|class", "1|x", "2|z"], "line 5: column 'b' holds 'z', which is not one of"),
    ],
)
def test_refusals(read, rows, message):
    with pytest.raises(ValueError, match=message):
        read(tab("a|b", *rows), "t.tab")


@pytest.mark.parametrize(
    ("header", "name", "features", "target"),
    [
        ("c#y,m#id,a,b", "t.csv", {"a": "i", "b": "i"}, "y"),
        ("D#a,C#b,i#id,y", "t.csv", {"a": "O", "b": "f"}, "y"),
        ("Dc#party\tCm#id\tN#a\tb", "t.tab", {"a": "f", "b": "i"}, "party"),
        ("a,b,y,S#name", "t.csv", {"a": "i", "b": "i"}, "y"),
        ("C#4,D#4,E4,y", "t.csv", {"C#4": "i", "D#4": "i", "E4": "i"}, "y"),
    ],
)
def test_prefixes_as_orange_3_reads_them(read, header, name, features, target):
    rows = "1,2,3,4\n5,6,7,8\n".replace(",", "\t" if name == "t.tab" else ",")
    X, y = read(f"{header}\n{rows}", name)
    assert ({column: X[column].dtype.kind for column in X}, y.name) == (features, target)


def test_strings_gaps_months_and_short_rows(read):
    rows = ["Ann|~|2020-01|k", "Bo|.|2020-02-03|l", "Cy|x|2021-12", "Di"]
    X, y = read(tab("name|kind|seen|y", "string|discrete|time|d", "|||class", *rows), "t.tab")
    assert list(X) == ["kind", "seen"]
    assert (list(X["kind"].cat.categories), X["kind"].cat.codes.tolist()) == (
        ["x"],
        [-1, -1, 0, -1],
    )
    assert X["seen"][:3].astype(str).tolist() == ["2020-01-01", "2020-02-03", "2021-12-01"]
    assert y.isna().tolist() == [False, False, True, True]
