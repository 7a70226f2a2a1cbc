import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from monitor.spreadsheet import write_csv


@given(st.text(st.sampled_from('=+-@ \t\r\n",a1'), min_size=1))
def test_a_text_is_one_cell_and_never_a_formula(text):
    file = io.StringIO(newline="")
    write_csv(file, [{"text": text, "change": -1.5}])
    file.seek(0)
    ((cell, change),) = list(csv.reader(file))[1:]
    assert (cell.removeprefix("'"), change) == (text, "-1.5")
    assert not cell.lstrip().startswith(tuple("=+-@"))
