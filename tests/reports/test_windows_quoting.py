import pytest

from rdd.report.output import quoted_on_windows


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("--path", "--path"),
        ("C:\\code\\rdd.exe", "C:\\code\\rdd.exe"),
        (":/R&D", '":/R&D"'),
        ("HEAD^", '"HEAD^"'),
        ("@{u}", '"@{u}"'),
        ("C:\\my code\\", '"C:\\my code\\\\"'),
        (":/routes/$id.tsx", "':/routes/$id.tsx'"),
        ("", '""'),
    ],
)
def test_a_word_can_be_pasted(word, printed):
    assert quoted_on_windows(word) == printed
