import os
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction
from http import HTTPStatus
from unittest import mock

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.sandbox.channel import RpcChannel
from autograder.sandbox.remote import is_reference
from autograder.sandbox.wire import _TAGS, Decoder, Encoder, Opaque, WireError

EXAMPLES = int(os.environ.get("TRIAGE_FUZZ", 150))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=EXAMPLES)
keys = (
    st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.floats(allow_nan=False)
)
plain = st.recursive(
    keys | st.fractions() | st.complex_numbers(allow_nan=False),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=10,
)


def decode(structure, blob=b""):
    return Decoder(RpcChannel(None)).decode(structure, blob)


def across(value):
    return decode(*Encoder(RpcChannel(None, is_judge=False)).encode(value))


@seeded
@given(plain)
def test_plain_data_arrives_as_it_left(value):
    assert repr(across(value)) == repr(value)


@seeded
@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.unicode_string_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_an_array_keeps_its_type_shape_and_bytes(array):
    copy = across([array.T, array])[1]

    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize(
    "value",
    [
        *({1}, frozenset({(1, 2)}), deque([1]), Counter("aab"), range(1, 9, 2), ..., "\ud800"),
        *(Fraction(1, 3), Decimal("1.50"), date(2031, 3, 4), 10**40),
        *(OrderedDict(a=1), defaultdict(list, a=[1]), {1: 2}.keys(), {1: 2}.items(), slice(1, 2)),
        *(namedtuple("Point", "x y")(1, 2), float, np.dtype("int8")),
        *(np.float32(1.5), np.True_, np.str_(""), np.str_("é"), np.array([[1], "a"], dtype=object)),
    ],
    ids=ascii,
)
def test_other_everyday_types_arrive_whole(value):
    assert repr(across(value)) == repr(value)


def test_a_librarys_subclass_arrives_as_its_plain_contents():
    assert across([os.terminal_size((1, 2)), HTTPStatus.OK]) == [(1, 2), 200]


def test_any_other_object_stays_behind_and_equals_only_itself():
    thing = mock.MagicMock(__eq__=lambda *_: True)

    one, same, other = across([thing, thing, mock.ANY])

    assert is_reference(one) and one is same
    assert one != other and other != 1


def test_the_judge_lends_none_of_its_objects_but_functions():
    thing, function = decode(*Encoder(RpcChannel(None)).encode([object(), print]))

    assert isinstance(thing, Opaque) and is_reference(function)


def big(number):
    return [_TAGS["int"], hex(number)]


ONE_HASH = [big(n * sys.hash_info.modulus) for n in range(2000)]


def forged(name, *parts):
    return msgpack.packb([_TAGS[name], *parts])


@pytest.mark.parametrize(
    "frame",
    [
        forged("array", "array", "|O", [1], True, None),
        forged("array", "array", "<f8", [2**40, 0], True, None),
        forged("array", "array", "<f8", [10], True, None),
        forged("array", "array", "<U1", [2], True, None),
        forged("range", 0, 2**60),
        forged("Decimal", "1e999999999"),
        forged("Fraction", "9" * 10**5, "7"),
        forged("reference", 1),
        b"\x91" * 5000,
        b"\xdd\xff\xff\xff\xff",
        forged("set", *ONE_HASH),
        forged("frozenset", *ONE_HASH),
        b"\xde\x07\xd0" + b"".join(msgpack.packb(key) + b"\x01" for key in ONE_HASH),
        forged("Decimal", big(2**9000)),
        forged("Fraction", big(2**9000), big(3**5000)),
        forged("range", 0, big(2**9000), big(2**8999)),
        forged("opaque", "kind", [_TAGS["array"], "array", "|u1", [8], True, None]),
    ],
    ids=range(17),
)
def test_a_frame_cannot_stand_for_more_than_it_holds(frame):
    with pytest.raises(WireError):
        decode(frame, b"\xff" * 8)


def test_keys_that_share_hashes_by_chance_arrive():
    grid = {(x, y): {x, y} for x in range(-40, 40) for y in range(-40, 40)}  # -1 and -2 share one
    powers = {2**n for n in range(2000)}

    assert across([grid, powers]) == [grid, powers]


@pytest.mark.parametrize("value", [range(10**7), range(10**30), Decimal("1e99999")], ids=str)
def test_what_the_other_side_would_refuse_is_too_large_to_send(value):
    with pytest.raises(WireError, match="too large"):
        Encoder(RpcChannel(None)).encode(value)


tagged = st.recursive(
    st.none()
    | st.integers(-3, 2**63)
    | st.floats()
    | st.sampled_from(["array", "scalar", "like", "<f8", "<U1", "|S0", "<M8[x]", "|O", "1", "nan"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(
            lambda tag, parts: [tag, *parts],
            st.sampled_from([*_TAGS.values()]),
            st.lists(inner, max_size=5),
        )
    ),
)


@seeded
@given(st.binary() | tagged.map(msgpack.packb), st.binary())
def test_any_bytes_give_plain_data_or_a_wire_error(structure, blob):
    with suppress(WireError):
        value = decode(structure, blob)
        assert is_reference(value) or type(value).__module__.split(".")[0] in {
            *("builtins", "numpy", "collections", "datetime", "decimal", "fractions", "autograder"),
            *("pandas", "scipy", "torch", "datascience", "babypandas"),
        }
