import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alignlib._support.hashing import number_keys, probe

KEYS = st.lists(st.integers(-(2**63), 2**63 - 1).filter(bool) | st.integers(1, 5), max_size=40)


@given(KEYS)
def test_keys_are_numbered_as_a_dict_would(keys):
    index = {}
    expected = [index.setdefault(key, len(index)) for key in keys]
    numbers, firsts = number_keys(np.array(keys, np.int64))
    assert numbers.tolist() == expected
    assert firsts.tolist() == [keys.index(key) for key in index]


def test_a_slice_with_narrow_keys_is_a_table():
    whole = np.zeros(12, [("key", np.int32), ("count", np.float32)])
    table = whole[3:9]
    for key in range(1, 6):
        table[probe(table, key)] = key, key / 2
    assert [table[probe(table, key)]["count"] for key in range(1, 7)] == [0.5, 1, 1.5, 2, 2.5, 0]
    assert np.count_nonzero(whole["key"][3:9]) == np.count_nonzero(whole["key"]) == 5
